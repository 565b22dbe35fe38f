package management

import (
	"context"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// DeleteClusters deletes the workload clusters, and waits until they have gone. Their containers would outlive the management cluster.
func (c Cluster) DeleteClusters(ctx context.Context, options ...client.ListOption) {
	var tenants tenancyv1.TenantClusterList
	err := c.Client.List(ctx, &tenants, options...)
	if meta.IsNoMatchError(err) {
		return // The install did not get this far.
	}
	Expect(err).NotTo(HaveOccurred())
	for _, tenant := range tenants.Items {
		Expect(client.IgnoreNotFound(c.Client.Delete(ctx, &tenant))).To(Succeed())
	}
	Eventually(ctx, func(g Gomega) {
		g.Expect(c.Client.List(ctx, &tenants, options...)).To(Succeed())
		g.Expect(tenants.Items).To(BeEmpty())
	}).Should(Succeed())

	// Those that are left were never a TenantCluster's.
	Eventually(ctx, func(g Gomega) {
		var clusters clusterv1.ClusterList
		g.Expect(c.Client.List(ctx, &clusters, options...)).To(Succeed())
		for _, cluster := range clusters.Items {
			g.Expect(client.IgnoreNotFound(c.Client.Delete(ctx, &cluster))).To(Succeed())
		}
		g.Expect(clusters.Items).To(BeEmpty())
	}).Should(Succeed())
}
