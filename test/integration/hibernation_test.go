package integration

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	clocktesting "k8s.io/utils/clock/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/controllers"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/store"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

// reconcilerWith is the TenantCluster controller in this process, with a clock of the spec's own. It reconciles only when it is called.
func reconcilerWith(ctx context.Context, clock *clocktesting.FakePassiveClock) *controllers.TenantCluster {
	GinkgoHelper()
	newManager := func() ctrl.Manager {
		return current(func() (ctrl.Manager, error) {
			return ctrl.NewManager(management.Config, ctrl.Options{
				Scheme: localcluster.Scheme, Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
			})
		})
	}
	mgr, neverStarted := newManager(), newManager()
	Expect(observe.Index(ctx, mgr.GetCache())).To(Succeed())
	objects := store.New(ctx, dynamic.NewForConfigOrDie(management.Config), admin, mgr.GetCache())
	clients := controllers.Clients{Client: admin, Cache: objects, Clock: clock}
	r := &controllers.TenantCluster{Clients: clients, Sources: observe.NewSources(ctx, nil), Kubeconfigs: observe.NewSources(ctx, nil), Inspector: &controllers.Inspector{Clients: clients}}
	Expect(r.Inspector.Setup(mgr)).To(Succeed())
	Expect(r.Setup(neverStarted, 1)).To(Succeed())
	// A cache that cannot start never syncs, and that is checked.
	go func() { _ = mgr.Start(ctx) }()
	Expect(mgr.GetCache().WaitForCacheSync(ctx)).To(BeTrue())
	return r
}

