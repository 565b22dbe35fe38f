package machines

import (
	"context"
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/machines/management"
)

// createClassAndMember makes a class of a profile's templates, and a Cluster of it with these workers.
func createClassAndMember(ctx context.Context, profile *tenancyv1.TenantProfile, tenant *tenancyv1.TenantCluster, workers string) *clusterv1.Cluster {
	GinkgoHelper()
	class, templates := fixtures.ClassOf(profile.Spec, tenant.Namespace, fixtures.UniqueName("class"))
	for _, object := range append(templates, class) {
		create(ctx, object)
	}
	member := fixtures.ClusterFor(tenant)
	member.Spec.ClusterNetwork = profile.Spec.ClusterNetwork
	Expect(json.Unmarshal([]byte(`{"controlPlane":{"replicas":1},"workers":`+workers+`}`), &member.Spec.Topology)).To(Succeed())
	member.Spec.Topology.ClassRef = clusterv1.ClusterClassRef{Name: class.Name}
	member.Spec.Topology.Version = string(management.Version())
	return create(ctx, member)
}

func tenantryIn(ctx context.Context, namespace string, args ...string) fixtures.Ran {
	return fixtures.Tenantry(ctx, nil, append(args, "-n", namespace, "--kubeconfig", mgmt.GetKubeconfigPath())...)
}

func takeOutOfClass(ctx context.Context, tenant *tenancyv1.TenantCluster, member *clusterv1.Cluster) {
	GinkgoHelper()
	applyImport(ctx, tenantryIn(ctx, tenant.Namespace, "import", "cluster"))
	Eventually(ctx, func() fixtures.Ran { return tenantryIn(ctx, tenant.Namespace, "detach", "--dry-run") }).Should(HaveField("Code", 0))
	Expect(tenantryIn(ctx, tenant.Namespace, "detach", "--yes")).To(HaveField("Code", 0))
	Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeReady())
	Expect(live(ctx, member)()).To(And(HaveField("UID", member.UID), HaveField("Spec.Topology", BeZero())))
}

var _ = Describe("a running cluster of a ClusterClass", Label("class"), func() {
	It("is imported, detached, adopted and attached again with the same containers, and no pod restarts", func(ctx context.Context) {
		profile := copyOfShipped(ctx)
		tenant := newTenant(newNamespace(ctx), "classy", profile).Build()
		member := createClassAndMember(ctx, profile, tenant, `{"machineDeployments":[{"name":"web","class":"small","replicas":1}]}`)
		expectUndisturbed := runShopOnForeignCluster(ctx, tenant, profile)
		takeOutOfClass(ctx, tenant, member)
		expectUndisturbed()

		By("going back")
		Expect(tenantryIn(ctx, tenant.Namespace, "attach", tenant.Name, "--yes")).To(HaveField("Code", 0))
		expectUndisturbed()
		Expect(admin.Delete(ctx, member)).To(Succeed())
		Eventually(ctx, func() error { return admin.Get(ctx, client.ObjectKeyFromObject(member), member) }).Should(MatchError(ContainSubstring("not found")))
		Expect(containers(ctx, tenant)).To(BeEmpty())
	})
})
