package snapshot

import (
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// Placement is what decides whether a new cluster may be built in its namespace, under its name.
type Placement struct {
	// Namespace is nil if it cannot be seen.
	Namespace *corev1.Namespace
	// Clusters are those of the same name, in every namespace.
	Clusters []clusterv1.Cluster
	// Conflicting are the other TenantClusters of the same name, or of the same $(cluster.id) if the profile uses that.
	Conflicting []ConflictingCluster
}

// ConflictingCluster is another TenantCluster, with its profile.
type ConflictingCluster struct {
	Tenant  *v1.TenantCluster
	Profile *v1.TenantProfile
}

// UsesID reports whether the profile has the placeholder $(cluster.id).
func UsesID(profile *v1.TenantProfile) bool { return blueprint.Inputs{Profile: &profile.Spec}.UsesID() }
