package e2e

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// slow is the time for several rollouts in a row.
const slow = 8 * time.Minute

// twoMinors is all that may run on the way from v1.34 to v1.36, in order.
var twoMinors = []string{
	"control plane [34 35], workers [34]", "control plane [35], workers [34]", "control plane [35], workers [34 35]", "control plane [35], workers [35]",
	"control plane [35 36], workers [35]", "control plane [36], workers [35]", "control plane [36], workers [35 36]", "control plane [36], workers [36]",
}

var _ = Describe("a cluster's machines", Label("operations", "fleet"), func() {
	var profile *tenancyv1.TenantProfile
	var tenant *tenancyv1.TenantCluster
	edit := func(ctx context.Context, change func(*tenancyv1.TenantClusterSpec)) {
		GinkgoHelper()
		Expect(editSpec(ctx, tenant, change)).To(Succeed())
	}
	BeforeEach(func(ctx context.Context) {
		profile = create(ctx, fixtures.Profile().Build())
		tenant = create(ctx, fixtures.Tenant(newNamespace(ctx), "shop", profile.Name).Version("v1.34.0").Pool("web", 1).Build())
		awaitReady(ctx, tenant)
	})

	It("go from v1.34 to v1.36 in one edit, each minor on the control plane first and then on the workers, through a restart", Serial, func(ctx context.Context) {
		log := versionLog(ctx, tenant.Namespace)
		edit(ctx, func(s *tenancyv1.TenantClusterSpec) { s.Version = "v1.36.0" })
		Eventually(fixtures.Live(ctx, admin, tenant)).WithTimeout(slow).Should(HaveField("Status.Version", "v1.35.0"))
		Expect(management.Manager.Restart(ctx)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).WithTimeout(slow).Should(runs("v1.36.0"))
		Eventually(log).Should(Equal(twoMinors))
	})

	It("are replaced once for each rollout.after, even if that is taken away meanwhile", func(ctx context.Context) {
		before, log := machinesNow(ctx, tenant), machineLog(ctx, admin, tenant.Namespace)
		for _, group := range []string{"shop/web", "shop/control-plane"} {
			edit(ctx, func(s *tenancyv1.TenantClusterSpec) {
				if soon := metav1.NewTime(time.Now().Add(2 * time.Second)); group == "shop/web" {
					s.Workers[0].Rollout.After = soon
				} else {
					s.ControlPlane.Rollout.After = soon
				}
			})
			Eventually(log).WithPolling(100 * time.Millisecond).Should(ContainElement("+" + group))
			edit(ctx, func(s *tenancyv1.TenantClusterSpec) {
				s.Workers[0].Rollout.After, s.ControlPlane.Rollout.After = metav1.Time{}, metav1.Time{}
			})
			Eventually(log).WithTimeout(slow).Should(ContainElement("-" + group))
			awaitReady(ctx, tenant)
		}
		Expect(log()).To(Equal(replaced("shop/web", "shop/control-plane")))
		Expect(machinesNow(ctx, tenant).Intersection(before)).To(BeEmpty())
	})

	It("leave an expired version in the next window, and stay there under the tenant's unchanged file", func(ctx context.Context) {
		file, live, log := tenant.Spec.DeepCopy(), fixtures.Live(ctx, admin, tenant), machineLog(ctx, admin, tenant.Namespace)
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) {
			p.Spec.Versions[0].Expires, p.Spec.Rollout.Windows = metav1.NewTime(time.Now().Add(3*time.Second)), fixtures.WindowIn(12*time.Hour)
		})).To(Succeed())
		Eventually(live).Should(And(runs("v1.34.0"), HaveField("Status.Rollout.State", tenancyv1.RolloutWaiting),
			fixtures.HaveCondition(tenancyv1.VersionSupportedCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonVersionExpired))))
		edit(ctx, func(s *tenancyv1.TenantClusterSpec) { s.MaintenanceWindows = fixtures.WindowIn(0) })
		Eventually(live).WithTimeout(slow).Should(And(runs("v1.35.0"), HaveField("Status.Rollout.State", tenancyv1.RolloutUpToDate)))

		edit(ctx, func(s *tenancyv1.TenantClusterSpec) { *s = *file })
		Eventually(live).Should(And(runs("v1.35.0"), fixtures.HaveCondition(tenancyv1.VersionSupportedCondition, metav1.ConditionTrue)))
		Expect(created(log())).To(Equal("+shop/control-plane +shop/web"))
	})
})
