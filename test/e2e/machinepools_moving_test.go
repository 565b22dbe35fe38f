package e2e

import (
	"context"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("MachinePools keep their instances", Label("machinepools"), func() {
	It("through detach, attach, and an adoption of plain objects", func(ctx context.Context) {
		namespace, cloud := newCloud(ctx)
		out, err := management.Kubectl(ctx, "apply", "-n", namespace, "-f", filepath.Join("testdata", "class-machinepool.yaml"))
		Expect(err).NotTo(HaveOccurred(), out)
		shop := fixtures.Tenant(namespace, "pooled-shop", "").Build()
		awaitRunning(ctx, shop, 1)
		pools := func() ([]clusterv1.MachinePool, error) {
			list := &clusterv1.MachinePoolList{}
			err := admin.List(ctx, list, client.InNamespace(namespace))
			return list.Items, err
		}
		Eventually(pools).Should(ConsistOf(HaveField("Status.NodeRefs", HaveLen(2))))
		before := cloud.Instances()

		By("leaving the class")
		profile := imported[tenancyv1.TenantProfile](ctx, namespace, "class", "pooled")
		profile.Name, profile.Spec.ClusterNames = fixtures.UniqueName("pooled"), tenancyv1.ClusterNamesPerNamespace
		create(ctx, profile)
		tenant := create(ctx, imported[tenancyv1.TenantCluster](ctx, namespace, "cluster", "pooled-shop", "--profile", profile.Name))
		Eventually(func() fixtures.Ran { return tenantry(ctx, namespace, nil, "detach", "pooled-shop", "--yes") }).Should(HaveField("Code", 0))
		awaitReadyNodes(ctx, tenant, 3)
		Expect(editSpec(ctx, tenant, func(s *tenancyv1.TenantClusterSpec) { s.Workers[0].Replicas = new(int32(3)) })).To(Succeed())
		awaitReadyNodes(ctx, tenant, 4)
		Expect(cloud.Instances()).To(ContainElements(before))
		before = cloud.Instances()

		By("going back")
		Eventually(func() fixtures.Ran { return tenantry(ctx, namespace, nil, "attach", "pooled-shop", "--yes") }).Should(HaveField("Code", 0))
		Eventually(fixtures.Live(ctx, admin, fixtures.ClusterFor(tenant))).Should(fixtures.HaveCondition(clusterv1.ClusterTopologyReconciledCondition, metav1.ConditionTrue))
		Consistently(cloud.Instances, "5s").Should(Equal(before))
		Expect(pools()).To(ConsistOf(HaveField("Labels", HaveKey(clusterv1.ClusterTopologyOwnedLabel))))

		By("leaving again, being orphaned, and being adopted with a profile of its own")
		tenant = create(ctx, imported[tenancyv1.TenantCluster](ctx, namespace, "cluster", "pooled-shop", "--profile", profile.Name))
		Eventually(func() fixtures.Ran { return tenantry(ctx, namespace, nil, "detach", "pooled-shop", "--yes") }).Should(HaveField("Code", 0))
		awaitReadyNodes(ctx, tenant, 4)
		Expect(editSpec(ctx, tenant, func(s *tenancyv1.TenantClusterSpec) { s.DeletionPolicy = tenancyv1.DeletionPolicyOrphan })).To(Succeed())
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		awaitGone(ctx, tenant)
		ran := tenantry(ctx, namespace, nil, "import", "cluster", "pooled-shop")
		Expect(ran.Code).To(BeZero(), ran.Err)
		out, err = management.Kubectl(ctx, "apply", "-f", suite.Write([]byte(ran.Out), GinkgoT().TempDir(), "shop.yaml"))
		Expect(err).NotTo(HaveOccurred(), out)
		awaitReadyNodes(ctx, shop, 4)
		Expect(cloud.Instances()).To(Equal(before))
		Expect(editSpec(ctx, shop, func(s *tenancyv1.TenantClusterSpec) { s.DeletionPolicy = tenancyv1.DeletionPolicyDelete })).To(Succeed())
	})

	// It is Serial because the machine's one CAPD goes over to the new management cluster.
	It("through clusterctl move and a restore", Serial, func(ctx context.Context) {
		namespace, cloud := newCloud(ctx)
		tenant := create(ctx, fixtures.Tenant(namespace, "shop", create(ctx, cloudProfile().Limit(6).Build()).Name).
			Workers(freeGroup("free"), autoscaledGroup("auto", 1, 3)).Build())
		Expect(fixtures.Scale(ctx, admin, machinePoolNow(ctx, tenant, "free"), 2)).To(Succeed())
		autoscaleInCloud(ctx, cloud, tenant, 2, 2)
		awaitReadyNodes(ctx, tenant, 5)
		before := cloud.Instances()

		moveToNewManagementCluster(ctx, namespace)
		cloud.Use(admin)
		awaitReadyNodes(ctx, tenant, 5)
		Expect(cloud.Instances()).To(ConsistOf(before))

		restoreIntoNewManagementCluster(ctx, tenant)
		cloud.Use(admin)
		finishRestore(ctx, tenant)
		awaitReadyNodes(ctx, tenant, 5)
		Expect(cloud.Instances()).To(ConsistOf(before))
		autoscaleInCloud(ctx, cloud, tenant, 100, 3)
		Expect(cloud.Refusals()).To(BeEmpty())
	})
})
