package main

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// succession is what the rules know of a MachineDeployment's past. A pool that is added while a removed one still exists
// is that pool renamed, even if two edits did it, and so gets its count.
type succession struct {
	pool        string
	isSuccessor bool
	// owed is the most that a successor can be brought to: what a removed pool had or was owed, or a count declared since.
	owed int32
}

func poolOf(spec *tenancyv1.TenantClusterSpec, name string) *tenancyv1.Pool {
	if i := slices.IndexFunc(spec.Workers, func(pool tenancyv1.Pool) bool { return pool.Name == name }); i >= 0 {
		return &spec.Workers[i]
	}
	return nil
}

// declaredCount is the count that a pool's declaration brings it to, at least.
func declaredCount(pool *tenancyv1.Pool) int32 {
	return max(ptr.Deref(pool.Replicas, 0), ptr.Deref(pool.Autoscaling, tenancyv1.Autoscaling{}).Min)
}

// removedPools are the cluster's MachineDeployments whose pool the spec does not have.
func (r *replay) removedPools(cluster client.ObjectKey, spec *tenancyv1.TenantClusterSpec) (removed []types.UID) {
	for uid := range r.counts[cluster] {
		if past := r.successions[uid]; past != nil && spec != nil && poolOf(spec, past.pool) == nil {
			removed = append(removed, uid)
		}
	}
	return removed
}

// noteNewPool comes before the MachineDeployment is counted.
func (r *replay) noteNewPool(cluster client.ObjectKey, object client.Object, specs []*tenancyv1.TenantClusterSpec) {
	past := &succession{pool: object.GetLabels()[tenancyv1.PoolLabel]}
	r.successions[object.GetUID()] = past
	for _, spec := range specs {
		if spec == nil || poolOf(spec, past.pool) == nil {
			continue
		}
		for _, uid := range r.removedPools(cluster, spec) {
			past.isSuccessor = true
			past.owed = max(past.owed, r.counts[cluster][uid], r.successions[uid].owed, declaredCount(poolOf(spec, past.pool)))
		}
	}
}

// noteDeclared raises what the cluster's successors are owed.
func (r *replay) noteDeclared(cluster client.ObjectKey, spec *tenancyv1.TenantClusterSpec) {
	if len(r.removedPools(cluster, spec)) == 0 {
		return
	}
	for uid := range r.counts[cluster] {
		if past := r.successions[uid]; past != nil && past.isSuccessor && poolOf(spec, past.pool) != nil {
			past.owed = max(past.owed, declaredCount(poolOf(spec, past.pool)))
		}
	}
}

// renameAsks says whether taking a removed pool's place accounts for a move of a pool.
func (r *replay) renameAsks(cluster client.ObjectKey, spec *tenancyv1.TenantClusterSpec, uid types.UID, from, to int32) bool {
	past := r.successions[uid]
	pool := poolOf(spec, past.pool)
	return pool != nil && pool.Replicas == nil && from < to && to <= past.owed && len(r.removedPools(cluster, spec)) > 0
}
