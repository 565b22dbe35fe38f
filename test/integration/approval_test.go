package integration

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// withApproval gives a profile the stages dev and prod, of which the second requires approval.
func withApproval(spec *tenancyv1.TenantProfileSpec) {
	fixtures.Stages(0, "dev", "prod")(spec)
	spec.Rollout.Stages[1].RequireApproval = true
}

func (s *scene) approve(revision string) {
	GinkgoHelper()
	s.revise(func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.Stages[1].ApprovedRevision = revision })
}

func (s *scene) presentRevision() string {
	GinkgoHelper()
	return s.revise(func(*tenancyv1.TenantProfileSpec) {})
}

func (s *scene) inStage(stage, name string) *fixtures.TenantBuilder {
	return s.tenant(name).Label(fixtures.StageLabel, stage).Pool("web", 1)
}

func beReadyOn(revision string) OmegaMatcher {
	return And(fixtures.BeReady(), HaveField("Status.Revision", revision), HaveField("Status.Rollout.State", Not(Equal(tenancyv1.RolloutRolling))))
}

var _ = Describe("A stage that requires approval", Label("fleet", "approval"), func() {
	awaitsApproval := func(revision string) OmegaMatcher {
		return fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForApproval), fixtures.WithMessage(revision))
	}

	It("gets the approved revision, and the next by no other way", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(withApproval))
		dev, prod := s.running(s.inStage("dev", "dev")), s.inStage("prod", "prod").Build()

		By("building no cluster before the first approval")
		s.create(prod)
		Expect(s.warnings.Take()).To(ContainElement(ContainSubstring("has no approvedRevision")))
		Eventually(s.live(prod)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForApproval)))
		first := s.presentRevision()
		s.approve(first)
		Eventually(s.live(prod)).Should(beReadyOn(first))

		By("stopping an edit after the first stage")
		second := s.revise(fixtures.BootTime("small", "300ms"))
		Eventually(s.live(dev)).Should(beReadyOn(second))
		Eventually(s.live(prod)).Should(And(beReadyOn(first), awaitsApproval(second)))
		Eventually(s.liveProfile).Should(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage("approvedRevision to be "+second)))
		Expect(s.tenantry("rollout", "status", s.profile.Name).Out).To(ContainSubstring("stage prod needs approvedRevision: " + second))
		Eventually(management.Kubectl).WithArguments(ctx, "get", "events", "--field-selector=involvedObject.name="+s.profile.Name).
			Should(And(ContainSubstring("NewRevision"), ContainSubstring(tenancyv1.ReasonWaitingForApproval)))

		By("keeping a later edit from a cluster in its turn")
		s.standIn.Hold(fixtures.PoolOf("prod", "web"))
		s.approve(second)
		Eventually(s.live(prod)).Should(And(HaveField("Status.Revision", second), HaveField("Status.Rollout.State", tenancyv1.RolloutRolling)))
		third := s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			fixtures.BootTime("small", "400ms")(spec)
			spec.Versions = append(spec.Versions, tenancyv1.ProfileVersion{Version: "v1.35.1"})
		})
		Consistently(s.live(prod)).Should(HaveField("Status.Revision", second))
		s.standIn.Release(fixtures.PoolOf("prod", "web"))
		Eventually(s.live(dev)).Should(beReadyOn(third))
		Eventually(s.live(prod)).Should(And(beReadyOn(second), awaitsApproval(third)))

		By("keeping it from a new cluster, a tenant's edit, a turn by hand and a change of profile")
		late := s.running(s.inStage("prod", "late"))
		Expect(s.upgrade(prod, "v1.35.1")).To(beRefusedSaying("is not approved for stage prod"))
		Expect(s.client.Create(ctx, s.inStage("prod", "eager").Version("v1.35.1").Build())).To(beRefusedSaying("is not approved for stage prod"))
		Expect(s.patch(prod, "metadata: {annotations: {"+tenancyv1.TurnAnnotation+": now}}")).To(Succeed())
		other := create(ctx, fixtures.Profile().Build())
		mover := s.running(fixtures.Tenant(s.namespace, "mover", other.Name).Label(fixtures.StageLabel, "prod").Pool("web", 1))
		Expect(s.edit(mover, func(spec *tenancyv1.TenantClusterSpec) { spec.Profile = s.profile.Name })).To(Succeed())
		for _, tenant := range []*tenancyv1.TenantCluster{late, prod, mover} {
			Eventually(s.live(tenant)).Should(And(beReadyOn(second), awaitsApproval(third)))
		}

		By("taking a revert, and not going back to what is still approved with the next edit")
		Expect(s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			original := fixtures.Profile().Build().Spec
			spec.MachineTypes, spec.Versions = original.MachineTypes, original.Versions
		})).To(Equal(first))
		Eventually(s.live(prod)).Should(beReadyOn(first))
		fourth := s.revise(fixtures.BootTime("small", "500ms"))
		Eventually(s.live(dev)).Should(beReadyOn(fourth))
		Eventually(s.live(prod)).Should(awaitsApproval(fourth))
		Consistently(s.live(prod)).Should(beReadyOn(first))
	})

	It("keeps an approved revision, and the sources that it pins, though no cluster runs it", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(withApproval))
		source, addon := secretAddon(s.namespace, "approved")
		s.create(source)
		approved := s.revise(addon)
		s.approve(approved)
		edited, _ := secretAddon(s.namespace, "untested")
		Expect(s.client.Update(ctx, edited)).To(Succeed())
		Eventually(s.liveProfile).Should(HaveField("Status.Revision", Not(Equal(approved))))
		Consistently(fixtures.Live(ctx, admin, &tenancyv1.TenantProfileRevision{ObjectMeta: metav1.ObjectMeta{Name: approved}})).
			Should(HaveField("Annotations", Not(HaveKey(tenancyv1.UnusedSinceAnnotation))))

		s.create(s.inStage("prod", "prod").Build())
		Eventually(func() (delivered string, err error) {
			secrets := &corev1.SecretList{}
			err = admin.List(ctx, secrets, client.InNamespace(s.namespace), client.HasLabels{tenancyv1.AddonLabel})
			for _, secret := range secrets.Items {
				delivered += string(secret.Data["manifest"])
			}
			return delivered, err
		}).Should(And(ContainSubstring("approved"), Not(ContainSubstring("untested"))))
	})

	It("refuses an approval that would do nothing", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(withApproval))
		Expect(s.editProfile(func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.Stages[1].ApprovedRevision = "other-1a2b3c4d" })).To(beRefusedSaying("a revision of this profile"))
		Expect(s.editProfile(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Rollout.Stages[0].ApprovedRevision = s.profile.Name + "-1a2b3c4d"
		})).To(beRefusedSaying("set requireApproval"))
	})
})

