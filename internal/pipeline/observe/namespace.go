package observe

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// UsesTenantry reports whether a namespace has a TenantCluster, or a Cluster that Tenantry has orphaned.
func UsesTenantry(ctx context.Context, reader Reader, namespace string) (bool, error) {
	tenants, err := ListTenants(ctx, reader, client.InNamespace(namespace), client.Limit(1))
	if err != nil {
		return false, err
	}
	if len(tenants) > 0 {
		return true, nil
	}
	clusters, err := (&viewReader{reader: reader, namespace: namespace}).list(ctx, clusterKind)
	return slices.ContainsFunc(clusters, func(cluster *snapshot.Summary) bool { return cluster.Orphaned }), err
}
