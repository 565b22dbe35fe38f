package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("an upgrade", Label("operations"), func() {
	waitsFor := func(text string) OmegaMatcher {
		return fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithMessage(text))
	}
	atVersion := func(version string) OmegaMatcher { return HaveField("Spec.Template.Spec.Version", version) }
	anyVersion := func(spec *tenancyv1.TenantProfileSpec) { spec.Versions = nil }

	It("takes the control plane first, then one pool at a time, each in one change", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(fixtures.ImagePerVersion))
		tenant := s.running(s.tenant("shop").Version("v1.34.0").Pool("a", 1).Pool("b", 1).Workers(tenancyv1.Pool{Name: "held", Version: "v1.34.0"}))
		a, b, held := s.poolNow(tenant, "a"), s.poolNow(tenant, "b"), s.poolNow(tenant, "held")
		s.standIn.Hold(fixtures.ControlPlaneOf("shop"), fixtures.PoolOf("shop", "a"))

		By("changing the control plane alone, and still applying a count")
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) {
			spec.Version, spec.Workers[1].Replicas = "1.35.0", new(int32(2))
		})).To(Succeed())
		Eventually(s.live(tenant)).Should(waitsFor("KubeadmControlPlane shop"))
		Expect(s.controlPlane(tenant)()).To(HaveField("Spec.Version", "v1.35.0"))
		Expect(s.pool(tenant, "a")()).To(HaveField("Generation", a.Generation))
		Expect(s.pool(tenant, "b")()).To(And(fixtures.HaveReplicas(2), HaveField("Spec.Template", b.Spec.Template)))
		Expect(s.upgrade(tenant, "v1.36.0")).To(MatchError(ContainSubstring("the upgrade to v1.35.0 is under way")))

		By("going on to the first pool")
		s.standIn.Release(fixtures.ControlPlaneOf("shop"))
		Eventually(s.live(tenant)).Should(waitsFor("waiting for the machines of pool a; pool b comes next"))
		Expect(s.pool(tenant, "a")()).To(atVersion("v1.35.0"))
		Expect(s.pool(tenant, "b")()).To(HaveField("Spec.Template", b.Spec.Template))
		Expect(s.upgrade(tenant, "v1.36.0")).To(MatchError(ContainSubstring("pool a still runs v1.34.0")))
		Expect(s.upgrade(tenant, "v1.34.0")).To(MatchError(ContainSubstring("a downgrade")))

		By("finishing with the second, and leaving the one that is held back")
		s.standIn.Release(fixtures.PoolOf("shop", "a"))
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
		Expect(s.pool(tenant, "a")()).To(And(HaveField("Generation", a.Generation+1),
			HaveField("Spec.Template.Spec.InfrastructureRef", Not(Equal(a.Spec.Template.Spec.InfrastructureRef)))))
		Expect(s.pool(tenant, "b")()).To(And(atVersion("v1.35.0"), HaveField("Generation", b.Generation+2)))
		Expect(s.pool(tenant, "held")()).To(HaveField("Generation", held.Generation))
		Eventually(s.machineTemplates).Should(HaveLen(4))

		By("letting that one follow")
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[2].Version = "" })).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Workers", HaveEach(HaveField("Version", "v1.35.0")))))
	})

	It("may be taken back before it has begun, and then no pool has changed", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(fixtures.ImagePerVersion))
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		web := s.poolNow(tenant, "web")
		s.standIn.Hold(fixtures.ControlPlaneOf("shop"))
		Expect(s.upgrade(tenant, "v1.36.0")).To(Succeed())
		Eventually(s.controlPlane(tenant)).Should(HaveField("Spec.Version", "v1.36.0"))

		Expect(s.upgrade(tenant, "v1.35.0")).To(Succeed())
		Eventually(s.controlPlane(tenant)).Should(HaveField("Spec.Version", "v1.35.0"))
		s.standIn.Release(fixtures.ControlPlaneOf("shop"))
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
		Expect(s.pool(tenant, "web")()).To(HaveField("Generation", web.Generation))
	})

	It("is refused where Kubernetes does not support it, whatever the provider's suffix", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(anyVersion))
		tenant := s.running(s.tenant("shop").Version("v1.35.1+k0s.9").Pool("web", 1).Workers(tenancyv1.Pool{Name: "old", Version: "v1.32.0"}))
		for version, refusal := range map[tenancyv1.Version]string{
			"v1.34.9":        "a downgrade",
			"v1.35.0+k0s.10": "a downgrade",
			"v1.35.1+k0s.8":  "a downgrade",
			"v1.37.0":        "would skip a minor",
			"v1.36.0":        "3 minors at most",
		} {
			Expect(s.upgrade(tenant, version)).To(MatchError(And(ContainSubstring("spec.version"), ContainSubstring(refusal))), "to %s", version)
		}
		for version, refusal := range map[tenancyv1.Version]string{"v1.35.1+k0s.10": "cannot be newer than its control plane", "v1.34.0": "a downgrade"} {
			Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Version = version })).
				To(MatchError(And(ContainSubstring("spec.workers[0].version"), ContainSubstring(refusal))), "a pool to %s", version)
		}

		Expect(s.upgrade(tenant, "v1.35.1+k0s.10")).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
		Expect(s.pool(tenant, "web")()).To(atVersion("v1.35.1+k0s.10"))
	})
})
