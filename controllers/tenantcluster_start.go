package controllers

import (
	"context"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// queueNewestFirst orders the pass over the whole fleet with which a manager starts. A pool that was scaled while no
// manager ran is among those written last, so their clusters go ahead of the others, and behind any new change.
func (r *TenantCluster) queueNewestFirst(ctx context.Context, q queue) {
	// A kind that cannot be listed leaves the order as it is, and each reconcile reports it.
	newest, _ := r.Cache.Newest(ctx, snapshot.MachineDeploymentKind, -handler.LowPriority-1)
	for rank, pool := range newest {
		add(q, pool.Namespace, pool.Cluster, -1-rank)
	}
}

// watchKindsInUse lists the kinds of the newest Cluster all at once. A reconcile would list one after the other.
func (r *TenantCluster) watchKindsInUse(ctx context.Context) {
	// As above, whatever fails here is left to the reconciles.
	newest, _ := r.Cache.Newest(ctx, clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind), 1)
	if len(newest) == 0 {
		return
	}
	cluster, _ := observe.Cluster(ctx, r.Cache, newest[0].Namespace, newest[0].Name)
	if cluster == nil || !snapshot.IsManaged(cluster, cluster.Name) {
		return
	}
	kinds, _ := snapshot.BuiltKinds(cluster)
	for _, ref := range []clusterv1.ContractVersionedObjectReference{cluster.Spec.ControlPlaneRef, cluster.Spec.InfrastructureRef} {
		if mapping, err := r.Cache.RESTMapper().RESTMapping(ref.GroupKind()); err == nil {
			kinds = append(kinds, mapping.GroupVersionKind)
		}
	}
	_ = r.Cache.Watch(ctx, append(kinds, snapshot.CoreKinds...)...)
}
