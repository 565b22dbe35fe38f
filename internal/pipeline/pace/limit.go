package pace

import (
	"slices"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// fitLimit scales down first, then shares out the room under the limit and the quota: the control plane all the way or
// not at all, then the successors of removed pools, whose machines make that room, then pool by pool.
// What a cloud may add to a pool comes last.
func (s *Decision) fitLimit(limit limits.Limit, groups snapshot.Groups) {
	var growing []*Target
	byRef := map[limits.Ref]*Target{}
	for i := range s.Targets {
		t := &s.Targets[i]
		t.Replicas.grant(t.Replicas.asked())
		if t.Hosted || (t.Live != nil && t.Live.Deleting) {
			continue
		}
		byRef[t.ref()] = t
		if t.Grows() || (t.Quota.Capacity != nil && t.changesTemplate()) {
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
			scalables[i].Replicas = min(scalables[i].Replicas, t.Replicas.asked())
			scalables[i].Capacity = t.Quota.counted
		}
	}
	room := limit.Room(limits.Desired(scalables) + limits.Desired(groups.Lingering))
	quota := &quotaRoom{quota: groups.Quota.Quota, used: groups.Quota.Total(scalables)}
	for name, amount := range groups.Quota.Lingering {
		quota.used[name] += amount
	}
	grow := func(t *Target, from, to int64) int64 {
		growth := quota.fit(t, min(max(0, to-from), room))
		if t.ID.IsControlPlane() && from+growth < to {
			growth = 0
		}
		quota.take(t, growth)
		room -= growth
		return from + growth
	}
	sizes := map[*Target]int64{}
	for _, t := range growing {
		r := &t.Replicas
		quota.takeCapacity(t)
		if !r.Grows() {
			continue
		}
		sizes[t] = grow(t, r.counted, max(r.Want, r.held))
		if t.ID.IsControlPlane() && t.Live == nil && sizes[t] < r.Want {
			quota.reservedBy = t.Quota.Shortage
		}
	}
	for _, t := range growing {
		r := &t.Replicas
		size, grows := sizes[t]
		if !grows {
			continue
		}
		r.grant(grow(t, size, r.Max))
		if r.CappedByLimit() {
			canStartSmaller := !t.ID.IsControlPlane() && (r.Declared || r.Initial || t.Bounds != nil) && r.Granted >= t.Pool.MinReplicas()
			r.Withheld = t.Live == nil && !canStartSmaller
			t.delayMinimum()
		}
	}
}

func (t Target) ref() limits.Ref {
	if t.ID.IsControlPlane() {
		return limits.Ref{Kind: limits.KindControlPlane, Name: t.Name}
	}
	return refOf(t.Key())
}

func refOf(key snapshot.Key) limits.Ref { return limits.Ref{Kind: key.Kind, Name: key.Name} }

// IsCapped reports whether the limit or a quota keeps a group from what it is asked to be.
func (s *Decision) IsCapped() bool {
	return slices.ContainsFunc(s.Targets, func(t Target) bool { return t.Replicas.CappedByLimit() || t.Quota.KeepsCapacity })
}
