package plan_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

func web(fields string) string { return `workers: [{name: web, ` + fields + `}]` }

var _ = Describe("a pool's count", func() {
	const bounds = `autoscaling: {min: 2, max: 6}`
	DescribeTable("after an edit, from a live count of 4",
		func(before, after string, want int, steps ...string) {
			w := built(web(before))
			w.edit(w.pool("web"), int64(4), "spec", "replicas")
			Expect(w.wants(web(after)).run()).To(Equal(steps))
			Expect(countOf(w.pool("web"))).To(BeEquivalentTo(want))
			Expect(w.run()).To(BeEmpty())
		},
		Entry("is put back to a number", `replicas: 2`, `replicas: 2`, 2, "Update web=2"),
		Entry("is put back to 0", `replicas: 0`, `replicas: 0`, 0, "Update web=0"),
		Entry("is taken over by a number", bounds, `replicas: 3`, 3, "Update web=3"),
		Entry("is handed over when the number goes", `replicas: 4`, ``, 4, "HandOver web=4", "Update web"),
		Entry("is handed over to bounds that it lies within", `replicas: 4`, bounds, 4, "HandOver web=4", "Update web"),
		Entry("moves down into its first bounds", `replicas: 4`, `autoscaling: {min: 1, max: 2}`, 2, "HandOver web=2", "Update web"),
		Entry("moves down into them from no number", ``, `autoscaling: {min: 1, max: 2}`, 2, "HandOver web=2", "Update web"),
		Entry("moves up into its first bounds", `replicas: 4`, `autoscaling: {min: 5, max: 6}`, 5, "HandOver web=5", "Update web"),
		Entry("stays when the bounds go", bounds, ``, 4, "Update web"),
		Entry("stays when a bound moves short of it", bounds, `autoscaling: {min: 3, max: 5}`, 4, "Update web"),
		Entry("moves up to a minimum that passes it", bounds, `autoscaling: {min: 5, max: 6}`, 5, "HandOver web=5", "Update web"),
		Entry("moves down to a maximum that passes it", bounds, `autoscaling: {min: 2, max: 3}`, 3, "HandOver web=3", "Update web"),
	)

	DescribeTable("is left to whoever scales it",
		func(fields string) {
			w := built(web(fields))
			w.edit(w.pool("web"), int64(9), "spec", "replicas")
			Expect(w.plan()).To(Equal(&plan.Plan{}))
		},
		Entry("if omitted", ``),
		Entry("under autoscaling, even outside the bounds", bounds),
	)

	It("does not move when a bound that was edited by hand is put back", func() {
		w := built(web(bounds))
		w.edit(w.pool("web"), "9", "metadata", "annotations", clusterv1.AutoscalerMaxSizeAnnotation)
		w.edit(w.pool("web"), int64(9), "spec", "replicas")
		Expect(w.run()).To(HaveExactElements("Update web"))
		Expect(countOf(w.pool("web"))).To(BeEquivalentTo(9))
	})

	It("does not move when bounds that were removed by hand are put back", func() {
		w := built(web(bounds))
		w.edit(w.pool("web"), int64(9), "spec", "replicas")
		for _, bound := range []string{clusterv1.AutoscalerMinSizeAnnotation, clusterv1.AutoscalerMaxSizeAnnotation} {
			w.edit(w.pool("web"), nil, "metadata", "annotations", bound)
		}
		Expect(w.run()).To(HaveExactElements("Update web"))
		Expect(countOf(w.pool("web"))).To(BeEquivalentTo(9))
	})

	It("reaches its first minimum as the limit makes room", func() {
		w := built(web(`replicas: 1`)).limit(3)
		w.wants(web(`autoscaling: {min: 4, max: 6}`)).run()
		Expect(countOf(w.pool("web"))).To(BeEquivalentTo(2))
		w.limit(9).run()
		Expect(countOf(w.pool("web"))).To(BeEquivalentTo(4))
	})

	It("starts again at the size of the MachineSets that outlived their MachineDeployment", func() {
		w := built(web(bounds)).limit(3)
		w.edit(w.pool("web"), int64(5), "spec", "replicas")
		w.sets = append(w.sets, w.setOf("web"))
		delete(w.objects, snapshot.KeyOf(w.pool("web")))
		Expect(w.run()).To(HaveExactElements("Create web=5"))
		Expect(w.run()).To(HaveExactElements("HandOver web=5", "Update web"))
	})

	It("is handed over in the same way as a control plane's", func() {
		w := built(`controlPlane: {replicas: 3}`).wants(``)
		Expect(w.run()).To(HaveExactElements("HandOver KubeadmControlPlane=3", "Update KubeadmControlPlane"))
		Expect(countOf(w.find("KubeadmControlPlane"))).To(BeEquivalentTo(3))
	})
})

var _ = Describe("under a limit", func() {
	It("every shrink comes before any growth", func() {
		w := built(`workers: [{name: a, replicas: 1}, {name: b, replicas: 4}]`).limit(6)
		w.wants(`{controlPlane: {replicas: 3}, workers: [{name: a, replicas: 2}, {name: b, replicas: 1}]}`)
		Expect(w.run()).To(HaveExactElements("Update b=1", "Update KubeadmControlPlane=3", "Update a=2"))
	})

	It("a pool grows as far as there is room, and the rest of the way when there is more", func() {
		w := built(web(`replicas: 1`)).limit(4).wants(web(`replicas: 5`))
		Expect(w.run()).To(HaveExactElements("Update web=3"))
		Expect(w.plan()).To(Equal(&plan.Plan{}))
		Expect(w.step.Workers()[0].Replicas).To(And(HaveField("Want", int64(5)), HaveField("Granted", int64(3))))
		Expect(w.limit(6).run()).To(HaveExactElements("Update web=5"))
	})

	It("a control plane with no count takes one place", func() {
		w := built(web(`replicas: 1`)).limit(4).wants(web(`replicas: 5`))
		unstructured.RemoveNestedField(w.find("KubeadmControlPlane").Object, "spec", "replicas")
		Expect(w.run()).To(HaveExactElements("Update web=3"))
	})

	It("a control plane grows all the way or not at all", func() {
		w := built(`controlPlane: {replicas: 1}`).limit(2).wants(`controlPlane: {replicas: 3}`)
		Expect(w.run()).NotTo(ContainElement(Not(Equal("Update KubeadmControlPlane=1"))))
		Expect(w.step.Targets[0].Replicas).To(And(HaveField("Want", int64(3)), HaveField("Granted", int64(1))))
		Expect(w.limit(3).run()).To(HaveExactElements("Update KubeadmControlPlane=3"))
	})

	It("a raised minimum is reached in parts", func() {
		w := built(web(`autoscaling: {min: 1, max: 9}`)).limit(4).wants(web(`autoscaling: {min: 5, max: 9}`))
		Expect(w.run()).To(HaveExactElements("HandOver web=3", "Update web"))
		Expect(w.run()).To(BeEmpty())
		Expect(w.limit(9).run()).To(HaveExactElements("HandOver web=5", "Update web"))
		Expect(w.pool("web").GetAnnotations()).To(HaveKeyWithValue(clusterv1.AutoscalerMinSizeAnnotation, "5"))
	})

	It("a new pool with no count waits for a place", func() {
		w := built(``).limit(1).wants(web(``))
		Expect(w.run()).NotTo(ContainElement(HavePrefix("Create web")))
		Expect(w.limit(2).run()).To(HaveExactElements("Create web"))
	})

	It("nothing shrinks because the limit was lowered", func() {
		Expect(built(web(`replicas: 5`)).limit(2).plan()).To(Equal(&plan.Plan{}))
	})
})
