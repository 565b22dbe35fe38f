package integration

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("A turn past its deadline", Label("combined", "fleet"), func() {
	type counts = tenancyv1.ClusterCounts
	var s *scene
	var first, second *tenancyv1.TenantCluster
	var goodRevision string
	BeforeEach(func() {
		ctx, cancel := context.WithCancel(context.Background())
		DeferCleanup(cancel)
		s = newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Rollout.ProgressDeadline = &metav1.Duration{Duration: 5 * time.Second}
		}))
		first = s.running(s.tenant("a").Pool("web", 1))
		second = s.running(s.tenant("b").Pool("web", 1))
		goodRevision = current(s.live(first)).Status.Revision
		s.standIn.Hold(fixtures.PoolOf("a", "web"))
	})

	It("goes to the next cluster if its own is paused", func(ctx context.Context) {
		revision := s.revise(fixtures.BootTime("small", "300ms"))
		Eventually(s.live(first)).Should(HaveField("Status.Revision", revision))
		Expect(fixtures.SetPaused(ctx, admin, first, true)).To(Succeed())

		s.expectFleet(counts{Total: 2, UpToDate: 1, PassedOver: 1})
		Expect(s.live(second)()).To(HaveField("Status.Revision", revision))

		By("and the cluster finishes by itself")
		s.standIn.Release(fixtures.PoolOf("a", "web"))
		Expect(fixtures.SetPaused(ctx, admin, first, false)).To(Succeed())
		s.expectFleet(counts{Total: 2, UpToDate: 2})
	})

	It("stays with a cluster that went to sleep on a machine that never came up, and the revert reaches it", func(ctx context.Context) {
		good := s.profile.Spec.DeepCopy()
		template := s.poolNow(first, "web").Spec.Template.Spec.InfrastructureRef
		s.revise(fixtures.BootTime("small", "1h"))
		Eventually(s.pool(first, "web")).Should(HaveField("Spec.Template.Spec.InfrastructureRef", Not(Equal(template))))
		s.standIn.Fail(fixtures.PoolOf("a", "web"))
		Eventually(s.live(first)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithMessage("is not ready")))
		s.failWorkers("a", clusterv1.MachineHealthCheckSucceededCondition)
		Eventually(s.cluster(first)).Should(HaveField("Annotations", HaveKeyWithValue(tenancyv1.TurnChecksAnnotation, ContainSubstring(`"failed":true`))))
		Expect(fixtures.SetAsleep(ctx, admin, first, true)).To(Succeed())
		Eventually(s.pool(first, "web")).Should(fixtures.HaveReplicas(0))
		Eventually(s.pool(first, "web")).Should(HaveField("Status.Replicas", HaveValue(BeZero())))
		s.standIn.Release(fixtures.PoolOf("a", "web"))

		Eventually(s.liveProfile).Should(fixtures.BeStalled(tenancyv1.ReasonProgressDeadlineExceeded))
		Consistently(s.live(second)).Should(HaveField("Status.Revision", goodRevision))

		s.revise(func(spec *tenancyv1.TenantProfileSpec) { *spec = *good })
		Eventually(s.live(first)).Should(HaveField("Status.Revision", goodRevision))
	})
})

