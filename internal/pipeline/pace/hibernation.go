package pace

import (
	"cmp"
	"fmt"
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// HibernationTimeout is what Tenantry declares as a pool's deletion timeout while its cluster is asleep. With no Node left
// to take the pods, a disruption budget would block a drain for ever. A timeout that someone else has set is left to them.
func HibernationTimeout(declared *int32, setByOthers bool) *int32 {
	if declared != nil && *declared > 0 {
		return declared
	}
	if declared == nil && setByOthers {
		return nil
	}
	return new(int32(snapshot.HibernationTimeoutSeconds))
}

// sizePool sizes the groups of one pool as if they had never slept, so that an edit means the same asleep and awake.
func sizePool(bp *blueprint.Blueprint, targets []Target, predecessor []*snapshot.Group, groups snapshot.Groups) {
	live := make([]*snapshot.Group, len(targets))
	for i := range targets {
		live[i] = targets[i].Live
		targets[i].Live = targets[i].Live.Awake(bp.Asleep)
	}
	awakePredecessor := make([]*snapshot.Group, len(predecessor))
	for i, g := range predecessor {
		awakePredecessor[i] = g.Awake(bp.Asleep)
	}
	setReplicas(targets, awakePredecessor, groups)

	for i := range targets {
		t := &targets[i]
		t.Live = live[i]
		if t.Live != nil {
			t.Replicas.counted = t.Live.Counted()
		}
		t.CannotWake = cannotWake(bp, *t, groups.Quota.Quota)
		isWaking := !bp.Asleep && t.Live != nil && t.Live.Hibernated != nil
		if isWaking && !t.Live.Hibernated.Scaled && !t.Replicas.Declared {
			t.Hibernated = t.size()
		}
	}
}

const webhookBlocksWaking = "a webhook in the cluster would refuse new Nodes or kube-system's pods: " +
	"change the one that the condition " + v1.DrainableCondition + " names, or set spec.hibernation.force"

// hibernatePools has each pool store its size, and ask for none. A window opens unattended, so it puts no pool to sleep
// unless all could wake now.
func (s *Decision) hibernatePools(groups snapshot.Groups) {
	spec := s.Blueprint.Tenant.Spec.Hibernation
	var noRoom error
	if !spec.Enabled {
		noRoom = s.checkRoomToWake(groups)
	}
	workers := s.Workers()
	// A pool that keeps its provider's minimum gives the webhook's pods a place to run.
	keepsWorkers := slices.ContainsFunc(workers, func(t Target) bool { return t.Pool.MinReplicas() > 0 })
	webhookBlocks := groups.Inspection.BlocksWaking() && !spec.Force && !keepsWorkers
	for i := range workers {
		t := &workers[i]
		if webhookBlocks && t.LosesMachinesInSleep() {
			t.stayAwake(webhookBlocksWaking)
			continue
		}
		isAwake := t.Live != nil && t.Live.Hibernated == nil && t.Live.Replicas > 0
		if noRoom != nil && isAwake && t.Replicas.Want > 0 {
			t.CannotWake = cmp.Or(t.CannotWake, noRoom.Error())
		}
		t.hibernate(groups.AutoscalerRuns)
	}
	s.keepRemovedPoolsAwake(webhookBlocks, noRoom)
}

// keepRemovedPoolsAwake keeps their machines while hibernation is refused and another pool is owed some. No pool grows until
// the cluster wakes, so after a rename the cluster would otherwise lose the machines that it is to keep.
func (s *Decision) keepRemovedPoolsAwake(webhookBlocks bool, noRoom error) {
	var why string
	for _, t := range s.Workers() {
		isOwed := t.Replicas.Withheld || (t.Hibernated != nil && t.Hibernated.Replicas > t.Replicas.Want)
		if !isOwed {
			continue
		}
		switch {
		case webhookBlocks:
			why = webhookBlocksWaking
		case noRoom != nil:
			why = noRoom.Error()
		default:
			why = cmp.Or(why, t.CannotWake)
		}
	}
	for i := range s.Removals {
		r := &s.Removals[i]
		// Even a pool that has slept may have the last Nodes for the webhook's pods.
		isNeeded := r.Group.Hibernated == nil || webhookBlocks
		if isNeeded && r.Replicas > 0 && !r.Group.Deleting {
			r.KeptAwake = why
		}
	}
}

// LosesMachinesInSleep is true of a pool that is awake, if only in part.
func (t Target) LosesMachinesInSleep() bool {
	return t.Live != nil && t.Live.Replicas > t.Pool.MinReplicas()
}

// stayAwake keeps a group's machines. It asks for no more, since growth would be refused.
func (t *Target) stayAwake(why string) {
	t.CannotWake = why
	has := t.Replicas.counted
	if t.Live.Hibernated != nil {
		// It has woken only in part, and is still owed the rest.
		t.Hibernated = t.size()
		t.Replicas = Replicas{Want: has, Declared: true, counted: has}
		t.Bounds = t.Live.Bounds
	} else if t.Replicas.asked() > has {
		t.Replicas = Replicas{Want: has, counted: has, Withheld: true}
	}
}

// checkRoomToWake returns the bound that the pools would pass if they were built anew, or nil.
func (s *Decision) checkRoomToWake(groups snapshot.Groups) error {
	var awake []limits.Scalable
	for _, t := range s.Targets {
		if !t.Hosted {
			capacity := limits.AmountsOf(s.machineTypeOf(t).Capacity)
			awake = append(awake, limits.Scalable{Ref: t.ref(), Replicas: t.Replicas.asked(), Capacity: capacity})
		}
	}
	for _, r := range s.Removals {
		leaving := limits.Scalable{Ref: refOf(r.Group.Key)}
		// No drain timeout reaches a pool that is being deleted, and with no Node to take their pods its machines may never go.
		if r.Group.Deleting {
			leaving.Replicas = r.Group.Current
			leaving.Capacity = r.Group.Capacity
		}
		awake = append(awake, leaving)
	}
	awake = withUnplanned(awake, groups)

	limit := s.Blueprint.Limit
	if nodes := limits.Desired(awake); !limit.Allows(nodes) {
		return fmt.Errorf("the cluster has %d nodes, and %s: lower the counts", nodes, limit)
	}
	if bound := groups.Quota.Exceeded(awake); bound != nil {
		return fmt.Errorf("%s, which has no room for new machines in their place: lower the counts, or ask for a higher quota", bound)
	}
	return nil
}

// hibernate takes a group to zero or to its provider's minimum, unless it could not come back, or its autoscaler may
// still be changing its count.
func (t *Target) hibernate(autoscalerRuns bool) {
	has := t.Replicas.counted
	switch {
	case t.CannotWake != "" && t.Live != nil && t.Live.Hibernated == nil:
		t.stayAwake(t.CannotWake)
	case autoscalerRuns && t.Live != nil && has > 0:
		t.Replicas = Replicas{Want: has, counted: has, Withheld: true}
		t.WaitsForAutoscaler = true
	default:
		t.Hibernated = t.size()
		t.Asleep = true
		t.Replicas = Replicas{Want: t.Pool.MinReplicas(), Declared: true, counted: has}
		t.Bounds = nil
	}
}

// finishWaking keeps the stored size only of the groups that have no room for all of it. Tenantry goes on owning their
// replicas, which is how a scale by someone else shows.
func (s *Decision) finishWaking() {
	for i := range s.Targets {
		switch t := &s.Targets[i]; {
		case s.Blueprint.Asleep || t.Hibernated == nil:
		case t.Replicas.lacksMachines():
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
	case t.Replicas.asked() == 0:
	case t.CannotJoin:
		return "kubeadm cannot add machines to a pool on an older minor than its control plane: upgrade the pool"
	case bp.Limit.Surge != nil && !t.ID.IsMachinePool && surge > int64(*bp.Limit.Surge):
		return fmt.Sprintf("its maxSurge comes to %d, and the profile allows %d: lower it", surge, *bp.Limit.Surge)
	case quota.OnCapacity() != nil && len(t.Pool.Type.Capacity) == 0:
		return fmt.Sprintf("its machine type %s gives no capacity, and %s: use another type", t.Pool.Type.Name, quota.OnCapacity())
	}
	return ""
}
