package snapshot

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
)

// MayHaveAutoscaler reports whether the Cluster records the kinds of an autoscaler, as it does before one is built.
func MayHaveAutoscaler(cluster metav1.Object) bool {
	kinds, _ := BuiltKinds(cluster)
	return slices.Contains(kinds, autoscaler.DeploymentKind)
}

// IsAutoscalerObject reports whether Tenantry built the object as a part of a cluster's autoscaler.
func IsAutoscalerObject(live *unstructured.Unstructured) bool {
	_, isResource := live.GetAnnotations()[v1.ResourceNameAnnotation]
	return !isResource && live.GetName() == autoscaler.Name(live.GetLabels()[v1.BuiltForLabel]) && slices.Contains(autoscaler.Kinds, live.GroupVersionKind())
}

// AutoscalerHalt says why the autoscaler must not run whatever is declared, or is empty. It would scale a paused
// Cluster, and one that a move left behind would keep the lead in the workload cluster. The Cluster may be nil.
func AutoscalerHalt(tenant *v1.TenantCluster, cluster *clusterv1.Cluster) string {
	if cluster != nil && cluster.DeletionTimestamp != nil {
		return "Cluster " + cluster.Name + " is being deleted"
	}
	return PauseReason(tenant, cluster)
}

// AutoscalerRuns reports whether the Deployment asks for a pod, or may still have one. It may be nil.
func AutoscalerRuns(deployment *appsv1.Deployment) bool {
	if deployment == nil {
		return false
	}
	status := deployment.Status
	return ptr.Deref(deployment.Spec.Replicas, 1) > 0 || status.ObservedGeneration < deployment.Generation ||
		status.Replicas > 0 || ptr.Deref(status.TerminatingReplicas, 0) > 0
}
