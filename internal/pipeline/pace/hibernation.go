package pace

import (
	"fmt"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// hibernationTimeoutSeconds bounds a drain, and then the detaching of volumes, where the pool does not.
const hibernationTimeoutSeconds = 300

// HibernationTimeout is what a pool's deletion timeout becomes while its cluster is asleep. With no Node left to take
// the pods, a disruption budget would block a drain for ever.
func HibernationTimeout(seconds *int32) *int32 {
	if seconds != nil && *seconds > 0 {
		return seconds
	}
	return new(int32(hibernationTimeoutSeconds))
}

// sizePool sizes the groups of one pool as if they had never slept, so that an edit means the same asleep and awake.
// In a cluster that is asleep it then stores that size, and asks for none.
func sizePool(bp *blueprint.Blueprint, targets []Target, predecessor []*snapshot.Group, groups snapshot.Groups) {
	live := make([]*snapshot.Group, len(targets))
	for i := range targets {
		live[i], targets[i].Live = targets[i].Live, targets[i].Live.Awake(bp.Asleep)
	}
	awakePredecessor := make([]*snapshot.Group, len(predecessor))
	for i, g := range predecessor {
		awakePredecessor[i] = g.Awake(bp.Asleep)
	}
	setReplicas(targets, awakePredecessor, groups)

	for i := range targets {
		t := &targets[i]
		if t.Live = live[i]; t.Live != nil {
			t.Replicas.counted = t.Live.Replicas
		}
		t.CannotWake = cannotWake(bp, *t, groups.Quota.Quota)
		if bp.Asleep {
			t.hibernate(groups.AutoscalerRuns)
		} else if t.Live != nil && t.Live.Hibernated != nil && !t.Live.Hibernated.Scaled && !t.Replicas.Declared {
			t.Hibernated = t.size()
		}
	}
}

// hibernate takes a group to zero, unless it could not come back, or its autoscaler may still be changing its count.
func (t *Target) hibernate(autoscalerRuns bool) {
	has := t.Replicas.counted
	unwritten := Replicas{Want: has, counted: has, Withheld: true}
	switch {
	case t.CannotWake != "" && t.Live != nil && t.Live.Hibernated == nil:
		if t.Replicas.Want > has {
			t.Replicas = unwritten // Its growth would be refused.
		}
	case autoscalerRuns && t.Live != nil && has > 0:
		t.Replicas, t.WaitsForAutoscaler = unwritten, true
	default:
		t.Asleep, t.Hibernated = true, t.size()
		t.Replicas, t.Bounds = Replicas{Declared: true, counted: has}, nil
	}
}

// finishWaking keeps the stored size only of the groups that have no room for all of it. Tenantry goes on owning their
// replicas, which is how a scale by someone else shows.
func (s *Step) finishWaking() {
	for i := range s.Targets {
		switch t := &s.Targets[i]; {
		case t.Asleep || t.Hibernated == nil:
		case t.Replicas.CappedByLimit():
			t.Replicas.Declared = true
		default:
			t.Hibernated = nil
		}
	}
}

func (t Target) size() *snapshot.Hibernated {
	size := &snapshot.Hibernated{Replicas: t.Replicas.Want}
	if t.Bounds != nil {
		size.Bounds = new(*t.Bounds)
	}
	return size
}

// cannotWake says why the group could not get its machines back once they had gone, or is empty.
func cannotWake(bp *blueprint.Blueprint, t Target, quota limits.Quota) string {
	switch surge := limits.Surge(t.Pool.Rollout.MaxSurge, int32(t.Replicas.Want)); {
	case t.Replicas.Want == 0:
	case t.CannotJoin:
		return "kubeadm cannot add machines to a pool on an older minor than its control plane: upgrade the pool"
	case bp.Limit.Surge != nil && surge > int64(*bp.Limit.Surge):
		return fmt.Sprintf("its maxSurge comes to %d, and the profile allows %d: lower it", surge, *bp.Limit.Surge)
	case quota.OnCapacity() != nil && len(t.Pool.Type.Capacity) == 0:
		return fmt.Sprintf("its machine type %s gives no capacity, and %s: use another type", t.Pool.Type.Name, quota.OnCapacity())
	}
	return ""
}
