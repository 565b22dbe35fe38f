package controllers

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// The manager must itself have each right that it gives an autoscaler.
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=serviceaccounts,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=roles;rolebindings,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=machinedeployments/scale;machinepools/scale,verbs=get;update
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=machines,verbs=update

// haltAutoscaler is the one write to a paused cluster's objects. It needs no plan, so a stall does not prevent it.
// The Deployment may be nil.
func (r *TenantCluster) haltAutoscaler(ctx context.Context, tenant *v1.TenantCluster, cluster *clusterv1.Cluster, deployment *appsv1.Deployment) error {
	why := snapshot.AutoscalerHalt(tenant, cluster)
	if why == "" || deployment == nil || ptr.Deref(deployment.Spec.Replicas, 1) == 0 || !snapshot.IsManaged(cluster, tenant.Name) {
		return nil
	}
	before := deployment.DeepCopy()
	deployment.Spec.Replicas = new(int32(0))
	err := r.Client.Patch(ctx, deployment, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}), client.FieldOwner(v1.HandOverFieldManager))
	if err == nil {
		log.FromContext(ctx).Info("Stopped the autoscaler", "object", describe(before), "reason", why)
	}
	return r.settle(ctx, "stopping", before, err)
}

// waitsForAutoscaler tells Tenantry's block-move annotation from anyone else's. clusterctl ignores the value.
const waitsForAutoscaler = "Tenantry removes this once the Cluster is paused and its cluster-autoscaler has stopped"

// blockMoveWhile has clusterctl wait, after it has paused the Cluster, until the autoscaler's pod has ended.
// clusterctl looks for the annotation before it pauses, and only on the kinds that it moves.
func blockMoveWhile(autoscalerRuns bool, tenant *v1.TenantCluster) {
	switch value, isSet := tenant.Annotations[clusterctlv1.BlockMoveAnnotation]; {
	case autoscalerRuns && !isSet:
		metav1.SetMetaDataAnnotation(&tenant.ObjectMeta, clusterctlv1.BlockMoveAnnotation, waitsForAutoscaler)
	case !autoscalerRuns && value == waitsForAutoscaler:
		delete(tenant.Annotations, clusterctlv1.BlockMoveAnnotation)
	}
}

// deleteAutoscaler deletes the Deployment first. An orphaned cluster loses it too: nothing would keep its Role current.
func (r *TenantCluster) deleteAutoscaler(ctx context.Context, reader observe.Reader, cluster *clusterv1.Cluster) error {
	objects, err := observe.AutoscalerObjects(ctx, reader, cluster, autoscaler.Kinds...)
	for _, object := range slices.Backward(objects) {
		if err == nil && object.GetDeletionTimestamp() == nil {
			err = r.delete(ctx, &object, "its TenantCluster is being deleted")
		}
	}
	return err
}
