package plan_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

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
		Expect(w.plan()).To(And(HaveField("Steps", BeEmpty()), HaveField("Removing", ConsistOf(w.pool("old").GetName()))))
		w.ready()
		Expect(w.run()).To(HaveExactElements("Delete old"))
		Expect(w.run()).To(HaveExactElements("Delete CloudMachineTemplate", "Delete KubeadmConfigTemplate"))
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
