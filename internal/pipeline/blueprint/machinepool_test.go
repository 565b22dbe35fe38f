package blueprint_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
)

var _ = Describe("A MachinePool", func() {
	resolve := func(pool string) *blueprint.Blueprint {
		return bt.Resolve(bt.Profile(bt.MachinePools), bt.Tenant("workers: [{name: web, "+pool+"}]"))
	}

	It("gives a managed pool its taints, and its bounds only while the cloud scales it", func() {
		bp := resolve("machineType: managed, taints: [{key: gpu, effect: NoSchedule}]")
		Expect(bp.ProviderPool(bp.Pools[0], "a", bp.Version, blueprint.PoolSize{Max: 3})).To(HaveField("Object", HaveKeyWithValue("spec",
			map[string]any{"enableAutoScaling": false, "nodeTaints": []any{"gpu=:NoSchedule"}})))
		Expect(bp.ProviderPool(bp.Pools[0], "a", bp.Version, blueprint.PoolSize{Max: 3, Autoscaled: true})).To(HaveField("Object", HaveKeyWithValue("spec",
			HaveKeyWithValue("maxCount", int64(3)))))
	})

	It("gets a bootstrap config of another name when its labels change, and keeps the provider's object", func() {
		templates := func(pool string) blueprint.Templates {
			bp := resolve("machineType: group, " + pool)
			built, err := bp.PoolTemplates(bp.Pools[0], "", "a", bp.Version)
			Expect(err).NotTo(HaveOccurred())
			return built
		}
		before := templates("replicas: 1")
		after := templates("replicas: 5, labels: {tier: gold}")
		Expect(after.Bootstrap.GetKind()).To(Equal("KubeadmConfig"))
		Expect(after.Bootstrap.GetName()).NotTo(Equal(before.Bootstrap.GetName()))
		Expect(after.PoolSpec).To(Equal(before.PoolSpec))
		Expect(after.Machine.GetName()).To(Equal("a"))
	})

	DescribeTable("refuses what it cannot have", func(pool, field string) {
		_, errs := blueprint.Resolve(bt.Inputs(bt.Profile(bt.MachinePools), bt.Tenant("workers: [{name: web, "+pool+"}]")))
		Expect(errs).To(ConsistOf(HaveField("Field", "spec.workers[0]."+field)))
	},
		Entry("a surge", "machineType: group, rollout: {maxSurge: 2}", "rollout"),
		Entry("an order of deletion", "machineType: group, deletion: {order: Oldest}", "deletion.order"),
		Entry("fewer than its provider accepts", "machineType: managed, replicas: 1", "replicas"),
		Entry("a lower bound below that", "machineType: managed, autoscaling: {min: 0, max: 3}", "autoscaling.min"),
		Entry("labels that nothing carries", "machineType: managed, labels: {tier: gold}", "labels"),
		Entry("failure domains that nothing carries", "machineType: managed, failureDomains: [a]", "failureDomains"),
	)

	DescribeTable("needs a machine type that can work", func(change func(*v1.TenantProfileSpec), field string) {
		profile := bt.Profile(bt.MachinePools)
		Expect(blueprint.ValidateProfile(profile)).To(BeEmpty())
		change(&profile.Spec)
		Expect(blueprint.ValidateProfile(profile)).To(ContainElement(HaveField("Field", field)))
	},
		Entry("with a bound for the cloud", func(p *v1.TenantProfileSpec) { p.MachineTypes[2].Template.Spec.Raw = nil }, "spec.machineTypes[2].machinePool.cloudAutoscaling"),
		Entry("with the provider's object, not a template", func(p *v1.TenantProfileSpec) { p.MachineTypes[1].Template.Kind += "Template" }, "spec.machineTypes[1].template.kind"),
		Entry("with a bootstrap template", func(p *v1.TenantProfileSpec) { p.Bootstrap = v1.TemplateHolder{} }, "spec.machineTypes[1].bootstrap"),
		Entry("with no health check", func(p *v1.TenantProfileSpec) { p.MachineTypes[1].HealthCheck = &v1.HealthCheck{} }, "spec.machineTypes[1].healthCheck"),
		Entry("and not the control plane's", func(p *v1.TenantProfileSpec) { p.ControlPlane.MachineType = "group" }, "spec.controlPlane.machineType"),
	)
})
