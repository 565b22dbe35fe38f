package snapshot

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/cluster-api/util/annotations"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// PauseReason says why no built object may be written, or is empty. The Cluster may be nil.
func PauseReason(tenant *v1.TenantCluster, cluster *clusterv1.Cluster) string {
	switch {
	case annotations.HasPaused(tenant):
		return "the TenantCluster has the annotation " + clusterv1.PausedAnnotation
	case IsMoving(tenant):
		return "clusterctl is moving the TenantCluster"
	case cluster != nil && ClusterPaused(cluster):
		return "Cluster " + cluster.Name + " is paused"
	}
	return ""
}

// ClusterPaused reports whether Cluster API leaves the Cluster alone.
func ClusterPaused(cluster *clusterv1.Cluster) bool {
	return ptr.Deref(cluster.Spec.Paused, false) || annotations.HasPaused(cluster)
}

// IsMoving reports whether clusterctl has copied the TenantCluster elsewhere and is about to delete it here.
func IsMoving(tenant metav1.Object) bool {
	_, moving := tenant.GetAnnotations()[clusterctlv1.DeleteForMoveAnnotation]
	return moving
}

// WasInitialized reports whether the TenantCluster is marked as having had a running control plane.
func WasInitialized(tenant *v1.TenantCluster) bool {
	_, marked := tenant.Annotations[v1.InitializedAnnotation]
	return marked
}
