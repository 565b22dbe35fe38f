package pace

import (
	"slices"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// fitLimit scales down first, then shares out the room under the limit and the quota: the control plane all the way or
// not at all, then the successors of removed pools, whose machines make that room, then pool by pool.
func (s *Step) fitLimit(limit limits.Limit, groups snapshot.Groups) {
	var growing []*Target
	byRef := map[limits.Ref]*Target{}
	for i := range s.Targets {
		t := &s.Targets[i]
		if t.Replicas.Granted = t.Replicas.Want; t.Hosted || (t.Live != nil && t.Live.Deleting) {
			continue
		}
		if byRef[t.ref()] = t; t.Grows() || (t.Charge.Capacity != nil && t.changesTemplate()) {
			growing = append(growing, t)
		}
	}
	if len(growing) == 0 {
		return
	}
	rank := func(t *Target) int {
		if t.ID.IsControlPlane() || t.Predecessor != "" {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(growing, func(a, b *Target) int { return rank(a) - rank(b) })
	scalables := slices.Clone(groups.Scalables)
	for i := range scalables {
		if t := byRef[scalables[i].Ref]; t != nil {
			scalables[i].Replicas, scalables[i].Capacity = min(scalables[i].Replicas, t.Replicas.Want), t.Charge.counted
		}
	}
	room, quota := limit.Room(limits.Desired(scalables)), &quotaRoom{quota: groups.Quota.Quota, used: groups.Quota.Total(scalables)}
	for _, t := range growing {
		r := &t.Replicas
		quota.takeCapacity(t)
		if !r.Grows() {
			continue
		}
		growth := quota.fit(t, min(r.Want-r.counted, room))
		if t.ID.IsControlPlane() && growth < r.Want-r.counted {
			growth = 0
		}
		quota.take(t, growth)
		room, r.Granted = room-growth, r.counted+growth
		if r.CappedByLimit() {
			canStartSmaller := !t.ID.IsControlPlane() && (r.Declared || r.Initial || t.Bounds != nil)
			r.Withheld = t.Live == nil && !canStartSmaller
			t.delayMinimum()
		}
		if r.Withheld && t.ID.IsControlPlane() {
			quota.reservedBy = t.Charge.Shortage
		}
	}
}

func (t Target) ref() limits.Ref {
	if t.ID.IsControlPlane() {
		return limits.Ref{Kind: limits.KindControlPlane, Name: t.Name}
	}
	return limits.Ref{Kind: limits.KindMachineDeployment, Name: t.Name}
}
