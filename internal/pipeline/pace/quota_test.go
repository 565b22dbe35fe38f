package pace_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace/pacetest"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

var _ = Describe("Under a quota", func() {
	// small has 2 CPUs, large 8, and bare gives no capacity. The control plane is one small machine.
	var profile *v1.TenantProfile
	var allowance limits.Allowance
	cpus := func(n int64) limits.Amounts { return limits.Amounts{corev1.ResourceCPU: n * 1000} }
	BeforeEach(func() {
		profile = bt.Profile(`controlPlane: {allowedOverrides: [machineType]}`)
		bare := profile.Spec.MachineTypes[1].DeepCopy()
		bare.Name, bare.Template.Kind = "bare", "MetalMachineTemplate"
		profile.Spec.MachineTypes[0].Capacity, profile.Spec.MachineTypes[1].Capacity = bt.Parse[corev1.ResourceList](`cpu: 2`), bt.Parse[corev1.ResourceList](`cpu: 8`)
		profile.Spec.MachineTypes = append(profile.Spec.MachineTypes, *bare)
		allowance = limits.Allowance{Others: cpus(10)}
	})
	// plan leaves the cluster that many CPUs beside its neighbours' 10.
	plan := func(observed *snapshot.Observed, own int64, spec string) *pace.Decision {
		GinkgoHelper()
		tenant := bt.Tenant(spec)
		groups := observed.Groups(tenant)
		groups.Quota = allowance
		groups.Quota.Quota = limits.Quota{{Resource: corev1.ResourceCPU, Max: (10 + own) * 1000, Namespace: "team", Name: "all"}}
		step, err := pace.Next(bt.Resolve(profile, tenant), groups)
		Expect(err).NotTo(HaveOccurred())
		return step
	}
	unrecorded := func(spec string) *snapshot.Observed { return pacetest.Running(bt.Resolve(profile, bt.Tenant(spec))) }
	running := func(spec string) *snapshot.Observed {
		observed := unrecorded(spec)
		step := plan(observed, 1000, spec)
		observed.ControlPlane.Object.SetAnnotations(map[string]string{v1.CapacityAnnotation: step.Targets[0].Quota.Capacity.Annotation()})
		for _, t := range step.Workers() {
			metav1.SetMetaDataAnnotation(&pacetest.Deployment(observed, t.ID).ObjectMeta, v1.CapacityAnnotation, t.Quota.Capacity.Annotation())
		}
		return observed
	}
	const threeSmall, threeLarge = `workers: [{name: a, replicas: 3}]`, `workers: [{name: a, replicas: 3, machineType: large}]`

	DescribeTable("pools get the room that there is", func(before, after string, own int, want string) {
		Expect(sizes(plan(running(before), int64(own), after))).To(Equal(want))
	},
		Entry("in whole machines", threeLarge, `workers: [{name: a, replicas: 9, machineType: large}]`, 2+39, "4"),
		Entry("after another has shrunk", threeSmall, `workers: [{name: a, replicas: 0}, {name: b, replicas: 5}]`, 2+6, "0 3"),
		Entry("and lose none above it", threeSmall, `workers: [{name: a, replicas: 5}]`, 2, "3"),
		Entry("up to an autoscaler's minimum", `workers: [{name: a, autoscaling: {min: 1, max: 9}}]`, `workers: [{name: a, autoscaling: {min: 5, max: 9}}]`, 2+4, "2:2-9"),
		Entry("but none for a type with no capacity", `workers: [{name: a, replicas: 1, machineType: bare}]`, `workers: [{name: a, replicas: 2, machineType: bare}]`, 100, "1"),
	)

	DescribeTable("a change of machine type", func(before, after string, own, weighs int, wait pace.Deferral) {
		t := plan(running(before), int64(own), after).Workers()[0]
		Expect(t.Deferred).To(Equal(wait))
		keepsSpec := t.Spec == t.Live.Spec
		Expect(keepsSpec).To(Equal(wait != ""))
		Expect(t.Quota.Capacity).To(Equal(cpus(int64(weighs))))
	},
		Entry("goes ahead if all machines fit", threeSmall, threeLarge, 2+24, 8, pace.Deferral("")),
		Entry("waits if one does not", threeSmall, threeLarge, 2+23, 2, pace.DeferredForQuota),
		Entry("counts only the machines that stay", threeSmall, `workers: [{name: a, replicas: 1, machineType: large}]`, 2+8, 8, pace.Deferral("")),
		Entry("to a smaller one needs no room, and frees none yet", threeLarge, threeSmall, 2, 8, pace.Deferral("")),
		Entry("to one with no capacity waits", threeSmall, `workers: [{name: a, replicas: 3, machineType: bare}]`, 100, 2, pace.DeferredForQuota),
	)

	It("a pool weighs as its old type for as long as that has a machine, also if the quota is newer than the change", func() {
		for _, observed := range []*snapshot.Observed{running(threeLarge), unrecorded(threeLarge)} {
			old, id := observed.MachineSets[0], snapshot.GroupID{Pool: "a"}
			md := pacetest.Deployment(observed, id)
			md.Spec.Template = pacetest.Deployment(unrecorded(threeSmall), id).Spec.Template
			pacetest.Scale(observed, id, 3)
			Expect(plan(observed, 100, threeSmall).Workers()[0].Quota.Capacity).To(Equal(cpus(2)))

			old.Name, old.Spec.Replicas, old.Status.Replicas = "old", new(int32(0)), new(int32(1))
			observed.MachineSets = append(observed.MachineSets, old)
			Expect(plan(observed, 100, threeSmall).Workers()[0].Quota.Capacity).To(Equal(cpus(8)))
		}
	})

	It("an empty pool that waits for an upgrade grows only as far as machines of its old type fit", func() {
		const after = `{version: v1.36.0, workers: [{name: a, replicas: 3}]}`
		observed := running(`workers: [{name: a, replicas: 0, machineType: large}]`)
		t := plan(observed, 2+15, after).Workers()[0]
		Expect(t).To(And(HaveField("Deferred", pace.DeferredForUpgrade), HaveField("Quota.Capacity", cpus(8)), HaveField("Replicas.Granted", int64(1))))
	})

	It("a type's new capacity is growth", func() {
		observed := running(`workers: [{name: a, replicas: 3, machineType: large}]`)
		profile.Spec.MachineTypes[1].Capacity = bt.Parse[corev1.ResourceList](`cpu: 16`)
		Expect(plan(observed, 2+47, threeLarge).Workers()[0].Quota).To(And(HaveField("Capacity", cpus(8)), HaveField("Shortage", "TenantQuota team/all allows 59 cpu")))
		Expect(plan(observed, 2+48, threeLarge).Workers()[0].Quota).To(And(HaveField("Capacity", cpus(16)), HaveField("Shortage", "")))
	})

	It("a control plane whose new type does not fit is not written", func() {
		Expect(plan(running(``), 7, `controlPlane: {machineType: large}`).Targets[0].Replicas.Withheld).To(BeTrue())
		Expect(plan(running(``), 8, `controlPlane: {machineType: large}`).Targets[0].Replicas.Withheld).To(BeFalse())
	})

	It("a new cluster's workers leave the room to a control plane that waits for more", func() {
		step := plan(&snapshot.Observed{}, 4, `{controlPlane: {replicas: 3}, workers: [{name: a, replicas: 2}]}`)
		Expect(step.Targets[0].Replicas.Withheld).To(BeTrue())
		Expect(sizes(step)).To(Equal("0"))
	})

	DescribeTable("a renamed pool gives up a machine only if that lets its successor start", func(after string, own int, contended, kept bool) {
		observed := running(threeSmall)
		successor := running(after)
		pacetest.Scale(successor, snapshot.GroupID{Pool: "b"}, 0)
		successor.MachineDeployments[0].Annotations[v1.ReplacesPoolAnnotation] = "a"
		observed.MachineDeployments = append(observed.MachineDeployments, successor.MachineDeployments[0])
		allowance.Contended = contended
		removal := plan(observed, int64(own), after).Removals[0]
		Expect(removal.KeptByLimit).To(Equal(kept))
		keepsAll := removal.Replicas == 3
		Expect(keepsAll).To(Equal(kept))
	},
		Entry("at the quota", `workers: [{name: b, replicas: 3}]`, 2+6, false, false),
		Entry("not above it", `workers: [{name: b, replicas: 3}]`, 2+4, false, true),
		Entry("not for larger machines", `workers: [{name: b, replicas: 3, machineType: large}]`, 2+6, false, true),
		Entry("not for machines with no capacity", `workers: [{name: b, replicas: 3, machineType: bare}]`, 2+6, false, true),
		Entry("not while a neighbour would take the room", `workers: [{name: b, replicas: 3}]`, 2+6, true, true),
	)
})
