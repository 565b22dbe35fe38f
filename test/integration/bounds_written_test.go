package integration

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("Limits and quotas follow what is written", Label("combined"), func() {
	It("for a pool that keeps its old machine type while the control plane is upgraded", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		s.create(fixtures.Quota(s.namespace, "cpu=10"))
		shop := s.running(s.tenant("shop").Workers(tenancyv1.Pool{Name: "web", MachineType: "large", Replicas: new(int32(0))}))
		s.standIn.Hold(fixtures.ControlPlaneOf("shop"))

		Expect(s.patch(shop, `spec: {version: v1.36.0, workers: [{name: web, machineType: small, replicas: 3}]}`)).To(Succeed())
		Eventually(s.controlPlane(shop)).Should(HaveField("Spec.Version", "v1.36.0"))
		Consistently(s.pool(shop, "web")).Should(HaveField("Spec.Replicas", HaveValue(BeNumerically("<=", 1))), "10 CPUs hold the control plane and one large machine")

		s.standIn.Release(fixtures.ControlPlaneOf("shop"))
		Eventually(s.pool(shop, "web")).Should(fixtures.HaveReplicas(3))
	})

	It("for a paused cluster that names a roomier profile", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().Limit(2))
		shop := s.running(s.tenant("shop").FreePool("web"))
		built := current(s.live(shop)).Status.Revision
		roomy := create(ctx, fixtures.Profile().Limit(10).Build())
		Expect(fixtures.SetPaused(ctx, admin, shop, true)).To(Succeed())
		Eventually(s.patch).WithArguments(shop, `spec: {profile: `+roomy.Name+`}`).Should(Succeed())

		Eventually(s.live(shop)).Should(HaveField("Status.ObservedGeneration", shop.Generation))
		Expect(s.live(shop)()).To(HaveField("Status.Revision", built))
		Expect(fixtures.Scale(ctx, admin, s.poolNow(shop, "web"), 4)).To(beRefusedSaying("allows 2"))

		Expect(fixtures.SetPaused(ctx, admin, shop, false)).To(Succeed())
		Eventually(s.live(shop)).Should(HaveField("Status.Revision", HavePrefix(roomy.Name)))
		Eventually(fixtures.Scale).WithArguments(ctx, admin, s.poolNow(shop, "web"), int32(4)).Should(Succeed())
	})

	It("for a machine whose drain never ends", func(ctx context.Context) {
		const drain = "example.com/drain"
		s := newScene(ctx, fixtures.Profile().Limit(2))
		shop := s.running(s.tenant("shop").FreePool("web"))
		pool := s.poolNow(shop, "web")
		machines := &clusterv1.MachineList{}
		Expect(admin.List(ctx, machines, client.InNamespace(s.namespace), client.HasLabels{clusterv1.MachineDeploymentNameLabel})).To(Succeed())
		Expect(machines.Items).To(HaveLen(1))
		worker := &machines.Items[0]
		Expect(fixtures.Edit(ctx, admin, worker, func(m *clusterv1.Machine) { controllerutil.AddFinalizer(m, drain) })).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, pool, 0)).To(Succeed())
		Eventually(s.live(shop)).Should(And(HaveField("Status.Nodes.Desired", BeEquivalentTo(1)), HaveField("Status.Nodes.Current", BeEquivalentTo(2))))

		// The API server sets the time of a deletion, so the two minutes must pass.
		grow := func() error { return fixtures.Scale(ctx, client.NewDryRunClient(admin), pool.DeepCopy(), 1) }
		Eventually(fixtures.Live(ctx, admin, worker)).WithTimeout(4 * time.Minute).WithPolling(time.Second).Should(
			HaveField("DeletionTimestamp.Time", WithTransform(time.Since, BeNumerically(">", 2*time.Minute))))
		Expect(grow()).To(beRefusedSaying("allows 2"))

		Expect(fixtures.Edit(ctx, admin, worker, func(m *clusterv1.Machine) { controllerutil.RemoveFinalizer(m, drain) })).To(Succeed())
		Eventually(grow).Should(Succeed())
	})

	It("for a surge that minReadySeconds would make stay", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").Pool("web", 1))
		Expect(s.patch(shop, `spec: {workers: [{name: web, minReadySeconds: 2147483647}]}`)).To(beRefusedSaying("minReadySeconds", "at most 3600"))
		Expect(s.patch(s.profile, `spec: {poolDefaults: {minReadySeconds: 3601}}`)).To(beRefusedSaying("minReadySeconds", "at most 3600"))
	})

	It("and a quota on a resource that no machine type has gets a warning", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		s.running(s.tenant("shop"))
		s.create(fixtures.Quota(s.namespace, "cpu=100", "example.com/unheard-of=1"))
		Expect(s.warnings.Take()).To(ConsistOf(And(ContainSubstring("example.com/unheard-of"), ContainSubstring("limits nothing"))))
	})
})

