package e2e

import (
	"context"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/test/framework"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("a cluster's life", Label("operations"), func() {
	It("is upgraded in order, with one new Machine for each old one", func(ctx context.Context) {
		namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().With(fixtures.ImagePerVersion).Build())
		tenant := create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Pool("a", 1).Pool("b", 1).Build())
		awaitReady(ctx, tenant)
		before, log := machinesNow(ctx, tenant), machineLog(ctx, admin, namespace)

		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Version = "v1.36.0" })).To(Succeed())
		framework.WaitForControlPlaneMachinesToBeUpgraded(ctx, framework.WaitForControlPlaneMachinesToBeUpgradedInput{
			Lister: admin, Cluster: fixtures.ClusterFor(tenant), KubernetesUpgradeVersion: "v1.36.0", MachineCount: 1,
		})
		awaitReady(ctx, tenant)
		Expect(framework.GetMachinesByCluster(ctx, framework.GetMachinesByClusterInput{Lister: admin, Namespace: namespace, ClusterName: "shop"})).
			To(And(HaveLen(3), HaveEach(HaveField("Spec.Version", "v1.36.0"))), "Ready came before the end of the upgrade")
		Expect(machinesNow(ctx, tenant).Intersection(before)).To(BeEmpty())
		Eventually(log).Should(HaveExactElements("+shop/control-plane", "-shop/control-plane", "+shop/a", "-shop/a", "+shop/b", "-shop/b"))
		Eventually(func() ([]infrav1.DevMachineTemplate, error) {
			list := &infrav1.DevMachineTemplateList{}
			err := admin.List(ctx, list, client.InNamespace(namespace))
			return list.Items, err
		}).Should(HaveLen(3))

		By("deleting the namespace, which strands nothing")
		holder := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
		Expect(admin.Delete(ctx, holder)).To(Succeed())
		Eventually(func() error { return admin.Get(ctx, client.ObjectKeyFromObject(tenant), tenant) }).Should(MatchError(ContainSubstring("not found")))
		kinds, err := fixtures.ClusterKinds(ctx, admin)
		Expect(err).NotTo(HaveOccurred())
		Eventually(func() ([]string, error) { return fixtures.Names(ctx, admin, kinds, client.InNamespace(namespace)) }).Should(BeEmpty())
	})

	It("keeps its Machines through edits in place, loses one to a remediation whose drain times out, and leaves none when deleted", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		profile := create(ctx, fixtures.Profile().Limit(2).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.HealthCheck = &tenancyv1.HealthCheck{Checks: clusterv1.MachineHealthCheckChecks{UnhealthyNodeConditions: []clusterv1.UnhealthyNodeCondition{
				{Type: "DiskBroken", Status: corev1.ConditionTrue, TimeoutSeconds: new(int32(1))},
			}}}
		}).Build())
		tenant := create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).ControlPlane(1).Pool("web", 1).Pool("spare", 0).Build())
		awaitReady(ctx, tenant)
		before, log := machinesNow(ctx, tenant), machineLog(ctx, admin, namespace)
		machines := func() []clusterv1.Machine {
			return framework.GetMachinesByCluster(ctx, framework.GetMachinesByClusterInput{Lister: admin, Namespace: namespace, ClusterName: "shop"})
		}

		By("editing what changes in place")
		const label = "node.cluster.x-k8s.io/tier"
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) {
			labels := map[string]tenancyv1.MetadataValue{"example.com/owner": "platform"}
			p.Spec.ControlPlane.Template.Metadata.Labels, p.Spec.MachineTypes[0].Template.Metadata.Labels, p.Spec.Bootstrap.Template.Metadata.Labels = labels, labels, labels
			p.Spec.Limits.MaxSurge = new(int32(1))
		})).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) {
			t.Spec.ControlPlane = tenancyv1.ControlPlane{Labels: tenancyv1.Labels{label: "gold"}}
			t.Spec.Workers[0] = tenancyv1.Pool{
				Name: "web", Autoscaling: &tenancyv1.Autoscaling{Min: 0, Max: 1}, Labels: tenancyv1.Labels{label: "gold"},
				Deletion: tenancyv1.PoolDeletion{NodeDrainTimeoutSeconds: new(int32(15))},
			}
			slices.Reverse(t.Spec.Workers)
		})).To(Succeed())
		Eventually(machines).Should(And(HaveEach(HaveField("Labels", HaveKey(label))),
			ContainElement(HaveField("Spec.Deletion.NodeDrainTimeoutSeconds", new(int32(15))))))
		Eventually(fixtures.Pool(ctx, admin, tenant, "web")).Should(HaveField("Spec.Template.ObjectMeta.Labels", HaveKey(label)))
		Eventually(fixtures.Live(ctx, admin, profile)).Should(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionTrue))
		awaitReady(ctx, tenant)
		Expect(machinesNow(ctx, tenant)).To(Equal(before))

		By("breaking the worker's Node, with the cluster at its limit and a pod that never leaves")
		worker := machines()[slices.IndexFunc(machines(), func(m clusterv1.Machine) bool { return m.Labels[tenancyv1.PoolLabel] == "web" })]
		nodes := workload(ctx, tenant)
		Expect(nodes.Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: metav1.NamespaceSystem, Name: "lingering",
				Labels: map[string]string{clusterv1.PodDrainLabel: string(clusterv1.MachineDrainRuleDrainBehaviorWaitCompleted)},
			},
			Spec: corev1.PodSpec{NodeName: worker.Status.NodeRef.Name},
		})).To(Succeed())
		// The framework's PatchNodeCondition needs /status, which an in-memory API server does not have.
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: worker.Status.NodeRef.Name}}
		Expect(fixtures.Edit(ctx, nodes, node, func(node *corev1.Node) {
			node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: "DiskBroken", Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()})
		})).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, &worker)).Should(HaveField("Status.Conditions", ContainElement(And(
			HaveField("Reason", clusterv1.MachineDeletingDrainingNodeReason), HaveField("Message", ContainSubstring("lingering"))))))
		Eventually(log).Should(ConsistOf("-shop/web", "+shop/web"))
		Eventually(machines).Should(And(HaveLen(2), HaveEach(HaveField("Status.Phase", "Running"))))
		awaitReady(ctx, tenant)
		Expect(before.Difference(machinesNow(ctx, tenant)).UnsortedList()).To(ConsistOf(worker.UID))

		By("deleting the TenantCluster in the foreground")
		Expect(admin.Delete(ctx, tenant, client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
		awaitGone(ctx, tenant)
		Expect(machines()).To(BeEmpty())
		Eventually(log).Should(WithTransform(func(lines []string) []string { return lines[2:] }, HaveExactElements("-shop/web", "-shop/control-plane")))
	})
})
