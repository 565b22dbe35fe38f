package integration

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("an edit of a profile that replaces machines", Label("operations"), func() {
	type counts = tenancyv1.ClusterCounts
	newImage := fixtures.BootTime("large", "300ms")
	atOnce := func(n int32) func(*tenancyv1.TenantProfileSpec) {
		return func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.MaxConcurrentClusters = &n }
	}
	behind := func(reason, text string) OmegaMatcher {
		return fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithReason(reason), fixtures.WithMessage(text))
	}
	rolling := func(tenants ...*tenancyv1.TenantCluster) OmegaMatcher {
		return And(fixtures.GiveTurnsTo(tenants...),
			fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage(fmt.Sprint("rolling: ", len(tenants)))))
	}
	// fleet builds a cluster of each name with the pool web, and returns them with those pools as they are.
	fleet := func(s *scene, names ...string) (tenants []*tenancyv1.TenantCluster, pools []*clusterv1.MachineDeployment) {
		GinkgoHelper()
		for _, name := range names {
			tenant := s.running(s.tenant(name).Workers(tenancyv1.Pool{Name: "web", MachineType: "large", Replicas: new(int32(1))}))
			tenants, pools = append(tenants, tenant), append(pools, s.poolNow(tenant, "web"))
		}
		return tenants, pools
	}
	unrolled := func(pool *clusterv1.MachineDeployment) OmegaMatcher {
		return HaveField("Spec.Template", pool.Spec.Template)
	}
	// stuck has a pool's next rollout never end. Until then its cluster is Ready.
	stuck := func(s *scene, names ...string) {
		for _, name := range names {
			s.standIn.Hold(fixtures.PoolOf(name, "web"))
		}
	}

	It("stops at the first cluster, lets the others scale and be repaired, and is taken back even on hold", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenants, pools := fleet(s, "a", "b", "c")
		good := s.profile.Spec.DeepCopy()
		stuck(s, "a")
		s.revise(newImage)
		s.expectFleet(counts{Total: 3, Rolling: 1, Waiting: 2})
		Eventually(s.pool(tenants[0], "web")).ShouldNot(unrolled(pools[0]))
		Eventually(s.live(tenants[2])).Should(And(fixtures.BeReady(), behind(tenancyv1.ReasonWaitingForTurn, "in the cluster's turn")))
		Expect(s.liveProfile()).To(rolling(tenants[0]))
		Expect(management.Kubectl(ctx, "get", "tenantprofile", s.profile.Name)).To(
			MatchRegexp(`CLUSTERS +UP-TO-DATE +ROLLING +WAITING +PASSED-OVER.*\n\S+ +20 +3 +0 +1 +2 +0 `))

		Expect(s.edit(tenants[1], func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Replicas = new(int32(2)) })).To(Succeed())
		Eventually(s.pool(tenants[1], "web")).Should(fixtures.HaveReplicas(2))
		Expect(admin.Delete(ctx, pools[2])).To(Succeed())
		Eventually(s.pool(tenants[2], "web")).Should(unrolled(pools[2]))

		s.revise(func(spec *tenancyv1.TenantProfileSpec) { *spec = *good; atOnce(0)(spec) })
		Eventually(s.pool(tenants[0], "web")).Should(unrolled(pools[0]))
		s.standIn.Release(fixtures.PoolOf("a", "web"))
		s.expectFleet(counts{Total: 3, UpToDate: 3})
		Expect(s.pool(tenants[1], "web")()).To(And(unrolled(pools[1]), HaveField("Generation", pools[1].Generation+1)))
		Expect(s.pool(tenants[2], "web")()).To(HaveField("Generation", int64(1)))
		Expect(s.cluster(tenants[0])()).To(HaveField("Annotations", Not(HaveKey(tenancyv1.TurnAnnotation))))
	})

	It("is held at 0, and then goes in order, as many at a time as the profile says", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(atOnce(0)))
		tenants, pools := fleet(s, "c", "b", "a")
		stuck(s, "a", "b")
		revision := s.revise(newImage)
		s.expectFleet(counts{Total: 3, Waiting: 3})
		Expect(s.liveProfile()).To(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonRolloutOnHold)))
		Expect(s.live(tenants[2])()).To(behind(tenancyv1.ReasonRolloutOnHold, "maxConcurrentClusters is 0"))

		Expect(s.revise(atOnce(2))).To(Equal(revision))
		Eventually(s.liveProfile).Should(rolling(tenants[1], tenants[2]))
		Eventually(s.live(tenants[0])).Should(behind(tenancyv1.ReasonWaitingForTurn, "in the cluster's turn"))
		Expect(s.pool(tenants[0], "web")()).To(unrolled(pools[0]))
		s.standIn.Release(fixtures.PoolOf("b", "web"))
		s.expectFleet(counts{Total: 3, UpToDate: 2, Rolling: 1})
		s.standIn.Release(fixtures.PoolOf("a", "web"))
		Eventually(s.liveProfile).Should(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionTrue))
		for i, tenant := range tenants {
			Expect(s.pool(tenant, "web")()).To(And(Not(unrolled(pools[i])), HaveField("Generation", pools[i].Generation+1)))
		}
	})

	It("passes over clusters that cannot roll, counts them, and comes back to them", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenants, pools := fleet(s, "broken", "paused", "sound")
		held := s.running(s.tenant("held").Workers(tenancyv1.Pool{Name: "web", MachineType: "large", Version: "v1.34.0"}))
		s.standIn.Fail(fixtures.PoolOf("broken", "web"))
		Eventually(s.live(tenants[0])).ShouldNot(fixtures.BeReady())
		Expect(fixtures.SetPaused(ctx, admin, tenants[1], true)).To(Succeed())

		s.revise(newImage)
		s.expectFleet(counts{Total: 4, UpToDate: 1, PassedOver: 3})
		Expect(s.liveProfile()).To(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage("explains: 3")))
		Expect(fixtures.RolloutStatus(ctx, management.Kubeconfig, s.profile.Name)()).To(MatchRegexp(`/broken .*PassedOver.*\n.*/held .*PassedOver.*\n.*/paused .*PassedOver`))
		Expect(s.live(tenants[0])()).To(behind(tenancyv1.ReasonPassedOver, "not Ready"))
		Expect(s.live(tenants[1])()).To(behind(tenancyv1.ReasonPassedOver, "is paused"))
		Expect(s.live(held)()).To(behind(tenancyv1.ReasonPassedOver, "pool web is pinned"))
		Expect(s.pool(tenants[0], "web")()).To(unrolled(pools[0]))

		By("rolling the broken one when someone asks for that")
		Expect(management.Kubectl(ctx, "annotate", "cluster", "broken", "-n", s.namespace, tenancyv1.TurnAnnotation+"=now")).Error().NotTo(HaveOccurred())
		Eventually(s.pool(tenants[0], "web")).ShouldNot(unrolled(pools[0]))
		s.standIn.Release(fixtures.PoolOf("broken", "web"))
		Expect(fixtures.SetPaused(ctx, admin, tenants[1], false)).To(Succeed())
		Expect(s.edit(held, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Version = "" })).To(Succeed())
		s.expectFleet(counts{Total: 4, UpToDate: 4})
	})

	It("takes the same turns when it is an edit of a namespace's params", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(fixtures.BootTime("large", "$(params.boot)")).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Params = []tenancyv1.Param{{Name: "boot", Type: tenancyv1.ParamTypeString, SetBy: tenancyv1.SetByPlatform, Default: fixtures.Value("1s")}}
		}))
		tenants, pools := fleet(s, "a", "b")
		stuck(s, "a")
		s.create(&tenancyv1.NamespacedTenantProfile{
			ObjectMeta: s.named(s.profile.Name), Spec: tenancyv1.NamespacedTenantProfileSpec{Params: tenancyv1.Params{"boot": *fixtures.Value("2s")}},
		})
		Eventually(s.live(tenants[1])).Should(behind(tenancyv1.ReasonWaitingForTurn, "in the cluster's turn"))
		Eventually(s.pool(tenants[0], "web")).ShouldNot(unrolled(pools[0]))
		Expect(s.pool(tenants[1], "web")()).To(unrolled(pools[1]))
		s.standIn.Release(fixtures.PoolOf("a", "web"))
		s.expectFleet(counts{Total: 2, UpToDate: 2})
		Expect(s.pool(tenants[1], "web")()).NotTo(unrolled(pools[1]))
	})

	It("stops at the first cluster when the API server refuses what it builds", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenants, pools := fleet(s, "a", "b")
		good := s.profile.Spec.DeepCopy()
		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			spec.MachineTypes[1].Template.Spec.Raw = []byte(`{"template":{"spec":{"imgae":"a"}}}`)
		})
		Eventually(s.live(tenants[0])).Should(fixtures.BeStalled(tenancyv1.ReasonApplyRefused, fixtures.WithMessage("imgae")))
		s.expectFleet(counts{Total: 2, Rolling: 1, Waiting: 1})
		s.revise(func(spec *tenancyv1.TenantProfileSpec) { *spec = *good })
		s.expectFleet(counts{Total: 2, UpToDate: 2})
		for i, tenant := range tenants {
			Expect(s.pool(tenant, "web")()).To(HaveField("Generation", pools[i].Generation))
		}
	})

	It("is taken at once, with a warning, by a tenant's edit that needs it", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(atOnce(0)))
		tenants, _ := fleet(s, "a")
		revision := s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			newImage(spec)
			spec.Versions = append(spec.Versions, tenancyv1.ProfileVersion{Version: "v1.35.1"})
		})
		s.expectFleet(counts{Total: 1, Waiting: 1})
		Expect(s.upgrade(tenants[0], "v1.35.1")).To(Succeed())
		Expect(s.warnings.Take()).To(ContainElement(ContainSubstring("takes it at once")))
		Eventually(s.live(tenants[0])).Should(And(fixtures.BeReady(), HaveField("Status.Revision", revision)))
	})

	It("keeps the revision that a cluster is on, stalls without it, and drops it a day after its last use", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(atOnce(0)))
		tenants, pools := fleet(s, "a")
		old := &tenancyv1.TenantProfileRevision{ObjectMeta: metav1.ObjectMeta{Name: s.revise(atOnce(0))}}
		unusedFor := func(age time.Duration) {
			GinkgoHelper()
			Expect(fixtures.Edit(ctx, admin, old, func(r *tenancyv1.TenantProfileRevision) {
				metav1.SetMetaDataAnnotation(&r.ObjectMeta, tenancyv1.UnusedSinceAnnotation, time.Now().Add(-age).UTC().Format(time.RFC3339))
			})).To(Succeed())
		}
		s.revise(newImage)
		unusedFor(25 * time.Hour)
		Eventually(fixtures.Live(ctx, admin, old)).Should(HaveField("Annotations", Not(HaveKey(tenancyv1.UnusedSinceAnnotation))))
		Expect(fixtures.Edit(ctx, admin, old, func(r *tenancyv1.TenantProfileRevision) { newImage(&r.Spec) })).To(MatchError(ContainSubstring("immutable")))

		Expect(admin.Delete(ctx, old)).To(Succeed())
		Eventually(s.live(tenants[0])).Should(fixtures.BeStalled(tenancyv1.ReasonRevisionNotFound, fixtures.WithMessage(old.Name)))
		s.revise(atOnce(1))
		s.expectFleet(counts{Total: 1, PassedOver: 1})
		Expect(s.pool(tenants[0], "web")()).To(unrolled(pools[0]))
		old.ObjectMeta = metav1.ObjectMeta{Name: old.Name, Labels: old.Labels}
		s.create(old)
		s.expectFleet(counts{Total: 1, UpToDate: 1})

		Eventually(fixtures.Live(ctx, admin, old)).Should(HaveField("Annotations", HaveKey(tenancyv1.UnusedSinceAnnotation)))
		unusedFor(23 * time.Hour)
		Consistently(fixtures.Live(ctx, admin, old), "1s").Should(HaveField("DeletionTimestamp", BeNil()))
		unusedFor(25 * time.Hour)
		s.expectGone(old)
	})
})
