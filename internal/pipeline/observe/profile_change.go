package observe

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Leaving names the clusters that have changed to another profile, and whose Cluster still records a revision of this
// one. The reader must not be a Cache.
func Leaving(ctx context.Context, live client.Reader, profile string) ([]string, error) {
	clusters := &metav1.PartialObjectMetadataList{}
	clusters.SetGroupVersionKind(clusterKind)
	if err := live.List(ctx, clusters, client.HasLabels{v1.BuiltForLabel}); err != nil {
		return nil, fmt.Errorf("listing the Clusters: %w", err)
	}
	var names []string
	for _, cluster := range clusters.Items {
		recorded, _ := snapshot.CutHash(cluster.Annotations[v1.RevisionAnnotation])
		if metav1.HasAnnotation(cluster.ObjectMeta, v1.OrphanedAnnotation) || recorded != profile {
			continue
		}
		tenant, err := Get[v1.TenantCluster](ctx, live, cluster.Namespace, cluster.Name)
		if err != nil {
			return nil, err
		}
		if tenant != nil && tenant.DeletionTimestamp == nil && tenant.Spec.Profile != profile {
			names = append(names, cluster.Namespace+"/"+cluster.Name)
		}
	}
	return names, nil
}
