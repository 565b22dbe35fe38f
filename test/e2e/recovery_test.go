package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("A cluster in trouble", Label("operations"), func() {
	It("goes back from a version whose image never boots, and loses only the stuck Machine", func(ctx context.Context) {
		// The control plane's type fails at v1.36.0, and the workers' at v1.35.1.
		profile := create(ctx, fixtures.Profile().With(fixtures.BootTime("small", "$(params.small)")).With(fixtures.BootTime("large", "$(params.large)")).
			With(func(spec *tenancyv1.TenantProfileSpec) {
				boots := func(version tenancyv1.Version, small, large string) tenancyv1.ProfileVersion {
					return tenancyv1.ProfileVersion{Version: version, Params: tenancyv1.Params{"small": *fixtures.Value(small), "large": *fixtures.Value(large)}}
				}
				spec.Versions = []tenancyv1.ProfileVersion{boots("v1.35.0", "100ms", "100ms"), boots("v1.35.1", "100ms", fixtures.NeverBoots), boots("v1.36.0", fixtures.NeverBoots, "100ms")}
			}).Build())
		tenant := create(ctx, fixtures.Tenant(newNamespace(ctx), "shop", profile.Name).Workers(tenancyv1.Pool{Name: "web", MachineType: "large"}).Build())
		awaitReady(ctx, tenant)
		before, log := machinesNow(ctx, tenant), machineLog(ctx, admin, tenant.Namespace)
		quotesMachine := func(reason string) OmegaMatcher {
			return fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(reason), fixtures.WithMessage("is not ready: "), fixtures.WithMessage("InfrastructureReady"))
		}

		Expect(editSpec(ctx, tenant, func(t *tenancyv1.TenantClusterSpec) { t.Version = "v1.36.0" })).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(quotesMachine(tenancyv1.ReasonWaitingForControlPlane))
		Expect(editSpec(ctx, tenant, func(t *tenancyv1.TenantClusterSpec) { t.Version = "v1.35.0" })).To(Succeed())
		Eventually(log).Should(HaveExactElements("+shop/control-plane", "-shop/control-plane"))
		awaitReady(ctx, tenant)
		Expect(machinesNow(ctx, tenant)).To(Equal(before))

		By("doing the same for a pool, once the control plane has the version for good")
		log = machineLog(ctx, admin, tenant.Namespace)
		Expect(editSpec(ctx, tenant, func(t *tenancyv1.TenantClusterSpec) { t.Version = "v1.35.1" })).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(quotesMachine(tenancyv1.ReasonWaitingForWorkers))
		Expect(editSpec(ctx, tenant, func(t *tenancyv1.TenantClusterSpec) { t.Version = "v1.35.0" })).To(MatchError(ContainSubstring("already runs v1.35.1")))
		Expect(editSpec(ctx, tenant, func(t *tenancyv1.TenantClusterSpec) { t.Workers[0].Version = "v1.35.0" })).To(Succeed())
		awaitReady(ctx, tenant)
		Eventually(log).Should(ConsistOf("+shop/control-plane", "-shop/control-plane", "+shop/web", "-shop/web"))
		Expect(machinesNow(ctx, tenant).Intersection(before)).To(HaveLen(1))
	})

	It("keeps a health check that every Node fails from the rest of the fleet", func(ctx context.Context) {
		namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().Build())
		first, second := create(ctx, fixtures.Tenant(namespace, "a", profile.Name).Pool("web", 1).Build()), create(ctx, fixtures.Tenant(namespace, "b", profile.Name).Pool("web", 1).Build())
		awaitReady(ctx, first, second)
		log := machineLog(ctx, admin, namespace)
		check := func(status corev1.ConditionStatus) {
			GinkgoHelper()
			Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) {
				p.Spec.HealthCheck = &tenancyv1.HealthCheck{Checks: clusterv1.MachineHealthCheckChecks{
					UnhealthyNodeConditions: []clusterv1.UnhealthyNodeCondition{{Type: corev1.NodeReady, Status: status, TimeoutSeconds: new(int32(3600))}},
				}}
			})).To(Succeed())
		}

		// Until its timeout the cluster is Ready, and only the health check's own status shows what is coming.
		check(corev1.ConditionTrue)
		Eventually(fixtures.Live(ctx, admin, first)).Should(And(fixtures.BeReady(),
			fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithMessage("does not find all its machines healthy"))))
		checks := func() ([]clusterv1.MachineHealthCheck, error) {
			list := &clusterv1.MachineHealthCheckList{}
			err := admin.List(ctx, list, client.InNamespace(namespace))
			return list.Items, err
		}
		Eventually(checks).Should(ConsistOf(HaveField("Status.ExpectedMachines", HaveValue(BeEquivalentTo(1)))))
		Consistently(checks).Should(HaveLen(1))

		check(corev1.ConditionFalse)
		Eventually(fixtures.Live(ctx, admin, profile)).Should(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionTrue))
		Expect(checks()).To(HaveLen(2))
		Expect(log()).To(BeEmpty())
	})

	It("has a dead control-plane machine replaced, also at its node limit", func(ctx context.Context) {
		profile := create(ctx, fixtures.Profile().Limit(3).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.ControlPlane.InitialReplicas = new(int32(3))
			spec.ControlPlane.HealthCheck = &tenancyv1.HealthCheck{Checks: clusterv1.MachineHealthCheckChecks{UnhealthyNodeConditions: []clusterv1.UnhealthyNodeCondition{
				{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, TimeoutSeconds: new(int32(1))},
			}}}
		}).Build())
		tenant := create(ctx, fixtures.Tenant(newNamespace(ctx), "shop", profile.Name).Build())
		awaitReady(ctx, tenant)
		machines := &clusterv1.MachineList{}
		Expect(admin.List(ctx, machines, fixtures.OfCluster(tenant)...)).To(Succeed())
		Expect(machines.Items).To(HaveLen(3))

		log, dead := machineLog(ctx, admin, tenant.Namespace), machines.Items[0]
		// As the node lifecycle controller marks a Node whose kubelet has stopped.
		Expect(fixtures.Edit(ctx, workload(ctx, tenant), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: dead.Status.NodeRef.Name}}, func(node *corev1.Node) {
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, Reason: "NodeStatusUnknown", LastTransitionTime: metav1.Now()}}
		})).To(Succeed())
		Eventually(log).Should(HaveExactElements("-shop/control-plane", "+shop/control-plane"))
		awaitReady(ctx, tenant)
		Expect(machinesNow(ctx, tenant)).To(And(HaveLen(3), Not(HaveKey(dead.UID))))
	})
})
