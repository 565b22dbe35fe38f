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

	It("are equal however they are spelled", func() {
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
		Entry("when the report respells the suffix", "v1.35.0-k0s.1", "v1.35.0+k0s.1", true),
		Entry("not by another build", "v1.35.0+k0s.0", "v1.35.0+k0s.1", false),
		Entry("not by another patch", "v1.35.1", "v1.35.0", false),
		Entry("not by a pre-release", "v1.35.0-rc.1", "v1.35.0", false),
		Entry("not by no report", "", "v1.35.0", false),
	)
})