var _ = Describe("A cluster that sleeps by a window", Label("combined"), func() {
	sleepNow := func(spec *tenancyv1.TenantClusterSpec) { spec.Hibernation.Windows = fixtures.WindowIn(0) }
	growSmall := func(spec *tenancyv1.TenantProfileSpec) {
		spec.MachineTypes[0].Capacity = fixtures.Resources("cpu=2", "memory=5Gi")
	}

	It("stays awake if its quota would not have it back", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		s.create(fixtures.Quota(s.namespace, "memory=12Gi"))
		shop := s.running(s.tenant("shop").Pool("web", 2))
		Expect(s.edit(shop, func(spec *tenancyv1.TenantClusterSpec) {
			spec.Hibernation.Windows = fixtures.WindowIn(105 * time.Second)
		})).To(Succeed())
		s.revise(growSmall)

		Eventually(s.live(shop)).WithTimeout(3 * time.Minute).Should(HaveField("Status.Hibernation.Asleep", true))
		Expect(s.live(shop)()).To(fixtures.BeStalled(tenancyv1.ReasonQuotaReached))
		Consistently(s.pool(shop, "web")).Should(fixtures.HaveReplicas(2))
	})

	It("is named in the warning of an edit that takes its room", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		quota := fixtures.Quota(s.namespace, "memory=12Gi")
		s.create(quota)
		shop := s.running(s.tenant("shop").Pool("web", 2))
		Expect(s.edit(shop, sleepNow)).To(Succeed())
		Eventually(s.live(shop)).Should(fixtures.BeHibernated())
		warning := ContainElement(And(ContainSubstring("shop"), ContainSubstring("wakes with only what fits")))

		s.warnings.Take()
		s.revise(growSmall)
		Expect(s.warnings.Take()).To(warning)
		Expect(s.patch(quota, `spec: {hard: {memory: 8Gi}}`)).To(Succeed())
		Expect(s.warnings.Take()).To(warning)
	})

	It("is warned of an edit that would replace its machines, for as long as it still has them", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").Pool("web", 2))
		warningsOfResize := func() ([]string, error) {
			s.warnings.Take()
			err := fixtures.Edit(ctx, s.client, shop.DeepCopy(), func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].MachineType = "large" }, client.DryRunAll)
			return s.warnings.Take(), err
		}
		// The pause keeps the pool awake, as an inspection's finding would.
		Expect(fixtures.SetPaused(ctx, admin, shop, true)).To(Succeed())
		Expect(s.edit(shop, sleepNow)).To(Succeed())
		Eventually(warningsOfResize).Should(ContainElement(ContainSubstring("this may replace up to 2 machines of pool web")))

		Expect(fixtures.SetPaused(ctx, admin, shop, false)).To(Succeed())
		Eventually(s.live(shop)).Should(fixtures.BeHibernated())
		Eventually(warningsOfResize).ShouldNot(ContainElement(ContainSubstring("replace")))
	})

	It("has again, on waking, the drain timeout that it was adopted with", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		plain := s.plain("shop")
		plain.MachineDeployments[0].Spec.Template.Spec.Deletion.NodeDrainTimeoutSeconds = new(int32(900))
		s.run(plain, "kubectl")
		shop := s.running(s.adopter())

		Expect(s.edit(shop, sleepNow)).To(Succeed())
		Eventually(s.live(shop)).Should(fixtures.BeHibernated())
		Expect(fixtures.SetAsleep(ctx, admin, shop, false)).To(Succeed())
		Eventually(s.live(shop)).Should(fixtures.BeAwake())
		Expect(s.pool(shop, "web")()).To(HaveField("Spec.Template.Spec.Deletion.NodeDrainTimeoutSeconds", HaveValue(BeEquivalentTo(900))))
	})
})

var _ = It("A cluster is not adopted into a health check that its Machines fail", Label("combined"), func(ctx context.Context) {
	s := newScene(ctx, fixtures.Profile())
	Expect(s.patch(s.profile, `spec: {healthCheck: {checks: {unhealthyNodeConditions: [{type: Ready, status: "False", timeoutSeconds: 1}]}}}`)).To(Succeed())
	plain := s.plain("shop")
	s.run(plain, "kubectl")
	s.failWorkers("shop", clusterv1.MachineNodeReadyCondition)

	shop := s.adopter().Build()
	Eventually(s.planOf).WithArguments(shop).Should(ContainSubstring("the healthCheck would replace it"))
	s.create(shop)
	Eventually(s.live(shop)).Should(fixtures.BeStalled(tenancyv1.ReasonAdoptionWouldReplace, fixtures.WithMessage("the healthCheck would replace it")))
	Expect(s.built()).NotTo(HaveKey(HavePrefix("MachineHealthCheck")))
})
