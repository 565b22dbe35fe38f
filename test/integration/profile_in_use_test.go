package integration

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

var _ = Describe("a profile in use", Label("operations"), func() {
	type spec = tenancyv1.TenantProfileSpec

	It("keeps what its clusters are built with, and names them", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(p *spec) {
			p.Params = []tenancyv1.Param{
				{Name: "region", Type: tenancyv1.ParamTypeString, Pattern: "[a-z]+", Default: fixtures.Value("eu"), Immutable: true},
				{Name: "disk", Type: tenancyv1.ParamTypeInteger},
			}
		}))
		tenant := s.running(s.tenant("shop").Workers(tenancyv1.Pool{Name: "web", MachineType: "large", Version: "v1.34.0"}).
			With(func(t *tenancyv1.TenantClusterSpec) { t.Params = tenancyv1.Params{"disk": *fixtures.Value(1)} }))
		refusal := func(path string) OmegaMatcher {
			return MatchError(And(ContainSubstring(path), ContainSubstring(s.namespace+"/shop")))
		}
		for _, edit := range []struct {
			path   string
			change func(*spec)
		}{
			{"spec.versions", func(p *spec) { p.Versions = append(p.Versions[:1], p.Versions[2]) }},
			{"spec.versions", func(p *spec) { p.Versions = p.Versions[1:] }},
			{"spec.machineTypes", func(p *spec) { p.MachineTypes = p.MachineTypes[:1] }},
			{"spec.machineTypes[0]", func(p *spec) { p.MachineTypes[0], p.MachineTypes[1] = p.MachineTypes[1], p.MachineTypes[0] }},
			{"spec.machineTypes[1].template.kind", func(p *spec) { p.MachineTypes[1].Template.Kind = "DockerMachineTemplate" }},
			{"spec.infrastructure.template.kind", func(p *spec) { p.Infrastructure.Template.Kind = "DockerCluster" }},
			{"spec.params[disk]", func(p *spec) { p.Params = p.Params[:1] }},
			{"region", func(p *spec) { p.Params[0].Default = fixtures.Value("us") }},
		} {
			Expect(s.editProfile(edit.change)).To(refusal(edit.path))
		}
		Expect(admin.Delete(ctx, s.profile)).To(refusal(""))
		Expect(s.liveProfile()).To(HaveField("Finalizers", ContainElement(tenancyv1.Finalizer)))
		Expect(s.editProfile(func(p *spec) { p.Versions = p.Versions[:2] })).To(Succeed(), "no cluster is on that version")

		By("keeping an immutable param from the tenant and the namespace too")
		Expect(s.edit(tenant, func(t *tenancyv1.TenantClusterSpec) { t.Params["region"] = *fixtures.Value("us") })).To(MatchError(ContainSubstring("immutable")))
		Expect(admin.Create(ctx, &tenancyv1.NamespacedTenantProfile{
			ObjectMeta: s.named(s.profile.Name), Spec: tenancyv1.NamespacedTenantProfileSpec{Params: tenancyv1.Params{"region": *fixtures.Value("us")}},
		})).To(refusal("region"))
		Expect(s.edit(tenant, func(t *tenancyv1.TenantClusterSpec) { t.Params["region"] = *fixtures.Value("eu") })).To(Succeed())
	})

	It("has its finalizer before a cluster can be built from it, and until it is deleted", func(ctx context.Context) {
		requests, err := management.Requests()
		Expect(err).NotTo(HaveOccurred())
		s := newScene(ctx, fixtures.Profile())
		held := HaveField("Finalizers", ContainElement(tenancyv1.Finalizer))
		Eventually(s.liveProfile).Should(And(held, HaveField("Status.Revision", Not(BeEmpty()))))
		writes, err := requests.Read(func(r localcluster.Request) bool {
			return r.User.Name == localcluster.ManagerUser && r.IsWrite() && strings.HasPrefix(r.Object.Name, s.profile.Name)
		})
		Expect(writes, err).To(ContainElement(HaveField("Object.Resource", "tenantprofilerevisions")))
		Expect(writes[0]).To(And(HaveField("Verb", "patch"), HaveField("Object.Resource", "tenantprofiles")), "a cluster waits only for the revision")

		tenant := s.running(s.tenant("shop"))
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		s.expectGone(tenant)
		Consistently(s.liveProfile).Should(held, "the next cluster may come at any moment")
		Expect(admin.Delete(ctx, s.profile)).To(Succeed())
		s.expectGone(s.profile)
	})

	It("refuses a deprecated version for new use, and lets its clusters scale", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		on, before := s.running(s.tenant("on").Pool("web", 1)), s.running(s.tenant("before").Version("v1.34.0"))
		s.revise(func(p *spec) { p.Versions[1].Deprecated = true })
		Eventually(s.live(on)).Should(fixtures.HaveCondition(tenancyv1.VersionSupportedCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonVersionDeprecated)))
		Expect(s.live(before)()).To(fixtures.HaveCondition(tenancyv1.VersionSupportedCondition, metav1.ConditionTrue))
		deprecated := MatchError(ContainSubstring("v1.35.0 is deprecated: use one of v1.34.0, v1.36.0"))
		Expect(admin.Create(ctx, s.tenant("new").Build())).To(deprecated)
		Expect(s.upgrade(before, "v1.35.0")).To(Succeed(), "the only way up is through it")

		s.warnings.Take()
		Expect(s.edit(on, func(t *tenancyv1.TenantClusterSpec) { t.Workers[0].Replicas = new(int32(2)) })).To(Succeed())
		Expect(s.warnings.Take()).To(ContainElement(ContainSubstring("v1.35.0 is deprecated")))
		Eventually(s.pool(on, "web")).Should(fixtures.HaveReplicas(2))
	})

	It("builds nothing until the platform has set its param, which no tenant may", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(p *spec) {
			p.Params = []tenancyv1.Param{{Name: "network", Type: tenancyv1.ParamTypeString, SetBy: tenancyv1.SetByPlatform}}
			p.ClusterMetadata.Labels = map[string]tenancyv1.MetadataValue{"network": "$(params.network)"}
		}))
		network := tenancyv1.Params{"network": *fixtures.Value("vlan-12")}
		Expect(admin.Create(ctx, s.tenant("shop").With(func(t *tenancyv1.TenantClusterSpec) { t.Params = network }).Build())).
			To(MatchError(ContainSubstring("the platform team sets this param")))
		tenant := s.tenant("shop").Build()
		s.create(tenant)
		Expect(s.warnings.Take()).To(ContainElement(ContainSubstring("spec.params[network]")))
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ReconcilingCondition, metav1.ConditionTrue, fixtures.WithReason(tenancyv1.ReasonWaitingForParam)))
		Expect(s.built()).To(BeEmpty())

		s.create(&tenancyv1.NamespacedTenantProfile{ObjectMeta: s.named(s.profile.Name), Spec: tenancyv1.NamespacedTenantProfileSpec{Params: network}})
		Eventually(s.cluster(tenant)).Should(HaveField("Labels", HaveKeyWithValue("network", "vlan-12")))
	})
})