var _ = Describe("Hibernation", Label("hibernation"), func() {
	type sizes = map[string]int32
	var s *scene
	var tenant *tenancyv1.TenantCluster
	var pools func() (sizes, error)
	awake := sizes{"auto": 3, "fixed/a": 2, "fixed/b": 1, "free": 2}
	// begin makes a cluster of 9 nodes.
	begin := func(ctx context.Context) {
		GinkgoHelper()
		s = newScene(ctx, fixtures.Profile())
		tenant = s.running(s.tenant("shop").AutoscaledPool("auto", 1, 5).FreePool("free").
			Workers(tenancyv1.Pool{Name: "fixed", Replicas: new(int32(3)), FailureDomains: []string{"a", "b"}}))
		pools = fixtures.PoolSizes(ctx, admin, tenant)
		Expect(fixtures.Scale(ctx, admin, s.poolNow(tenant, "auto"), 3)).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, s.poolNow(tenant, "free"), 2)).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", int64(9))))
	}

	It("says what it removes, refuses growth, is quiet, and wakes as far as the limit lets it", func(ctx context.Context) {
		begin(ctx)
		free := s.poolNow(tenant, "free")
		s.warnings.Take()
		s.standIn.Hold(fixtures.PoolOf("shop", "free"))
		Expect(fixtures.SetAsleep(ctx, s.client, tenant, true)).To(Succeed())
		Expect(s.warnings.Take()).To(ConsistOf(ContainSubstring("removes 3 machines of pool auto"), ContainSubstring("removes 3 machines of pool fixed"), ContainSubstring("removes 2 machines of pool free")))
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonHibernating), fixtures.WithMessage("pool free")))
		s.standIn.Release(fixtures.PoolOf("shop", "free"))
		Eventually(s.live(tenant)).Should(And(fixtures.BeHibernated(), HaveField("Status.Nodes.Desired", int64(1)), HaveField("Status.Nodes.Current", int64(1)),
			HaveField("Status.Workers", ContainElement(And(HaveField("Name", "fixed"), HaveField("Hibernated", int64(3)))))))
		Expect(pools()).To(And(HaveLen(4), HaveEach(BeZero())))
		Expect(s.tenantry("describe", "shop").Out).To(MatchRegexp(`Asleep: +yes`))
		Expect(s.tenantry("list").Out).To(ContainSubstring("yes: Hibernated"))

		requests, err := management.Requests()
		Expect(err).NotTo(HaveOccurred())
		Consistently(requests.ManagerWrites).WithArguments(s.namespace).Should(BeEmpty())
		Expect(fixtures.Scale(ctx, admin, s.poolNow(tenant, "free"), 1)).To(beRefusedSaying("TenantCluster shop is hibernated"))

		limit := create(ctx, fixtures.NamespacedLimit(s.namespace, s.profile.Name, 8))
		Eventually(s.live(tenant)).Should(HaveField("Status.Nodes.Limit", HaveValue(BeEquivalentTo(8))))
		Expect(fixtures.SetAsleep(ctx, s.client, tenant, false)).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.BeStalled(tenancyv1.ReasonLimitReached, fixtures.WithMessage(free.Name+" has 1 of 2")))
		Expect(admin.Delete(ctx, limit)).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeAwake(), HaveField("Status.Hibernation", BeNil()), HaveField("Status.Workers", HaveEach(HaveField("Hibernated", BeZero())))))
		Expect(pools()).To(Equal(awake))
		Expect(fixtures.CountsSince(ctx, admin, free)).To(HaveExactElements(int64(2), int64(0), int64(1), int64(2)))
		Expect(s.poolNow(tenant, "free")).NotTo(Satisfy(fixtures.DeclaresReplicas))
	})

	It("frees its quota, and wakes into a full one with what fits, and the rest when a neighbour shrinks", func(ctx context.Context) {
		t := newTeam(ctx, "cpu=12")
		Expect(t.scaleBlog(3)).To(Succeed())
		Expect(fixtures.SetAsleep(ctx, admin, t.blog, true)).To(Succeed())
		Eventually(t.liveQuota).Should(use("cpu: 6/12"))
		resize := func(replicas int32) {
			GinkgoHelper()
			Expect(t.editShop(func(pool *tenancyv1.Pool) { pool.Replicas = &replicas })).To(Succeed())
		}
		resize(3)
		Eventually(t.liveQuota).Should(use("cpu: 10/12"))

		Expect(fixtures.SetAsleep(ctx, admin, t.blog, false)).To(Succeed())
		Eventually(t.live(t.blog)).Should(And(HaveField("Status.Workers", ConsistOf(And(HaveField("Ready", int64(1)), HaveField("Hibernated", int64(2))))),
			fixtures.BeStalled(tenancyv1.ReasonQuotaReached, fixtures.WithMessage("allows 12 cpu"), fixtures.WithMessage("has 1 of 3"))))
		resize(1)
		Eventually(t.live(t.blog)).Should(fixtures.BeAwake())
		Expect(t.poolNow(t.blog, "web")).To(And(fixtures.HaveReplicas(3), Not(Satisfy(fixtures.DeclaresReplicas))))
	})

	It("is refused for machines that a quota cannot count, and so would not let back", func(ctx context.Context) {
		t := newTeam(ctx)
		Expect(t.editShop(func(pool *tenancyv1.Pool) { pool.MachineType = "bare" })).To(Succeed())
		Eventually(t.live(t.shop)).Should(fixtures.BeReady())
		t.quota = create(ctx, fixtures.Quota(t.namespace, "cpu=12"))
		Eventually(t.liveQuota).Should(HaveField("Status.ObservedGeneration", t.quota.Generation))
		Expect(fixtures.SetAsleep(ctx, admin, t.shop, true)).To(MatchError(ContainSubstring("could not get its machines back after hibernation, since its machine type bare gives no capacity")))
	})

	It("stops the autoscaler first, and starts it again on waking", func(ctx context.Context) {
		s = newScene(ctx, fixtures.Profile().With(deployAutoscaler))
		tenant = s.autoscaled()
		pools = fixtures.PoolSizes(ctx, admin, tenant)
		Expect(fixtures.Scale(ctx, admin, s.poolNow(tenant, "batch"), 3)).To(Succeed())
		Eventually(s.live(tenant)).Should(And(haveAutoscaler(tenancyv1.ReasonAutoscalerRunning), HaveField("Status.Nodes.Ready", int64(4))))
		planned := tenant.DeepCopy()
		planned.ObjectMeta, planned.Spec.Hibernation.Enabled = s.named("shop"), true
		report, _ := runPlan(ctx, planned)
		Expect(report.Clusters[0].Changes).To(ContainElement(And(HaveField("Kind", "MachineDeployment"), HaveField("Fields", ContainElement(HaveField("Path", "spec.replicas"))))))

		s.standIn.Hold(fixtures.AutoscalerOf("shop"))
		Expect(fixtures.SetAsleep(ctx, admin, tenant, true)).To(Succeed())
		Eventually(s.live(tenant)).Should(And(haveAutoscaler(tenancyv1.ReasonAutoscalerStopping),
			fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonHibernating), fixtures.WithMessage("autoscaler to stop"))))
		Expect(s.autoscaler()).To(fixtures.HaveReplicas(0))
		Expect(pools()).To(Equal(sizes{"batch": 3}))
		By("keeping the autoscaler's last scale-down")
		Expect(fixtures.Scale(ctx, admin, s.poolNow(tenant, "batch"), 2)).To(Succeed())
		s.standIn.Release(fixtures.AutoscalerOf("shop"))
		Eventually(s.live(tenant)).Should(And(fixtures.BeHibernated(), haveAutoscaler(tenancyv1.ReasonAutoscalerStopped, fixtures.WithMessage("hibernated"))))

		Expect(fixtures.SetAsleep(ctx, admin, tenant, false)).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeAwake(), haveAutoscaler(tenancyv1.ReasonAutoscalerRunning)))
		Expect(pools()).To(Equal(sizes{"batch": 2}))
		Expect(s.events("DriftRepaired")()).To(BeEmpty())
	})

	It("keeps a cluster on its revision while it sleeps, and gives it a turn once it is awake", func(ctx context.Context) {
		s = newScene(ctx, fixtures.Profile())
		tenant = s.running(s.tenant("shop").ControlPlane(1).Workers(tenancyv1.Pool{Name: "web", MachineType: "large"}))
		Expect(fixtures.SetAsleep(ctx, admin, tenant, true)).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.BeHibernated())
		revision := s.revise(fixtures.BootTime("large", "1s"))
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse,
			fixtures.WithReason(tenancyv1.ReasonPassedOver), fixtures.WithMessage("hibernated")))
		Expect(fixtures.SetAsleep(ctx, admin, tenant, false)).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeAwake(), HaveField("Status.Revision", revision)))
	})

	It("stalls on a pool that came with a restore and could not come back", func(ctx context.Context) {
		s = newScene(ctx, fixtures.Profile())
		tenant = s.running(s.tenant("shop").Pool("web", 1).Workers(tenancyv1.Pool{Name: "old", Version: "v1.34.0"}))
		Expect(fixtures.SetAsleep(ctx, admin, tenant, true)).To(MatchError(ContainSubstring("pool old could not get its machines back")))
		backup, err := fixtures.Backup(ctx, admin, s.namespace)
		Expect(err).NotTo(HaveOccurred())
		restored := &scene{ctx: ctx, namespace: fixtures.UniqueName("restored"), profile: s.profile}
		for _, object := range backup {
			if object.SetNamespace(restored.namespace); object.GetKind() == "TenantCluster" {
				object.Object["spec"].(map[string]any)["hibernation"] = map[string]any{"enabled": true}
			}
		}
		Expect(fixtures.Restore(ctx, admin, restored.namespace, backup, GinkgoRandomSeed())).To(Succeed())
		restored.enter(management)
		tenant = restored.tenant("shop").Build()
		Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed())
		Eventually(restored.live(tenant)).Should(fixtures.BeStalled(tenancyv1.ReasonHibernationRefused, fixtures.WithMessage("pool old keeps its machines")))
		Expect(fixtures.PoolSizes(ctx, admin, tenant)()).To(Equal(sizes{"old": 1, "web": 0}))
	})

	It("follows its windows with one requeue each, and never writes the spec", Serial, func(ctx context.Context) {
		begin(ctx)
		// The webhooks keep the real time, at which the window is closed.
		opens := time.Now().Add(12 * time.Hour).Truncate(time.Minute)
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) {
			spec.Hibernation.Windows = fixtures.WindowIn(time.Until(opens) + 30*time.Second)
		})).To(Succeed())
		Expect(management.Manager.Stop()).To(Succeed())
		management.Manager.Args = append(management.Manager.Args, "--namespace=default")
		Expect(management.Manager.Start(ctx)).To(Succeed())
		clock := clocktesting.NewFakePassiveClock(opens)
		r, generation := reconcilerWith(ctx, clock), tenant.Generation

		at := func(now, until time.Time, state, want OmegaMatcher) {
			GinkgoHelper()
			clock.SetTime(now)
			Eventually(func(g Gomega) {
				g.Expect(r.Reconcile(ctx, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(tenant)})).To(Equal(ctrl.Result{RequeueAfter: until.Sub(now)}))
				g.Expect(s.live(tenant)()).To(And(state, HaveField("Status.Hibernation.Until.Time", BeTemporally("==", until)), HaveField("Generation", generation)))
				g.Expect(pools()).To(want)
			}).Should(Succeed())
		}
		for range 2 {
			closes := opens.Add(2 * time.Hour)
			at(opens.Add(-time.Second), opens, fixtures.BeAwake(), Equal(awake))
			at(opens, closes, fixtures.BeHibernated(fixtures.WithMessage("until "+closes.UTC().Format(time.RFC3339))), HaveEach(BeZero()))
			at(closes.Add(-time.Second), closes, fixtures.BeHibernated(), HaveEach(BeZero()))
			opens = opens.Add(24 * time.Hour)
			at(closes, opens, fixtures.BeAwake(), Equal(awake))
		}
	})
})
