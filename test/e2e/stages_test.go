package e2e

import (
	"context"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// replaced is what machineLog gives when these groups of one machine are replaced, one after another.
func replaced(groups ...string) (lines []string) {
	for _, group := range groups {
		lines = append(lines, "+"+group, "-"+group)
	}
	return lines
}

// created keeps the machines that came, since an old one may still be going when the next group starts.
func created(lines []string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line[0] == '-' }), " ")
}

func runs(version string) OmegaMatcher {
	return And(fixtures.BeReady(), HaveField("Status.Version", version), HaveField("Status.Workers", Not(ContainElement(HaveField("Version", Not(Equal(version)))))))
}

var _ = Describe("a fleet of three stages", Label("operations", "fleet"), func() {
	It("stops a bad image and a broken soak in the first, and takes a patch through all, each in its window", func(ctx context.Context) {
		type spec = tenancyv1.TenantProfileSpec
		namespace := newNamespace(ctx)
		profile := create(ctx, fixtures.Profile().With(fixtures.Stages(time.Second, "dev", "staging")).With(func(s *spec) {
			s.MachineTypes = append(s.MachineTypes, tenancyv1.MachineType{Name: "broken", Template: s.MachineTypes[1].Template})
			fixtures.BootTime("broken", fixtures.NeverBoots)(s)
		}).Build())
		follower := func(stage string) *fixtures.TenantBuilder {
			return fixtures.Tenant(namespace, stage, profile.Name).Label(fixtures.StageLabel, stage).Version("v1.35")
		}
		web := tenancyv1.Pool{Name: "web", MachineType: "large", Replicas: new(int32(1))}
		dev, staging := create(ctx, follower("dev").Workers(web).Build()), create(ctx, follower("staging").Workers(web).Build())
		prod := create(ctx, follower("prod").With(func(s *tenancyv1.TenantClusterSpec) { s.MaintenanceWindows = fixtures.WindowIn(12 * time.Hour) }).Build())
		pinned := create(ctx, fixtures.Tenant(namespace, "pinned", profile.Name).Build())
		awaitReady(ctx, dev, staging, prod, pinned)

		revise := func(changes ...func(*spec)) {
			GinkgoHelper()
			Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) {
				for _, change := range changes {
					change(&p.Spec)
				}
			})).To(Succeed())
		}
		edit := func(tenant *tenancyv1.TenantCluster, change func(*tenancyv1.TenantClusterSpec)) {
			GinkgoHelper()
			Expect(editSpec(ctx, tenant, change)).To(Succeed())
		}
		counts := func(want tenancyv1.ClusterCounts) OmegaMatcher {
			return And(HaveField("Status.ObservedGeneration", profile.Generation), HaveField("Status.Clusters", &want))
		}
		soak := func(d time.Duration) func(*spec) { return fixtures.Stages(d, "dev", "staging") }
		live, good, log := fixtures.Live(ctx, admin, profile), profile.Spec.DeepCopy(), machineLog(ctx, admin, namespace)

		By("giving the workers an image that never boots")
		revise(fixtures.BootTime("large", fixtures.NeverBoots), func(s *spec) { s.Rollout.ProgressDeadline = &metav1.Duration{Duration: time.Second} })
		Eventually(live).Should(fixtures.BeStalled(tenancyv1.ReasonProgressDeadlineExceeded))
		report := fixtures.RolloutStatus(ctx, management.Kubeconfig, profile.Name)
		Eventually(report).Should(And(ContainSubstring(namespace+"/dev has had its turn"), ContainSubstring("Machine dev-web")))

		By("reverting it outside any window")
		revise(func(s *spec) { *s = *good.DeepCopy(); s.Rollout.Windows = fixtures.WindowIn(12 * time.Hour) })
		Eventually(live).Should(counts(tenancyv1.ClusterCounts{Total: 4, UpToDate: 4}))
		Eventually(log).Should(Equal(replaced("dev/web")))

		By("offering a patch, and breaking the first stage during its soak")
		log = machineLog(ctx, admin, namespace)
		revise(soak(time.Hour), func(s *spec) {
			s.Rollout.Windows, s.Versions = nil, append(s.Versions, tenancyv1.ProfileVersion{Version: "v1.35.1"})
		})
		Eventually(fixtures.Live(ctx, admin, dev)).WithTimeout(8 * time.Minute).Should(runs("v1.35.1"))
		Eventually(live).Should(counts(tenancyv1.ClusterCounts{Total: 4, UpToDate: 2, Waiting: 2}))
		edit(dev, func(s *tenancyv1.TenantClusterSpec) { s.Workers[0].MachineType = "broken" })
		unhealthy := fixtures.BeStalled(tenancyv1.ReasonClusterUnhealthy)
		Eventually(live).Should(unhealthy)
		Eventually(report).Should(ContainSubstring(namespace + "/dev is unhealthy"))
		revise(soak(time.Second))
		Eventually(live).Should(And(unhealthy, counts(tenancyv1.ClusterCounts{Total: 4, UpToDate: 2, Waiting: 2})))
		Eventually(log).Should(WithTransform(created, Equal("+dev/control-plane +dev/web +dev/web")))

		By("fixing it, so that the second stage follows, and the last waits for its window")
		edit(dev, func(s *tenancyv1.TenantClusterSpec) { s.Workers[0] = web })
		Eventually(fixtures.Live(ctx, admin, staging)).WithTimeout(8 * time.Minute).Should(runs("v1.35.1"))
		Eventually(live).Should(And(counts(tenancyv1.ClusterCounts{Total: 4, UpToDate: 3, Waiting: 1}),
			HaveField("Status.Stages", ContainElement(And(HaveField("Name", tenancyv1.LastStage), HaveField("State", tenancyv1.StageProgressing))))))
		edit(prod, func(s *tenancyv1.TenantClusterSpec) { s.MaintenanceWindows = fixtures.WindowIn(0) })
		Eventually(fixtures.Live(ctx, admin, prod)).WithTimeout(8 * time.Minute).Should(And(runs("v1.35.1"), HaveField("Spec.Version", tenancyv1.Version("v1.35"))))
		Expect(created(log())).To(Equal("+dev/control-plane +dev/web +dev/web +staging/control-plane +staging/web +prod/control-plane"))
		Expect(fixtures.Live(ctx, admin, pinned)()).To(runs("v1.35.0"))
	})
})