var _ = Describe("Versions and time", Label("combined"), func() {
	expired := metav1.NewTime(time.Now().Add(-time.Hour))
	offer := func(versions ...tenancyv1.ProfileVersion) func(*tenancyv1.TenantProfileSpec) {
		return func(spec *tenancyv1.TenantProfileSpec) { spec.Versions = versions }
	}

	It("pass over a cluster whose version expires with no next minor, and go on scaling it", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").Version("v1.34.0").Pool("web", 1))
		s.revise(offer(tenancyv1.ProfileVersion{Version: "v1.34.0", Expires: expired}, tenancyv1.ProfileVersion{Version: "v1.36.0"}))
		Expect(s.warnings.Take()).To(ContainElement(ContainSubstring("cannot be upgraded when their version expires")))
		s.expectFleet(tenancyv1.ClusterCounts{Total: 1, PassedOver: 1})
		Expect(s.live(shop)()).To(fixtures.HaveCondition(tenancyv1.VersionSupportedCondition, metav1.ConditionFalse, fixtures.WithMessage("cannot be upgraded")))

		Expect(s.patch(shop, `spec: {workers: [{name: web, replicas: 2}]}`)).To(Succeed())
		Eventually(s.pool(shop, "web")).Should(fixtures.HaveReplicas(2))
	})

	It("leave a follower on its minor when a patch that it never ran expires", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").Version("v1.35"))
		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Versions = append(spec.Versions, tenancyv1.ProfileVersion{Version: "v1.35.1", Expires: expired})
		})
		s.expectFleet(tenancyv1.ClusterCounts{Total: 1, UpToDate: 1})
		Expect(s.controlPlane(shop)()).To(HaveField("Spec.Version", "v1.35.0"))
		Expect(s.controlPlane(s.running(s.tenant("new").Version("v1.35")))()).To(HaveField("Spec.Version", "v1.35.0"))
	})

	It("promise no upgrade to a cluster that sleeps through every window", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").With(func(spec *tenancyv1.TenantClusterSpec) { spec.Hibernation.Windows = fixtures.WindowIn(12 * time.Hour) }))
		s.warnings.Take()
		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Rollout.Windows = shop.Spec.Hibernation.Windows
			spec.Versions[1].Expires = expired
		})
		Expect(s.warnings.Take()).To(ContainElement(ContainSubstring("hibernated")))
		Eventually(s.live(shop)).Should(fixtures.HaveCondition(tenancyv1.VersionSupportedCondition, metav1.ConditionFalse,
			fixtures.WithMessage("hibernated in every maintenance window")))
	})

	It("keep the minor that an upgrade is passing through, and wait there for a pool that does not come up", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").Version("v1.34.0").Pool("web", 2))
		Expect(s.patch(shop, `spec: {workers: [{name: web, replicas: 2, rollout: {maxSurge: 0, maxUnavailable: 2}}]}`)).To(Succeed())
		s.standIn.Hold(fixtures.PoolOf("shop", "web"))
		Expect(s.upgrade(shop, "v1.36.0")).To(Succeed())
		Eventually(s.pool(shop, "web")).Should(HaveField("Spec.Template.Spec.Version", "v1.35.0"))
		Expect(s.patch(s.profile, `spec: {versions: [{version: v1.34.0}, {version: v1.36.0}]}`)).To(beRefusedSaying("passing through v1.35.0"))

		s.standIn.Fail(fixtures.PoolOf("shop", "web"))
		Eventually(s.pool(shop, "web")).Should(HaveField("Status.ReadyReplicas", HaveValue(BeZero())))
		Consistently(s.controlPlane(shop)).Should(HaveField("Spec.Version", "v1.35.0"))
	})

	It("wait at that minor for a pool that was created on the way, until its machines have Nodes", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		// The cluster has no other pool, whose old machines would hold the upgrade too.
		shop := s.running(s.tenant("shop").Version("v1.34.0"))
		s.standIn.Hold(fixtures.ControlPlaneOf("shop"))
		s.standIn.Fail(fixtures.PoolOf("shop", "late"))
		Expect(s.upgrade(shop, "v1.36.0")).To(Succeed())
		Eventually(s.controlPlane(shop)).Should(HaveField("Spec.Version", "v1.35.0"))
		Expect(s.patch(shop, `spec: {workers: [{name: late, replicas: 2}]}`)).To(Succeed())
		Eventually(s.live(shop)).Should(HaveField("Status.Nodes.Current", BeEquivalentTo(3)))

		s.standIn.Release(fixtures.ControlPlaneOf("shop"))
		Eventually(s.live(shop)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForWorkers)))
		Consistently(s.controlPlane(shop)).Should(HaveField("Spec.Version", "v1.35.0"))
		Expect(s.cluster(shop)()).To(HaveField("Annotations", HaveKeyWithValue(tenancyv1.WaypointAnnotation, `"v1.35.0"`)))

		By("keeping that minor on offer meanwhile")
		withoutIt := offer(tenancyv1.ProfileVersion{Version: "v1.34.0"}, tenancyv1.ProfileVersion{Version: "v1.36.0"})
		other := create(ctx, fixtures.Profile().With(withoutIt).Build())
		Eventually(s.patch).WithArguments(shop, `spec: {profile: `+other.Name+`}`).Should(beRefusedSaying("spec.profile", "goes through v1.35.0"))
		Expect(s.editProfile(withoutIt)).To(beRefusedSaying("passing through v1.35.0"))

		s.standIn.Release(fixtures.PoolOf("shop", "late"))
		Eventually(s.live(shop)).Should(And(fixtures.BeReady(), HaveField("Status.Version", "v1.36.0"), HaveField("Status.Workers", ConsistOf(HaveField("Version", "v1.36.0")))))
		Eventually(s.cluster(shop)).Should(HaveField("Annotations", Not(HaveKey(tenancyv1.WaypointAnnotation))))
	})

	It("count a cluster that has left a withdrawn version in the warning of a namespace's params", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(fixtures.BootTime("large", "$(params.boot)")).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Params = []tenancyv1.Param{{Name: "boot", Type: tenancyv1.ParamTypeString, SetBy: tenancyv1.SetByPlatform, Default: fixtures.Value("1s")}}
		}))
		shop := s.running(s.tenant("shop").Version("v1.34.0").Workers(tenancyv1.Pool{Name: "web", MachineType: "large", Replicas: new(int32(2))}))
		s.revise(func(spec *tenancyv1.TenantProfileSpec) { spec.Versions[0].Expires = expired })
		Eventually(s.live(shop)).Should(And(fixtures.BeReady(), HaveField("Status.Version", "v1.35.0")))
		// The TenantCluster still names v1.34.0.
		revision := s.revise(offer(tenancyv1.ProfileVersion{Version: "v1.35.0"}))
		Eventually(s.live(shop)).Should(And(fixtures.BeReady(), HaveField("Status.Revision", revision)))

		s.warnings.Take()
		s.create(&tenancyv1.NamespacedTenantProfile{
			ObjectMeta: s.named(s.profile.Name), Spec: tenancyv1.NamespacedTenantProfileSpec{Params: tenancyv1.Params{"boot": *fixtures.Value("2s")}},
		})
		Expect(s.warnings.Take()).To(ContainElement(ContainSubstring("this replaces 2 machines of 1 cluster")))
	})

	It("start the rollout.after of a pool on an older minor, if its bootstrap template skips the preflight check", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Bootstrap.Template.Metadata.Annotations = map[string]tenancyv1.MetadataValue{
				clusterv1.MachineSetSkipPreflightChecksAnnotation: tenancyv1.MetadataValue(clusterv1.MachineSetPreflightCheckKubeadmVersionSkew),
			}
		}))
		shop := s.running(s.tenant("shop").Workers(tenancyv1.Pool{Name: "old", Version: "v1.34.0"}))
		now := metav1.Now().Rfc3339Copy()
		Expect(s.edit(shop, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Rollout.After = now })).To(Succeed())
		Eventually(s.pool(shop, "old")).Should(HaveField("Spec.Rollout.After.Time", BeTemporally("==", now.Time)))
	})

	It("give the number and the time of a rollout that lies ahead", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").Pool("web", 2))
		at := time.Now().Add(24 * time.Hour).UTC().Format(time.RFC3339)
		s.warnings.Take()
		Expect(s.patch(shop, `spec: {workers: [{name: web, replicas: 2, rollout: {after: "`+at+`"}}]}`)).To(Succeed())
		Expect(s.warnings.Take()).To(ConsistOf(ContainSubstring("this replaces 2 machines of pool web at " + at)))
	})
})
