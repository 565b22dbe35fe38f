package plan_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

var _ = Describe("an old template", func() {
	It("stays while the MachineDeployment, or any MachineSet, may refer to it", func() {
		w := built(web(``))
		old := w.setOf("web")
		Expect(w.wants(web(`machineType: large`)).run()).To(HaveExactElements("Create CloudMachineTemplate", "Update web"))

		w.pool("web").SetGeneration(2)
		Expect(w.run()).To(BeEmpty(), "Cluster API has not seen the change")
		set(w.pool("web"), int64(2), "status", "observedGeneration")
		old.Spec.Replicas = new(int32(0))
		w.sets = append(w.sets, old)
		Expect(w.run()).To(BeEmpty(), "an empty MachineSet is left")

		w.sets = nil
		Expect(w.plan().Steps).To(ConsistOf(HaveField("Object.GetName()", old.Spec.Template.Spec.InfrastructureRef.Name)))
		Expect(w.run()).To(HaveExactElements("Delete CloudMachineTemplate"))
	})

	It("of a kind that has left the profile is recorded on the Cluster until it is pruned", func() {
		w := built(web(``))
		kinds := func() string { return w.find("Cluster").GetAnnotations()[v1.BuiltKindsAnnotation] }
		w.profile.Spec.Bootstrap.Template.Kind = "OtherConfigTemplate"
		w.run()
		Expect(kinds()).To(And(ContainSubstring("KubeadmConfigTemplate.v1beta2."), ContainSubstring("OtherConfigTemplate.v1beta2.")))
		Expect(w.run()).To(HaveExactElements("Delete KubeadmConfigTemplate"))
		w.run()
		Expect(kinds()).NotTo(ContainSubstring("Kubeadm"))
	})

	It("of the control plane stays until that has rolled out", func() {
		w := built(``).wants(`version: v1.36.0`)
		Expect(w.run()).To(HaveExactElements("Create CloudMachineTemplate", "Update KubeadmControlPlane"))
		Expect(w.run()).To(BeEmpty())
		w.ready()
		Expect(w.run()).To(HaveExactElements("Delete CloudMachineTemplate"))
	})
})

