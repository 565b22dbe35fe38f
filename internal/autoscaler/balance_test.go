package autoscaler_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
)

func pool(name, machineType string, labels v1.Labels, failureDomains ...string) v1.Pool {
	return v1.Pool{Name: name, MachineType: machineType, Labels: labels, FailureDomains: failureDomains, Autoscaling: &v1.Autoscaling{Max: 3}}
}

var _ = Describe("Pools that look meant to balance", func() {
	unbalanceable := func(pools ...v1.Pool) []string {
		return autoscaler.Unbalanceable(pools, profileOn("AWSCluster", "example.com/rack"), false)
	}
	tainted, fixed := pool("west", "large", nil, "b"), pool("west", "large", nil, "b")
	tainted.Taints, fixed.Autoscaling = []v1.Taint{gpuTaint}, nil

	DescribeTable("are reported, in either order,", func(a, b v1.Pool, sentence string) {
		Expect(unbalanceable(a, b)).To(ConsistOf(MatchRegexp(sentence)))
		Expect(unbalanceable(b, a)).To(Equal(unbalanceable(a, b)))
	},
		Entry("in different failure domains with different labels", pool("east", "small", v1.Labels{"site": "e"}, "a"), pool("west", "small", nil, "b"),
			"pools east and west differ in the label site: .*balancingIgnoreLabels"),
		Entry("named for their zones, with different machine types", pool("web-a", "small", nil), pool("web-b", "large", nil),
			"pools web-a and web-b have the machine types small and large"),
		Entry("with a warning where ignoring would mix spot with on-demand", pool("web-1", "small", v1.Labels{"lifecycle": "spot"}), pool("web-2", "small", nil),
			"spot and on-demand"),
		Entry("with no advice to ignore the architecture", pool("web-1", "small", v1.Labels{"kubernetes.io/arch": "arm64"}), pool("web-2", "small", nil),
			"give them the same labels$"),
	)

	It("differ by shape even in an ignored label", func() {
		pools := []v1.Pool{pool("east", "small", v1.Labels{"example.com/rack": "1"}, "a"), pool("west", "small", nil, "b")}
		Expect(autoscaler.Unbalanceable(pools, profileOn("AWSCluster", "example.com/rack"), true)).To(ConsistOf(HaveSuffix("example.com/rack: give them the same labels")))
	})

	It("balance only by shape where a zone can have no Node", func() {
		from := func(minimum int32, p v1.Pool) v1.Pool { p.Autoscaling.Min = minimum; return p }
		Expect(autoscaler.BalancedOnlyByShape([]v1.Pool{
			from(2, pool("sparse", "small", nil, "a", "b", "c")), from(3, pool("dense", "small", nil, "a", "b", "c")),
			from(0, pool("web-a", "large", nil)), from(1, pool("web-b", "large", nil)), from(0, pool("alone", "large", nil)),
		})).To(Equal([]string{"sparse", "web-a"}))
	})

	DescribeTable("do not include", func(a, b v1.Pool) { Expect(unbalanceable(a, b)).To(BeEmpty()) },
		Entry("equal pools", pool("east", "small", nil, "a"), pool("west", "small", nil, "b")),
		Entry("pools that differ in ignored labels", pool("east", "small", v1.Labels{"example.com/rack": "1", "k8s.amazonaws.com/eniConfig": "a"}, "a"), pool("west", "small", nil, "b")),
		Entry("pools named for different jobs", pool("pool-cpu", "small", nil), pool("pool-gpu", "large", nil)),
		Entry("pools over the same failure domains", pool("web", "small", v1.Labels{"job": "web"}, "a", "b"), pool("batch", "small", nil, "a", "b")),
		Entry("pools that differ in both machine type and labels", pool("east", "small", v1.Labels{"job": "web"}, "a"), pool("west", "large", nil, "b")),
		Entry("a pool set apart by a taint", pool("east", "small", nil, "a"), tainted),
		Entry("a pool that does not autoscale", pool("east", "small", nil, "a"), fixed),
	)
})
