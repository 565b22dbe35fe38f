package machines

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/machines/management"
)

var _ = Describe("a running cluster from plain manifests", Label("adoption"), func() {
	It("is imported and adopted with the same containers, and no pod restarts", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		profile := copyOfShipped(ctx)
		tenant := newTenant(namespace, "legacy", profile).Build()
		plain := fixtures.PlainClusterOf(profile.Spec, management.Version(), namespace, tenant.Name)
		plain.Workers(tenant.Name+"-md-0", 1)
		Expect(plain.Apply(ctx, admin, "kubectl")).To(Succeed())

		expectUndisturbed := runShopOnForeignCluster(ctx, tenant, profile)

		applyImport(ctx, fixtures.Tenantry(ctx, nil, "import", "cluster", tenant.Name, "-n", namespace, "--kubeconfig", mgmt.GetKubeconfigPath()))
		Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeReady())
		expectUndisturbed()

		By("deleting it as any other")
		mgmt.DeleteClusters(ctx, client.InNamespace(namespace))
		Expect(containers(ctx, tenant)).To(BeEmpty())
	})
})

// runShopOnForeignCluster gives a cluster of two machines, which is not Tenantry's, the profile's pod network and a workload.
// The function that it returns expects that no machine and no pod has been replaced or restarted since.
func runShopOnForeignCluster(ctx context.Context, tenant *tenancyv1.TenantCluster, profile *tenancyv1.TenantProfile) func() {
	GinkgoHelper()
	Eventually(ctx, machines(ctx, tenant)).Should(ContainElement(HaveField("Status.NodeRef.Name", Not(BeEmpty()))))
	cluster := connect(ctx, tenant)
	source := profile.Spec.Addons[0].Manifests[0].ConfigMap
	network := must(live(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: source.Name}})())
	cluster.apply(ctx, []byte(network.Data["pod-network.yaml"]))
	Eventually(ctx, machines(ctx, tenant)).Should(allReady(2))
	cluster.openShop(ctx)

	// running names each container of each pod by its ID, which a restart changes.
	running := func() (ids []string) {
		var pods corev1.PodList
		Expect(cluster.List(ctx, &pods)).To(Succeed())
		for _, pod := range pods.Items {
			for _, status := range pod.Status.ContainerStatuses {
				ids = append(ids, fmt.Sprint(pod.Name, " ", status.ContainerID))
			}
		}
		return ids
	}
	Eventually(ctx, func() ([]corev1.Pod, error) {
		var pods corev1.PodList
		err := cluster.List(ctx, &pods)
		return pods.Items, err
	}).Should(HaveEach(beReady()))
	podsBefore := running()
	containersBefore := containers(ctx, tenant)

	return func() {
		GinkgoHelper()
		Consistently(ctx, containers).WithArguments(tenant).Should(ConsistOf(containersBefore))
		Expect(running()).To(ConsistOf(podsBefore))
	}
}

func applyImport(ctx context.Context, imported fixtures.Ran) {
	GinkgoHelper()
	Expect(imported.Code).To(BeZero(), imported.Err)
	for _, object := range must(utilyaml.ToUnstructured([]byte(imported.Out))) {
		create(ctx, &object)
	}
}