var _ = Describe("a removed pool", func() {
	const before, after = `workers: [{name: old, replicas: 2}]`, `workers: [{name: new, replicas: 2}]`

	It("goes once its successor is ready, and its templates after it", func() {
		w := built(before).wants(after)
		Expect(w.run()).To(HaveExactElements("Create CloudMachineTemplate", "Create KubeadmConfigTemplate", "Create new=2"))
		Expect(w.run()).To(BeEmpty())
		Expect(w.step.Removals).To(ConsistOf(HaveField("Group.Key.Name", w.pool("old").GetName())))
		w.ready()
		Expect(w.run()).To(HaveExactElements("Delete old"))
		Expect(w.run()).To(HaveExactElements("Update new=2", "Delete CloudMachineTemplate", "Delete KubeadmConfigTemplate"))
	})

	It("makes room a machine at a time, where the limit holds its successor back", func() {
		w := built(before).limit(3).wants(after)
		Expect(w.run()).To(ContainElement("Create new=0"))
		Expect(w.run()).To(HaveExactElements("HandOver old=1"))
		Expect(w.run()).To(HaveExactElements("Update new=1"))
		Expect(w.run()).To(BeEmpty(), "the new machine is not ready")
		w.ready()
		Expect(w.run()).To(HaveExactElements("HandOver old=0"))
		Expect(w.run()).To(HaveExactElements("Update new=2"))
		w.ready()
		Expect(w.run()).To(HaveExactElements("Delete old"))
	})

	It("hands its replicas to an autoscaled successor in parts, at the limit", func() {
		w := built(before).limit(3).wants(`workers: [{name: new, autoscaling: {min: 0, max: 6}}]`)
		Expect(w.run()).To(ContainElement("Create new=0"))
		for range 6 {
			w.ready()
			w.run()
			Expect(countOf(w.pool("new"))).To(BeNumerically("<=", 2))
		}
		Expect(w.pool("old")).To(BeNil())
		Expect(countOf(w.pool("new"))).To(BeEquivalentTo(2))
		Expect(w.pool("new").GetAnnotations()).NotTo(HaveKey(v1.InheritedReplicasAnnotation))
	})

	It("stays if an autoscaler gives up on its successor's machines", func() {
		w := built(before).wants(`workers: [{name: new, autoscaling: {min: 0, max: 6}}]`)
		w.run()
		w.edit(w.pool("new"), int64(0), "spec", "replicas")
		w.ready()
		Expect(w.run()).NotTo(ContainElement(ContainSubstring("old")))
		Expect(countOf(w.pool("new"))).To(BeEquivalentTo(2))
	})

	It("stays above the limit when its successor's number is taken away", func() {
		w := built(before).limit(1).wants(after)
		w.run()
		w.wants(`workers: [{name: new}]`)
		for range 3 {
			w.ready()
			Expect(w.run()).NotTo(ContainElement(ContainSubstring("old")))
		}
	})

	DescribeTable("hands over all its replicas though its successor is renamed on the way",
		func(second string) {
			pool := func(name string) string { return `workers: [{name: ` + name + `, autoscaling: {min: 0, max: 6}}]` }
			w := built(`workers: [{name: old, replicas: 3}]`).limit(4).wants(pool(second))
			for range 3 {
				w.run()
			}
			Expect([]int64{countOf(w.pool("old")), countOf(w.pool(second))}).To(HaveExactElements(int64(2), int64(1)))
			w.wants(pool("third"))
			for range 14 {
				w.run()
				w.ready()
			}
			Expect(w.step.Removals).To(BeEmpty())
			Expect(countOf(w.pool("third"))).To(BeEquivalentTo(3))
		},
		Entry("and is deleted first", "new"),
		Entry("and is deleted last", "second"),
	)

	It("makes room for its own successor, and not for a pool that was waiting", func() {
		w := built(`workers: [{name: a, replicas: 1}, {name: old, replicas: 2}]`).limit(4)
		w.wants(`workers: [{name: a, replicas: 3}, {name: z, replicas: 2}]`)
		for range 8 {
			w.run()
			w.ready()
		}
		Expect([]int64{countOf(w.pool("a")), countOf(w.pool("z"))}).To(HaveExactElements(int64(1), int64(2)))
	})

	DescribeTable("above the limit, from 8 nodes of which it has 3",
		func(limit int, successor string, want ...string) {
			w := built(`workers: [{name: keep, replicas: 4}, {name: old, replicas: 3}]`).limit(int32(limit))
			w.wants(`workers: [{name: keep, replicas: 4}, ` + successor + `]`).run()
			w.ready()
			Expect(slices.DeleteFunc(w.run(), func(step string) bool { return !strings.Contains(step, " old") })).To(ConsistOf(want))
		},
		Entry("loses no machine that makes no room", 5, `{name: new, replicas: 3}`),
		Entry("nor if only some successors would fit", 7, `{name: new, replicas: 3}`),
		Entry("nor for a successor with no number", 5, `{name: new}`),
		Entry("nor for a successor that cannot join", 8, `{name: new, replicas: 3, version: v1.34.0}`),
		Entry("loses those that are not asked for any more", 6, `{name: new, replicas: 1}`, "HandOver old=2"),
	)

	It("is deleted above the limit if it has no successor", func() {
		Expect(built(before).limit(1).wants(``).run()).To(ContainElement("Delete old"))
	})

	It("stays while its successor's name is taken", func() {
		w, other := built(before).wants(after), built(after).pool("new")
		other.SetLabels(nil)
		other.SetManagedFields(nil)
		w.objects[snapshot.KeyOf(other)] = other
		Expect(w.plan().Conflicts).To(ConsistOf(snapshot.KeyOf(other)))
		Expect(w.run()).To(HaveEach(HaveSuffix("Template")))
	})

	DescribeTable("is not mistaken for someone's copy of a built MachineDeployment",
		func(name string) {
			w := built(before)
			copied := w.pool("old").DeepCopy()
			copied.SetName(name)
			w.objects[snapshot.KeyOf(copied)] = copied
			Expect(w.run()).To(BeEmpty())
		},
		Entry("with a name of its own", "canary"),
		Entry("with a name that ends like a hash", "canary-20240101"),
	)
})
