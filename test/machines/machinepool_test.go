package machines

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/machines/management"
)

// withDevMachinePool adds the machine type group.
func withDevMachinePool(profile *tenancyv1.TenantProfile) *tenancyv1.TenantProfile {
	group := tenancyv1.MachineType{Name: "group", MachinePool: &tenancyv1.MachinePoolSettings{SettleSeconds: 20}}
	group.Template = tenancyv1.Template{APIVersion: infrav1.GroupVersion.String(), Kind: "DevMachinePool"}
	group.Template.Spec.Raw = []byte(`{"backend":{"docker":{}}}`)
	profile.Spec.MachineTypes = append(profile.Spec.MachineTypes, group)
	return profile
}

var _ = Describe("a DevMachinePool", Label("machinepool"), func() {
	It("comes up, scales, is upgraded after the control plane, and goes", func(ctx context.Context) {
		profile := create(ctx, withDevMachinePool(copyOfShipped(ctx)))
		tenant := create(ctx, newTenant(newNamespace(ctx), "pooled", profile).Version(management.PreviousVersion()).
			Workers(tenancyv1.Pool{Name: "web", MachineType: "group", Replicas: new(int32(1)), Labels: tenancyv1.Labels{"example.com/tier": "web"}}).Build())
		edit := func(change func(*tenancyv1.TenantClusterSpec)) {
			GinkgoHelper()
			Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { change(&t.Spec) })).To(Succeed())
		}
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeReady())
		cluster := connect(ctx, tenant)
		workers := cluster.nodes(ctx, client.MatchingLabels{"example.com/tier": "web"})
		Expect(workers()).To(allReady(1))

		for _, replicas := range []int32{2, 1} {
			edit(func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Replicas = &replicas })
			Eventually(ctx, workers).Should(allReady(int(replicas)))
			Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeReady())
		}

		By("upgrading")
		upgraded := HaveField("Status.NodeInfo.KubeletVersion", string(management.Version()))
		edit(func(spec *tenancyv1.TenantClusterSpec) { spec.Version = management.Version() })
		Eventually(ctx, fixtures.MachinePool(ctx, admin, tenant, "web")).Should(HaveField("Spec.Template.Spec.Version", string(management.Version())))
		Expect(machines(ctx, tenant, client.HasLabels{clusterv1.MachineControlPlaneLabel})()).To(HaveEach(HaveField("Spec.Version", string(management.Version()))))
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeReady())
		Expect(workers()).To(And(allReady(1), HaveEach(upgraded)))

		By("going")
		edit(func(spec *tenancyv1.TenantClusterSpec) { spec.Workers = nil })
		Eventually(ctx, containers).WithArguments(tenant).Should(HaveLen(2), "the control plane and its load balancer")
		Eventually(ctx, func() ([]infrav1.DevMachinePool, error) {
			var list infrav1.DevMachinePoolList
			err := admin.List(ctx, &list, client.InNamespace(tenant.Namespace))
			return list.Items, err
		}).Should(BeEmpty())
	})

	It("is adopted from a ClusterClass with the same containers, and no pod restarts", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		profile := withDevMachinePool(copyOfShipped(ctx))
		tenant := newTenant(namespace, "pooled", profile).Build()
		member := createClassAndMember(ctx, profile, tenant, `{"machinePools":[{"name":"web","class":"group","replicas":1}]}`)
		expectUndisturbed := runShopOnForeignCluster(ctx, tenant, profile)
		takeOutOfClass(ctx, tenant, member)
		expectUndisturbed()
		Expect(fixtures.MachinePool(ctx, admin, tenant, "web")()).To(fixtures.HaveReplicas(1))
	})
})
