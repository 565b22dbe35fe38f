package e2e

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// withEveryKindOfCount is a running cluster with a declared, an autoscaled and an omitted count. The last two are not
// where a new pool would start.
func withEveryKindOfCount(ctx context.Context) (tenant *tenancyv1.TenantCluster, sizes map[string]int32) {
	GinkgoHelper()
	profile := create(ctx, fixtures.Profile().Build())
	tenant = create(ctx, fixtures.Tenant(newNamespace(ctx), "shop", profile.Name).Pool("fixed", 1).AutoscaledPool("auto", 0, 3).FreePool("free").Build())
	sizes = map[string]int32{"fixed": 1, "auto": 1, "free": 2}
	Eventually(fixtures.PoolSizes(ctx, admin, tenant)).Should(HaveLen(3))
	for _, name := range []string{"auto", "free"} {
		pool, err := fixtures.Pool(ctx, admin, tenant, name)()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Scale(ctx, admin, pool, sizes[name])).To(Succeed())
	}
	expectAwake(ctx, tenant, sizes)
	return tenant, sizes
}

func expectAwake(ctx context.Context, tenant *tenancyv1.TenantCluster, sizes map[string]int32) {
	GinkgoHelper()
	nodes := int64(1)
	for _, size := range sizes {
		nodes += int64(size)
	}
	Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeAwake(), HaveField("Status.Nodes.Ready", nodes)))
	Expect(fixtures.PoolSizes(ctx, admin, tenant)()).To(Equal(sizes))
}

// machinesOf are those of one pool, whether or not they are being deleted.
func machinesOf(ctx context.Context, tenant *tenancyv1.TenantCluster, pool string) func() ([]clusterv1.Machine, error) {
	return fixtures.Machines(ctx, admin, client.InNamespace(tenant.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: tenant.Name, tenancyv1.PoolLabel: pool})
}

var _ = It("A hibernated cluster loses its workers through a blocked drain, and wakes with its counts and the edits made meanwhile", Label("hibernation"), func(ctx context.Context) {
	tenant, sizes := withEveryKindOfCount(ctx)
	before := machinesNow(ctx, tenant)
	fixed, err := machinesOf(ctx, tenant, "fixed")()
	Expect(err).NotTo(HaveOccurred())
	blocked := &fixed[0]
	Expect(workload(ctx, tenant).Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceSystem, Name: "lingering",
			Labels: map[string]string{clusterv1.PodDrainLabel: string(clusterv1.MachineDrainRuleDrainBehaviorWaitCompleted)},
		},
		Spec: corev1.PodSpec{NodeName: blocked.Status.NodeRef.Name},
	})).To(Succeed())

	Expect(fixtures.SetAsleep(ctx, admin, tenant, true)).To(Succeed())
	Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse,
		fixtures.WithReason(tenancyv1.ReasonHibernating), fixtures.WithMessage("lingering")))
	By("moving the start of the drain back by the five minutes that it is given")
	Eventually(func(g Gomega) {
		g.Expect(admin.Get(ctx, client.ObjectKeyFromObject(blocked), blocked)).To(Succeed())
		blocked.Status.Deletion.NodeDrainStartTime = metav1.NewTime(time.Now().Add(-5 * time.Minute))
		g.Expect(admin.Status().Update(ctx, blocked)).To(Succeed())
	}).Should(Succeed())
	Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeHibernated())
	Expect(machinesOf(ctx, tenant, "fixed")()).To(BeEmpty())
	Expect(machinesNow(ctx, tenant).UnsortedList()).To(ConsistOf(BeElementOf(before.UnsortedList())), "only the control plane's stays")

	By("editing it while it sleeps")
	log := machineLog(ctx, admin, tenant.Namespace)
	Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) {
		t.Spec.Workers[0].Labels, t.Spec.Workers[2].Name = tenancyv1.Labels{"node.cluster.x-k8s.io/tier": "gold"}, "renamed"
		t.Spec.Workers[0].Replicas, t.Spec.Workers[0].MachineType = new(int32(2)), "large"
	})).To(Succeed())
	Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeHibernated())
	Expect(log()).To(BeEmpty())

	By("waking it into a quota that lacks one node")
	quota := create(ctx, fixtures.Quota(tenant.Namespace, "nodes=5"))
	Eventually(fixtures.Live(ctx, admin, quota)).Should(HaveField("Status.Summary", "nodes: 1/5"))
	Expect(fixtures.SetAsleep(ctx, admin, tenant, false)).To(Succeed())
	Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse,
		fixtures.WithReason(tenancyv1.ReasonQuotaReached), fixtures.WithMessage("has 1 of 2")))
	Eventually(fixtures.PoolSizes(ctx, admin, tenant)).Should(Equal(map[string]int32{"fixed": 2, "auto": 1, "renamed": 1}))
	Expect(admin.Delete(ctx, quota)).To(Succeed())
	expectAwake(ctx, tenant, map[string]int32{"fixed": 2, "auto": sizes["auto"], "renamed": sizes["free"]})
	Expect(log()).To(ConsistOf("+shop/fixed", "+shop/fixed", "+shop/auto", "+shop/renamed", "+shop/renamed"))
	Expect(machinesOf(ctx, tenant, "fixed")()).To(HaveEach(And(HaveField("Labels", HaveKey("node.cluster.x-k8s.io/tier")), HaveField("Spec.Deletion.NodeDrainTimeoutSeconds", BeNil()))))
})
