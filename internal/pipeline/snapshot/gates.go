package snapshot

import (
	"maps"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// DeletionGates name the annotations that keep a cluster's deletion from starting. The Cluster may be nil.
func DeletionGates(tenant *v1.TenantCluster, cluster *clusterv1.Cluster) (gates []string) {
	add := func(kind string, annotations map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(annotations)) {
			if strings.HasPrefix(key, v1.BeforeDeleteAnnotationPrefix) {
				gates = append(gates, key+" of the "+kind)
			}
		}
	}
	add("TenantCluster", tenant.Annotations)
	if cluster != nil {
		add("Cluster", cluster.Annotations)
	}
	return gates
}

// DescribeDeletionGates says what a deletion that has gates waits for.
func DescribeDeletionGates(tenant *v1.TenantCluster, cluster *clusterv1.Cluster) string {
	return "the deletion waits for these annotations to be removed: " + strings.Join(DeletionGates(tenant, cluster), ", ")
}
