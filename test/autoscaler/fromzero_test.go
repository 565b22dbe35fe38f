package autoscaler

import (
	"context"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

func selecting(key, value string) func(*corev1.PodSpec) {
	return func(spec *corev1.PodSpec) { spec.NodeSelector = map[string]string{key: value} }
}

var _ = Describe("A pool at zero", func() {
	zones := autoscaled(0, 9, "a", "b", "c")

	DescribeTable("grows for pods that",
		func(ctx context.Context, replicas int, change func(*corev1.PodSpec), counts string) {
			c := newCluster(ctx, profile(), zones)
			c.run("work", int32(replicas), change)
			c.startAutoscaler(nil)
			Eventually(c.running("work")).Should(HaveLen(replicas))
			Expect(c.counts()).To(MatchRegexp(counts))
		},
		Entry("name a zone", 1, selecting(corev1.LabelTopologyZone, "b"), "0/1/0"),
		Entry("select Linux", 1, selecting(corev1.LabelOSStable, "linux"), "1/0/0|0/1/0|0/0/1"),
		Entry("spread over zones", 3, func(spec *corev1.PodSpec) {
			spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
				MaxSkew: 1, MinDomains: new(int32(3)), TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.DoNotSchedule,
				LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "work"}},
			}}
		}, "1/1/1"),
	)

	It("is known by the labels and taints of the profile's own bootstrap template", func(ctx context.Context) {
		c := newCluster(ctx, profile().With(func(spec *profileSpec) {
			spec.Bootstrap.Template.Spec.Raw = []byte(`{"template":{"spec":{"joinConfiguration":{"nodeRegistration":{
				"kubeletExtraArgs":[{"name":"node-labels","value":"example.com/pool=$(pool.name)"}],
				"taints":[{"key":"example.com/spot","value":"true","effect":"NoSchedule"}]}}}}}`)
		}), autoscaled(0, 3, "a"))
		c.run("intolerant", 1)
		c.startAutoscaler(nil)
		awaitLoops(3)
		Expect(c.counts()).To(Equal("0"))
		c.run("work", 1, selecting("example.com/pool", "batch"), func(spec *corev1.PodSpec) {
			spec.Tolerations = []corev1.Toleration{{Key: "example.com/spot", Operator: corev1.TolerationOpExists}}
		})
		Eventually(c.running("work")).Should(HaveLen(1))
		Expect(c.counts()).To(Equal("1"))
	})

	It("grows, if it is a MachinePool, from zero and on from there", Label("machinepools"), func(ctx context.Context) {
		workers := autoscaled(0, 3)
		workers.MachineType = "group"
		c := newCluster(ctx, profile().With(fixtures.CloudType("group", tenancyv1.MachinePoolSettings{NoBootstrap: true})), workers)
		group := fixtures.MachinePool(ctx, admin, c.tenant, workers.Name)
		work := c.run("work", 1)
		c.startAutoscaler(nil)
		Eventually(c.running("work")).Should(HaveLen(1))
		Expect(group()).To(fixtures.HaveReplicas(1))
		Expect(fixtures.Scale(ctx, workload.Client, work, 4)).To(Succeed())
		Eventually(c.running("work")).Should(HaveLen(3))
		Consistently(group).Should(fixtures.HaveReplicas(3))
	})

	It("grows though the profile gives its Nodes a start-up taint", Label("machinepools"), func(ctx context.Context) {
		c := newCluster(ctx, profile().With(func(spec *profileSpec) {
			spec.PoolDefaults.MachineTaints = []clusterv1.MachineTaint{{
				Key: "node.cilium.io/agent-not-ready", Effect: corev1.TaintEffectNoSchedule, Propagation: clusterv1.MachineTaintPropagationOnInitialization,
			}}
		}), autoscaled(0, 3, "a"))
		c.run("work", 1)
		c.startAutoscaler(nil)
		Eventually(c.counts).Should(Equal("1"))
	})

	Context("that has had Nodes, and whose machine type changes,", func() {
		start := func(ctx context.Context, edit func([]string) []string) (*cluster, *pod) {
			c := newCluster(ctx, profile().With(quickScaleDown), autoscaled(0, 3, "a"))
			small := c.run("small", 2)
			autoscaler := c.startAutoscaler(edit)
			Eventually(c.running("small")).Should(HaveLen(2))
			awaitLoops(2)
			By("scaling down to zero")
			c.end(small)
			Eventually(c.counts).Should(Equal("0"))
			Eventually(fixtures.MachineUIDs(ctx, admin, c.tenant)).Should(BeEmpty())

			c.editPool(func(p *pool) { p.MachineType = "large" })
			c.run("large", 1, func(spec *corev1.PodSpec) {
				spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("6")
			})
			return c, autoscaler
		}

		It("grows with the new one, with no restart", SpecPriority(1), func(ctx context.Context) {
			c, autoscaler := start(ctx, nil)
			Eventually(c.running("large")).Should(HaveLen(1))
			Expect(autoscaler.starts.Load()).To(BeEquivalentTo(1))
		})

		It("does not with the flag taken away", SpecPriority(1), func(ctx context.Context) {
			c, _ := start(ctx, without("--node-info-cache-expire-time"))
			Consistently(c.counts, "80s").Should(Equal("0"))
		})
	})

	Context("with a GPU whose device plugin takes two minutes", func() {
		start := func(ctx context.Context, labels tenancyv1.Labels) *cluster {
			workers := autoscaled(0, 3, "a")
			workers.MachineType = "gpu"
			c := newCluster(ctx, profile().With(func(spec *profileSpec) { spec.MachineTypes[2].Labels = labels }), workers)
			c.run("work", 1, func(spec *corev1.PodSpec) {
				spec.Containers[0].Resources.Limits = corev1.ResourceList{gpu: resource.MustParse("1")}
			})
			c.startAutoscaler(nil)
			return c
		}

		It("starts one machine for one pod, given the accelerator label", SpecPriority(1), func(ctx context.Context) {
			c := start(ctx, tenancyv1.Labels{"cluster-api/accelerator": "t4"})
			Eventually(c.running("work")).Should(HaveLen(1))
			Expect(c.counts()).To(Equal("1"))
		})

		It("starts more without it, which admission warns of", func(ctx context.Context) {
			c := start(ctx, nil)
			Eventually(c.counts).Should(BeElementOf("2", "3"))
			warned, warnings := suite.ClientWithWarnings(management.Config)
			Expect(warned.Create(ctx, profile().Build(), client.DryRunAll)).To(Succeed())
			Expect(warnings.Take()).To(ContainElement(ContainSubstring("cluster-api/accelerator")))
		})
	})

	It("takes the autoscaler a fraction of the time that it would at its default request rate", func(ctx context.Context) {
		c := newCluster(ctx, profile(), zones)
		var defaults atomic.Bool
		autoscaler := c.startAutoscaler(func(args []string) []string {
			if defaults.Load() {
				return without("--kube-client-")(args)
			}
			return args
		})
		// The first loops spend the burst.
		loopSeconds := func() float64 {
			awaitLoops(1)
			count, seconds, err := loops()
			Expect(err).NotTo(HaveOccurred())
			awaitLoops(2)
			laterCount, laterSeconds, err := loops()
			Expect(err).NotTo(HaveOccurred())
			return (laterSeconds - seconds) / (laterCount - count)
		}
		quick := loopSeconds()
		defaults.Store(true)
		c.editProfile(func(spec *profileSpec) { spec.Limits.MaxNodesTotal = new(int32(19)) })
		Eventually(autoscaler.starts.Load).Should(BeEquivalentTo(2))
		slow := loopSeconds()
		result("a loop took %.1f s, and %.1f s without the flags", quick, slow)
		// The rate bounds only the slow loop. The quick one takes as long as a busy machine needs.
		Expect(slow / quick).To(BeNumerically(">", 1.5))
	}, SpecPriority(1))
})