var _ = Describe("A new cluster in a stage that a revision has not reached", Label("fleet", "approval"), func() {
	It("is built from what the stage runs, and takes the revision in its turn", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(fixtures.Stages(time.Hour, "dev", "prod")))
		dev, _ := s.running(s.inStage("dev", "dev")), s.running(s.inStage("prod", "prod"))
		tested, untested := s.presentRevision(), s.revise(fixtures.BootTime("small", "300ms"))
		Eventually(s.live(dev)).Should(beReadyOn(untested))
		Eventually(s.liveProfile).Should(HaveField("Status.Stages", HaveExactElements(HaveField("Revision", untested), HaveField("Revision", tested), HaveField("Revision", ""))))
		late := s.running(s.inStage("prod", "late"))
		Eventually(s.live(late)).Should(And(beReadyOn(tested), HaveField("Status.Rollout.State", tenancyv1.RolloutWaiting)))
		s.revise(fixtures.Stages(0, "dev", "prod"))
		Eventually(s.live(late)).Should(beReadyOn(untested))
	})
})

var _ = Describe("A cluster that waits for its window", Label("fleet"), func() {
	It("says what comes, when, and what it costs", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.Windows = fixtures.WindowIn(12 * time.Hour) }))
		shop := s.running(s.tenant("shop").Version("v1.35").Pool("web", 1))
		opens := time.Now().Add(12 * time.Hour)
		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Versions = append(spec.Versions, tenancyv1.ProfileVersion{Version: "v1.35.1"})
		})
		Eventually(s.live(shop)).Should(And(
			HaveField("Status.NextChange", And(HaveField("WaitsFor", tenancyv1.WaitsForWindow), HaveField("NotBefore.Time", BeTemporally("~", opens, 5*time.Minute)))),
			fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage("the upgrade to v1.35.1 comes in the cluster's window"), fixtures.WithMessage("replaces: 2"))))
		Expect(s.tenantry("list").Out).To(MatchRegexp(`Waiting +- +v1.35.1 from 20`))
	})
})

var _ = Describe("A freeze", Label("fleet"), Serial, func() {
	It("lets a turn end that is under way, starts no other across a restart, and ends by itself", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		first, second := s.running(s.tenant("a").Pool("web", 1)), s.running(s.tenant("b").Pool("web", 1))
		freezeFor := func(span time.Duration) {
			s.revise(func(spec *tenancyv1.TenantProfileSpec) {
				spec.Rollout.Freezes = []tenancyv1.Freeze{{From: metav1.NewTime(time.Now().Add(-time.Minute)), To: metav1.NewTime(time.Now().Add(span))}}
			})
		}
		s.standIn.Hold(fixtures.PoolOf("a", "web"))
		before, after := s.presentRevision(), s.revise(fixtures.BootTime("small", "300ms"))
		Eventually(s.live(first)).Should(HaveField("Status.Revision", after))
		freezeFor(time.Hour)
		s.standIn.Release(fixtures.PoolOf("a", "web"))
		Eventually(s.live(first)).Should(beReadyOn(after))

		Expect(management.Manager.Restart(ctx)).To(Succeed())
		Consistently(s.live(second), "3s").Should(And(beReadyOn(before), HaveField("Status.NextChange.WaitsFor", tenancyv1.WaitsForFreeze)))
		freezeFor(3 * time.Second)
		Eventually(s.live(second)).Should(beReadyOn(after))
	})
})
