package main

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// past is what the rules know of a MachineDeployment. A pool that is added while a removed one still exists
// is that pool renamed, even if two edits did it, and so gets its count.
type past struct {
	pool        string
	counts      timeline[int32]
	deleted     time.Time
	isSuccessor bool
	// owed is the most that a successor can be brought to: what a removed pool had or was owed, or a count declared since.
	owed int32
}

// pasts are those of all that one cluster has had.
type pasts map[types.UID]*past

func poolOf(spec *tenancyv1.TenantClusterSpec, name string) *tenancyv1.Pool {
	if spec == nil {
		return nil
	}
	if i := slices.IndexFunc(spec.Workers, func(pool tenancyv1.Pool) bool { return pool.Name == name }); i >= 0 {
		return &spec.Workers[i]
	}
	return nil
}

// declaredCount is the count that a pool's declaration brings it to, at least.
func declaredCount(pool *tenancyv1.Pool) int32 {
	return max(ptr.Deref(pool.Replicas, 0), ptr.Deref(pool.Autoscaling, tenancyv1.Autoscaling{}).Min)
}

// removed are those that existed within the grace, and whose pool the spec does not have.
func (all pasts) removed(spec *tenancyv1.TenantClusterSpec, now time.Time) (removed []*past) {
	for _, g := range all {
		if poolOf(spec, g.pool) == nil && (g.deleted.IsZero() || now.Sub(g.deleted) <= *grace) {
			removed = append(removed, g)
		}
	}
	return removed
}

// note records a write to a MachineDeployment. specs are those within the grace.
func (all pasts) note(object client.Object, gone bool, count int32, specs []*tenancyv1.TenantClusterSpec, now time.Time) {
	g := all[object.GetUID()]
	if g == nil {
		g = all.newPast(object.GetLabels()[tenancyv1.PoolLabel], specs, now)
		all[object.GetUID()] = g
	}
	g.counts = g.counts.then(now, count)
	if gone && g.deleted.IsZero() {
		g.deleted = now
	}
}

func (all pasts) newPast(name string, specs []*tenancyv1.TenantClusterSpec, now time.Time) *past {
	g := &past{pool: name}
	for _, spec := range specs {
		pool := poolOf(spec, name)
		if pool == nil {
			continue
		}
		for _, old := range all.removed(spec, now) {
			g.isSuccessor = true
			g.owed = max(g.owed, slices.Max(old.counts.lately(now, 0)), old.owed, declaredCount(pool))
		}
	}
	return g
}

// noteDeclared raises what the successors are owed.
func (all pasts) noteDeclared(spec *tenancyv1.TenantClusterSpec, now time.Time) {
	for _, g := range all {
		if pool := poolOf(spec, g.pool); pool != nil && g.isSuccessor && len(all.removed(spec, now)) > 0 {
			g.owed = max(g.owed, declaredCount(pool))
		}
	}
}

// renameAsks says whether taking a removed pool's place accounts for a move of a pool.
func (all pasts) renameAsks(spec *tenancyv1.TenantClusterSpec, uid types.UID, from, to int32, now time.Time) bool {
	pool := poolOf(spec, all[uid].pool)
	return pool != nil && pool.Replicas == nil && from < to && to <= all[uid].owed && len(all.removed(spec, now)) > 0
}
