package integration

import (
	"context"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

func (s *scene) changeProfile(tenant *tenancyv1.TenantCluster, to string) error {
	return s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Profile = to })
}

var _ = Describe("a change of spec.profile", Label("adoption"), func() {
	It("replaces nothing for a copy, and for another image what plan said, with no turn", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").Pool("web", 2))
		before, copied := s.machineSpecs(), create(ctx, fixtures.Profile().Build())

		Expect(fixtures.SetPaused(ctx, admin, shop, true)).To(Succeed())
		Expect(s.changeProfile(shop, copied.Name)).To(Succeed())
		Expect(s.warnings.Take()).NotTo(ContainElement(ContainSubstring("replaces")))
		Expect(admin.Delete(ctx, s.profile)).To(MatchError(ContainSubstring("still built from this one")))
		Expect(fixtures.SetPaused(ctx, admin, shop, false)).To(Succeed())
		Eventually(s.cluster(shop)).Should(HaveField("Annotations", HaveKeyWithValue(tenancyv1.RevisionAnnotation, HavePrefix(copied.Name))))
		Eventually(s.live(shop)).Should(fixtures.BeReady())
		Expect(s.machineSpecs()).To(Equal(before))
		Expect(admin.Delete(ctx, s.profile)).To(Succeed())
		s.expectGone(s.profile)

		other := create(ctx, fixtures.Profile().With(fixtures.BootTime("small", "7s")).
			With(func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.MaxConcurrentClusters = new(int32(0)) }).Build())
		Eventually(fixtures.Live(ctx, admin, other)).Should(HaveField("Status.Revision", Not(BeEmpty())))
		planned := s.planOf(fixtures.Tenant(s.namespace, "shop", other.Name).Pool("web", 2).Build())
		Expect(s.changeProfile(shop, other.Name)).To(Succeed())
		Expect(s.warnings.Take()).To(ContainElements(ContainSubstring("replaces 2 machines of pool web"), ContainSubstring("replaces 1 machine of the control plane")))
		Eventually(s.live(shop)).Should(And(fixtures.BeReady(), HaveField("Status.Revision", HavePrefix(other.Name))))
		Expect(planned).To(And(ContainSubstring("+ DevMachineTemplate "+s.poolNow(shop, "web").Spec.Template.Spec.InfrastructureRef.Name), Not(ContainSubstring("turn"))))
	})

	It("is refused for a profile that the cluster may not use, or does not fit", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").FreePool("web"))
		Expect(fixtures.Scale(ctx, admin, s.poolNow(shop, "web"), 4)).To(Succeed())
		Expect(s.changeProfile(shop, "missing")).To(MatchError(ContainSubstring("there is no TenantProfile missing")))
		for want, change := range map[string]func(*tenancyv1.TenantProfileSpec){
			"the cluster has 5 nodes": func(spec *tenancyv1.TenantProfileSpec) { spec.Limits.MaxNodesTotal = new(int32(4)) },
			"does not select namespace": func(spec *tenancyv1.TenantProfileSpec) {
				spec.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "gold"}}
			},
			"spec.version":           func(spec *tenancyv1.TenantProfileSpec) { spec.Versions = spec.Versions[:1] },
			"another clusterNetwork": func(spec *tenancyv1.TenantProfileSpec) { spec.ClusterNetwork.ServiceDomain = "other.local" },
			"the same provider kinds": func(spec *tenancyv1.TenantProfileSpec) {
				spec.Infrastructure.Template.Kind, spec.Infrastructure.Template.Spec.Raw = "DockerCluster", []byte("{}")
			},
		} {
			Expect(s.changeProfile(shop, create(ctx, fixtures.Profile().With(change).Build()).Name)).To(MatchError(ContainSubstring(want)))
		}
	})

	It("keeps to the new profile's namespaceSelector and limit when they race with the change", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").FreePool("web"))
		small, web := create(ctx, fixtures.Profile().Limit(3).Build()), s.poolNow(shop, "web")
		Expect(fixtures.SetPaused(ctx, admin, shop, true)).To(Succeed())
		Expect(s.changeProfile(shop, small.Name)).To(Succeed())
		var scalers sync.WaitGroup
		for replicas := range int32(4) {
			scalers.Go(func() {
				defer GinkgoRecover()
				Expect(fixtures.Scale(ctx, admin, web.DeepCopy(), 3+replicas, client.FieldOwner("scaler"))).To(MatchError(ContainSubstring("allows 3")))
			})
		}
		scalers.Wait()

		Expect(fixtures.Edit(ctx, admin, small, func(p *tenancyv1.TenantProfile) {
			p.Spec.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "gold"}}
		})).To(Succeed())
		Eventually(s.live(shop)).Should(fixtures.BeStalled(tenancyv1.ReasonNamespaceNotAllowed))
		Expect(fixtures.SetPaused(ctx, admin, shop, false)).To(Succeed())
		Consistently(s.cluster(shop)).Should(HaveField("Annotations", HaveKeyWithValue(tenancyv1.RevisionAnnotation, HavePrefix(s.profile.Name))))
		Expect(s.changeProfile(shop, s.profile.Name)).To(Succeed())
		Eventually(s.live(shop)).Should(fixtures.BeReady())
	})
})
