package machines

import (
	"context"
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/machines/management"
)

var _ = Describe("a running cluster of a ClusterClass", Label("class"), func() {
	It("is imported, detached, adopted and attached again with the same containers, and no pod restarts", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		profile := copyOfShipped(ctx)
		tenant := newTenant(namespace, "classy", profile).Build()
		class, templates := fixtures.ClassOf(profile.Spec, namespace, fixtures.UniqueName("class"))
		for _, object := range append(templates, class) {
			create(ctx, object)
		}
		member := fixtures.ClusterFor(tenant)
		member.Spec.ClusterNetwork = profile.Spec.ClusterNetwork
		Expect(json.Unmarshal([]byte(`{"controlPlane":{"replicas":1},"workers":{"machineDeployments":[{"name":"web","class":"small","replicas":1}]}}`), &member.Spec.Topology)).To(Succeed())
		member.Spec.Topology.ClassRef = clusterv1.ClusterClassRef{Name: class.Name}
		member.Spec.Topology.Version = string(management.Version())
		create(ctx, member)
		expectUndisturbed := runShopOnForeignCluster(ctx, tenant, profile)
		tenantry := func(args ...string) fixtures.Ran {
			return fixtures.Tenantry(ctx, nil, append(args, "-n", namespace, "--kubeconfig", mgmt.GetKubeconfigPath())...)
		}

		applyImport(ctx, tenantry("import", "cluster"))
		Eventually(ctx, func() fixtures.Ran { return tenantry("detach", "--dry-run") }).Should(HaveField("Code", 0))
		Expect(tenantry("detach", "--yes")).To(HaveField("Code", 0))
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeReady())
		Expect(live(ctx, member)()).To(And(HaveField("UID", member.UID), HaveField("Spec.Topology", BeZero())))
		expectUndisturbed()

		By("going back")
		Expect(tenantry("attach", tenant.Name, "--yes")).To(HaveField("Code", 0))
		expectUndisturbed()
		Expect(admin.Delete(ctx, member)).To(Succeed())
		Eventually(ctx, func() error { return admin.Get(ctx, client.ObjectKeyFromObject(member), member) }).Should(MatchError(ContainSubstring("not found")))
		Expect(containers(ctx, tenant)).To(BeEmpty())
	})
})
