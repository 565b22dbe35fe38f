package integration

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("versions across a fleet", Label("operations", "fleet"), func() {
	It("go over two minors one at a time, and take other edits and a lost status meanwhile", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(fixtures.ImagePerVersion))
		tenant := s.running(s.tenant("shop").Version("v1.34").Pool("web", 1))
		s.standIn.Hold(fixtures.PoolOf("shop", "web"))
		Expect(s.upgrade(tenant, "v1.36")).To(Succeed())
		Eventually(s.pool(tenant, "web")).Should(HaveField("Spec.Template.Spec.Version", "v1.35.0"))
		s.warnings.Take()
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Replicas = new(int32(2)) })).To(Succeed())
		Expect(s.warnings.Take()).To(BeEmpty())
		Eventually(func() error {
			live, err := s.live(tenant)()
			if err != nil {
				return err
			}
			live.Status = tenancyv1.TenantClusterStatus{}
			return admin.Status().Update(ctx, live)
		}).Should(Succeed())
		Eventually(s.live(tenant)).Should(HaveField("Status.Version", "v1.35.0"))
		Expect(s.controlPlane(tenant)()).To(HaveField("Spec.Version", "v1.35.0"))
		s.standIn.Release(fixtures.PoolOf("shop", "web"))
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Version", "v1.36.0"), HaveField("Status.Workers", HaveEach(HaveField("Version", "v1.36.0")))))
	})

	It("warn before they expire, are refused for new use afterwards, and can be removed once they are left", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Version("v1.34.0").Pool("web", 1))
		expiresIn := func(span time.Duration) func(*tenancyv1.TenantProfileSpec) {
			return func(spec *tenancyv1.TenantProfileSpec) {
				spec.Versions[0].Expires = metav1.NewTime(time.Now().Add(span))
			}
		}
		remove := func(spec *tenancyv1.TenantProfileSpec) { spec.Versions = spec.Versions[1:] }
		revision := s.revise(expiresIn(24 * time.Hour))
		Expect(s.warnings.Take()).To(ContainElement(HavePrefix("spec.versions: the expiry replaces ")))
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.VersionSupportedCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonVersionExpiring)))
		Expect(s.editProfile(remove)).To(MatchError(ContainSubstring("v1.34.0 is in use")))

		Expect(s.revise(expiresIn(2 * time.Second))).To(Equal(revision))
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Version", "v1.35.0")))
		Expect(admin.Create(ctx, s.tenant("late").Version("v1.34").Build())).To(MatchError(ContainSubstring("v1.34.0 has expired")))
		revision = s.revise(remove)
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Replicas = new(int32(2)) })).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Revision", revision), HaveField("Spec.Version", tenancyv1.Version("v1.34.0"))))
	})

	It("warn of the machines that rollout.after replaces, which a profile cannot set", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 2))
		now := metav1.Now().Rfc3339Copy()
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Rollout.After = now })).To(Succeed())
		Expect(s.warnings.Take()).To(ContainElement(ContainSubstring("this replaces 2 machines of pool web")))
		Eventually(s.pool(tenant, "web")).Should(HaveField("Spec.Rollout.After.Time", BeTemporally("==", now.Time)))
		Expect(s.editProfile(func(spec *tenancyv1.TenantProfileSpec) { spec.PoolDefaults.Rollout.After = now })).To(MatchError(ContainSubstring("spec.poolDefaults.rollout")))
	})
})
