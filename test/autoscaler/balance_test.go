package autoscaler

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("Three zones", func() {
	// The pods are there first, so that the autoscaler sees them all at once, and cannot spread them by chance.
	growToSix := func(c *cluster, edit func([]string) []string, from ...int32) string {
		GinkgoHelper()
		c.scale(from...)
		c.run("work", 6)
		c.startAutoscaler(edit)
		Eventually(c.running("work")).Should(HaveLen(6))
		counts := must(c.counts())
		result("%v grew to %s", from, counts)
		return counts
	}
	zones := autoscaled(0, 18, "a", "b", "c")
	asBuilt, noLabelFlags := func(args []string) []string { return args }, without("--balancing-label", "--balancing-ignore-label")

	DescribeTableSubtree("grow by shape",
		func(from []int32) {
			grow := func(ctx context.Context, edit func([]string) []string) string {
				return growToSix(newCluster(ctx, profile(), zones), edit, from...)
			}
			It("evenly", func(ctx context.Context) { Expect(grow(ctx, asBuilt)).To(Equal("2/2/2")) })
			It("unevenly with the flags taken away", func(ctx context.Context) { Expect(grow(ctx, noLabelFlags)).NotTo(Equal("2/2/2")) })
		},
		Entry("from 0/0/0", []int32{0, 0, 0}),
		Entry("from 0/1/0", []int32{0, 1, 0}),
		Entry("from 1/1/1", []int32{1, 1, 1}),
	)

	// With the flags taken away, these are the specs above.
	DescribeTable("grow evenly by labels",
		func(ctx context.Context, from []int32) {
			Expect(growToSix(newCluster(ctx, profile().With(byLabels), zones), asBuilt, from...)).To(Equal("2/2/2"))
		},
		Entry("from 0/0/0", []int32{0, 0, 0}),
		Entry("from 1/1/1", []int32{1, 1, 1}),
	)

	It("grow unevenly by labels from 0/1/0, as the condition says", func(ctx context.Context) {
		c := newCluster(ctx, profile().With(byLabels), zones)
		Expect(c.live()).To(fixtures.HaveCondition(tenancyv1.PoolsBalanceableCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonOnlyByShape)))
		Expect(growToSix(c, asBuilt, 0, 1, 0)).NotTo(Equal("2/2/2"))
	})

	It("grow evenly with the labels of k0s on vSphere, and the flags of those kinds", func(ctx context.Context) {
		c := newClusterOn(ctx, cloud{moreLabels: func(machine *clusterv1.Machine) map[string]string {
			return map[string]string{
				"k0smotron.io/machine-name": machine.Name, "node.cluster.x-k8s.io/esxi-host": "esx-" + machine.Spec.FailureDomain,
				"topology.csi.vmware.com/k8s-region": "r", "topology.csi.vmware.com/k8s-zone": machine.Spec.FailureDomain,
			}
		}}, profile().With(byLabels), zones)
		other := c.profile.Spec.DeepCopy()
		other.Infrastructure.Template.Kind, other.Bootstrap.Template.Kind = "VSphereCluster", "K0sWorkerConfigTemplate"
		flags := slices.DeleteFunc(autoscaler.Args("", "", nil, other), func(arg string) bool { return !strings.HasPrefix(arg, "--balancing-ignore-label") })
		Expect(growToSix(c, func(args []string) []string { return append(noLabelFlags(args), flags...) }, 1, 1, 1)).To(Equal("2/2/2"))
	})
})
