package version_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/provider/version"
)

var _ = Describe("versions", func() {
	It("get one leading v", func() {
		Expect(version.Normalize("1.35.0")).To(Equal("v1.35.0"))
		Expect(version.Normalize("v1.35.0+k0s.0")).To(Equal("v1.35.0+k0s.0"))
		Expect(version.Normalize("")).To(BeEmpty())
	})

	It("are ordered by release, then by suffix", func() {
		ascending := []string{
			"", "latest", "v1.9.0", "1.35.0-alpha.2", "v1.35.0-rc.1+k0s.0", "v1.35.0", "v1.35.0-eks-1",
			"v1.35.0-k0s.0", "v1.35.0+k0s.9", "v1.35.0+k0s.10", "v1.35.1", "v2.0.0",
		}
		for i, older := range ascending {
			Expect(version.Compare(older, older)).To(BeZero())
			for _, newer := range ascending[i+1:] {
				Expect(version.Compare(older, newer)).To(Equal(-1), "%q before %q", older, newer)
				Expect(version.Compare(newer, older)).To(Equal(1), "%q after %q", newer, older)
			}
		}
	})

	It("are equal however they are written", func() {
		Expect(version.Compare("1.35.0-k0s.0", "v1.35.0+k0s.0")).To(BeZero())
	})

	It("have minors that can be subtracted", func() {
		Expect(version.Minor("v1.36.0-k0s.0") - version.Minor("1.35.9")).To(Equal(1))
		Expect(version.Minor("v2.0.0") - version.Minor("v1.99.0")).To(BeNumerically(">", 1))
	})

	DescribeTable("are reached",
		func(reported, want string, reached bool) { Expect(version.Reached(reported, want)).To(Equal(reached)) },
		Entry("without the v", "1.35.0", "v1.35.0", true),
		Entry("when the report adds a suffix", "v1.35.0+k0s.0", "v1.35.0", true),
		Entry("when the report drops the suffix", "v1.35.0", "v1.35.0+k0s.1", true),
		Entry("when the report reformats the suffix", "v1.35.0-k0s.1", "v1.35.0+k0s.1", true),
		Entry("not by another build", "v1.35.0+k0s.0", "v1.35.0+k0s.1", false),
		Entry("not by another patch", "v1.35.1", "v1.35.0", false),
		Entry("not by a pre-release", "v1.35.0-rc.1", "v1.35.0", false),
		Entry("not by no report", "", "v1.35.0", false),
		Entry("not by a build whose number only starts the same", "v1.35.0+k0s.1", "v1.35.0+k0s.10", false),
		Entry("not by another distribution", "v1.35.0+k3s1", "v1.35.0+k0s.1", false),
	)

	// Each row is what that provider's source writes to status.version, or what its kubelet reports.
	DescribeTable("are read as providers report them",
		func(want, reported, previousMinor string) {
			Expect(version.Validate(want)).To(Succeed())
			Expect(version.Reached(reported, want)).To(BeTrue())
			Expect(version.ReachedByManaged(reported, want)).To(BeTrue())
			Expect(version.ReachedByManaged(previousMinor, want)).To(BeFalse())
			Expect(version.Minor(want) - version.Minor(previousMinor)).To(Equal(1))
			Expect(version.Compare(previousMinor, reported)).To(Equal(-1))
			Expect(version.Validate(version.Complete(reported))).To(Succeed())
		},
		Entry("kubeadm, Kamaji and Steward", "v1.35.1", "v1.35.1", "v1.34.9"),
		Entry("k0smotron", "v1.35.1+k0s.0", "v1.35.1+k0s.0", "v1.34.9+k0s.0"),
		Entry("k0smotron, with an image tag's dash", "v1.35.1-k0s.0", "v1.35.1+k0s.0", "v1.34.9-k0s.0"),
		Entry("a k0s kubelet", "v1.35.1+k0s.0", "v1.35.1+k0s", "v1.34.9+k0s"),
		Entry("k3s", "v1.35.1+k3s1", "v1.35.1+k3s1", "v1.34.9+k3s2"),
		Entry("RKE2", "v1.35.1+rke2r1", "v1.35.1+rke2r1", "v1.34.9+rke2r3"),
		Entry("EKS, for patch 0", "v1.35.0", "1.35", "1.34"),
		Entry("EKS, for another patch", "v1.35.2", "1.35.2", "1.34"),
		Entry("EKS, before it has seen another patch", "v1.35.2", "1.35", "1.34"),
		Entry("an EKS kubelet", "v1.35.2", "v1.35.2-eks-f69f56f", "v1.34.9-eks-113cf36"),
		Entry("GKE", "v1.35.1", "1.35.1", "1.34.9"),
		Entry("a GKE kubelet", "v1.35.1", "v1.35.1-gke.1396002", "v1.34.9-gke.1000"),
		Entry("AKS", "v1.35.1", "v1.35.1", "v1.34.9"),
	)

	It("are reached by a newer patch only on a managed service", func() {
		Expect(version.Reached("1.35.4", "v1.35.1")).To(BeFalse())
		Expect(version.ReachedByManaged("1.35.4", "v1.35.1")).To(BeTrue())
		Expect(version.ReachedByManaged("1.35.0", "v1.35.1")).To(BeFalse())
		Expect(version.ReachedByManaged("1.36.0", "v1.35.1")).To(BeFalse())
		Expect(version.ReachedByManaged("b", "a")).To(BeFalse())
	})

	It("are valid only as semantic versions", func() {
		for _, valid := range []string{"1.35.0", "v1.35.0-rc.1+k0s.0", "v1.35.0-rc.1x", "v1.35.0+01"} {
			Expect(version.Validate(valid)).To(Succeed(), valid)
		}
		for _, invalid := range []string{"", "latest", "v1.35", "v1.035.0", "v1.35.0-01", "v1.35.0+a..b", "v1.35.0+a+b", " v1.35.0", "v1.35.99999999999999999999"} {
			Expect(version.Validate(invalid)).NotTo(Succeed(), invalid)
		}
	})
})
