package e2e

import (
	"context"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

func tenantry(ctx context.Context, namespace string, stdin []client.Object, args ...string) fixtures.Ran {
	return fixtures.Tenantry(ctx, stdin, append(args, "--kubeconfig", management.Kubeconfig, "-n", namespace)...)
}

// awaitRunning waits until a cluster that is not Tenantry's has that many machines, all ready.
func awaitRunning(ctx context.Context, tenant *tenancyv1.TenantCluster, machines int) {
	GinkgoHelper()
	Eventually(fixtures.Machines(ctx, admin, fixtures.OfCluster(tenant)...)).Should(And(HaveLen(machines), HaveEach(HaveField("Status.Conditions", ContainElement(And(
		HaveField("Type", clusterv1.AvailableCondition), HaveField("Status", metav1.ConditionTrue)))))))
	Eventually(fixtures.Live(ctx, admin, fixtures.ClusterFor(tenant))).Should(fixtures.HaveCondition(clusterv1.AvailableCondition, metav1.ConditionTrue))
}

// probe lists a cluster's Nodes twice a second. The function that it returns ends that, and expects no request to have failed.
func probe(ctx context.Context, tenant *tenancyv1.TenantCluster) func() {
	nodes := workload(ctx, tenant)
	var answered, failed atomic.Int32
	running, stop := context.WithCancel(ctx)
	go wait.UntilWithContext(running, func(context.Context) {
		if nodes.List(ctx, &corev1.NodeList{}) == nil {
			answered.Add(1)
		} else {
			failed.Add(1)
		}
	}, 500*time.Millisecond)
	return func() {
		GinkgoHelper()
		stop()
		Expect(answered.Load()).To(BeNumerically(">", 0))
		Expect(failed.Load()).To(BeZero())
	}
}

var _ = Describe("a cluster from plain manifests", Label("adoption"), func() {
	It("is adopted with its Machines, is then a cluster like any other, and leaves a shared template alone", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		check := &tenancyv1.HealthCheck{Checks: clusterv1.MachineHealthCheckChecks{NodeStartupTimeoutSeconds: new(int32(900))}}
		profile := create(ctx, fixtures.Profile().Limit(2).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.HealthCheck, spec.ControlPlane.AllowedOverrides = check, []tenancyv1.AllowedOverride{"machineType"}
		}).Build())
		plain, neighbour := fixtures.PlainCluster(namespace, "legacy"), fixtures.PlainCluster(namespace, "neighbour")
		web := plain.Workers("legacy-md-0", 1)
		Expect(plain.Apply(ctx, admin, "helm")).To(Succeed())
		oldCheck := create(ctx, &clusterv1.MachineHealthCheck{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "workers"},
			Spec:       clusterv1.MachineHealthCheckSpec{ClusterName: "legacy", Selector: web.Spec.Selector, Checks: check.Checks},
		})
		// The second user of the machine template needs no machines.
		neighbour.Cluster.Spec.ControlPlaneRef = clusterv1.ContractVersionedObjectReference{}
		for _, object := range []client.Object{neighbour.Infrastructure, neighbour.Cluster, neighbour.Bootstrap, neighbour.Workers("neighbour-md-0", 0)} {
			create(ctx, object)
		}
		tenant := fixtures.Tenant(namespace, "legacy", profile.Name).With(func(spec *tenancyv1.TenantClusterSpec) { spec.Adopt = true }).
			Workers(tenancyv1.Pool{Name: "web", Replicas: new(int32(1)), MachineDeployments: []string{web.Name}}).Build()
		awaitRunning(ctx, tenant, 2)
		Eventually(fixtures.Live(ctx, admin, plain.Machines)).Should(HaveField("OwnerReferences", HaveLen(2)))
		before, log, stopProbe := machinesNow(ctx, tenant), machineLog(ctx, admin, namespace), probe(ctx, tenant)

		Eventually(func() fixtures.Ran { return tenantry(ctx, namespace, []client.Object{tenant}, "plan", "-f", "-") }).
			Should(HaveField("Out", And(ContainSubstring("it would be adopted"), ContainSubstring("and 0 machines would be replaced"))))
		awaitReady(ctx, create(ctx, tenant))
		awaitGone(ctx, oldCheck)
		Expect(fixtures.Scale(ctx, admin, plain.ControlPlane, 3)).To(MatchError(ContainSubstring("allows 2")))
		Eventually(fixtures.Machines(ctx, admin, client.InNamespace(namespace), client.MatchingLabels{tenancyv1.PoolLabel: "web"})).Should(HaveLen(1))
		awaitReady(ctx, tenant)
		stopProbe()
		Expect(machinesNow(ctx, tenant)).To(Equal(before))
		Expect(log()).To(BeEmpty())

		By("taking a profile edit in its turn, after which the old bootstrap template is deleted")
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) {
			p.Spec.Bootstrap.Template.Spec.Raw = []byte(`{"template":{"spec":{"preKubeadmCommands":["date"]}}}`)
		})).To(Succeed())
		awaitGone(ctx, plain.Bootstrap)
		Eventually(log).Should(HaveExactElements("+legacy/web", "-legacy/web"))
		awaitReady(ctx, tenant)

		By("upgrading to another image, after which only the neighbour uses the machine template")
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) {
			t.Spec.Version, t.Spec.ControlPlane.MachineType, t.Spec.Workers[0].MachineType = "v1.36.0", "large", "large"
		})).To(Succeed())
		awaitReady(ctx, tenant)
		Eventually(log).Should(HaveExactElements("+legacy/web", "-legacy/web", "+legacy/control-plane", "-legacy/control-plane", "+legacy/web", "-legacy/web"))

		By("deleting it")
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		kinds, err := fixtures.ClusterKinds(ctx, admin)
		Expect(err).NotTo(HaveOccurred())
		Eventually(func() ([]string, error) { return fixtures.Names(ctx, admin, kinds, client.InNamespace(namespace)) }).
			Should(HaveEach(Or(ContainSubstring("/neighbour"), Equal("DevMachineTemplate/machines"))))
		Expect(fixtures.Live(ctx, admin, plain.Machines)()).To(And(HaveField("Generation", int64(1)), HaveField("Labels", BeEmpty())))
	})
})
