// Package impact says what a change does to one cluster: which machines it costs, what keeps it from being rolled out,
// and what is refused in it. Admission, turns, expiry, adoption and tenantry plan ask it, and count no machines themselves.
// It is pure, and imports injection, render and what that imports.
//
// Assess takes a cluster's blueprints before and after a change, and its live groups. It gives the blockers, and the machines
// that are replaced, removed or at risk, now or at a set time. Refuse gives the values that a change must not bring. The
// controller applies Refuse before a first build, and before a cluster takes a revision or another profile. A plan asks about
// single fields, since drift has no earlier target.
//
// Two bounds hold whatever the profile's limits. A maxSurge or maxUnavailable above 100,000 would overflow in Cluster API. A new
// minReadySeconds above 3600 would keep a rollout's surge machines for too long.
package impact

import (
	"reflect"
	"slices"
	"time"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Assessment is what going from one blueprint to another does to a cluster's live groups.
type Assessment struct {
	// Before and After are where the cluster ends up without the change, and with it. Before may be nil.
	Before, After *pace.Decision
	// Groups are in the order of After's targets.
	Groups []GroupChange
	// Costs are by pool. The control plane's key is empty.
	Costs map[string]Cost
	// Blockers are in the order of the groups.
	Blockers []Blocker
}

// GroupChange is one group's end target, without the change and with it.
type GroupChange struct {
	// From is nil for a group that the change adds.
	From   *pace.Target
	To     pace.Target
	Effect Effect
}

// Cost counts what a change does to machines. What would happen without it is not the change's doing.
type Cost struct {
	Replaced, Removed int64
	// AtRisk are the machines that a new rule, such as a health check, may replace.
	AtRisk int64
	// Scheduled are the machines that a rollout.after replaces at the time At.
	Scheduled int64
	At        time.Time
}

// Assess compares the ends of two blueprints. Without before, or if that leads nowhere, it compares with what runs.
func Assess(before, after *blueprint.Blueprint, live snapshot.Groups) (*Assessment, error) {
	end, err := pace.End(after, live)
	if err != nil {
		return nil, err
	}
	a := &Assessment{After: end, Costs: map[string]Cost{}}
	earlier := map[snapshot.GroupID]*pace.Target{}
	if before != nil {
		if start, err := pace.End(before, live); err == nil {
			a.Before = start
			for i := range start.Targets {
				earlier[start.Targets[i].ID] = &start.Targets[i]
			}
		}
	}

	for _, t := range end.Targets {
		change := GroupChange{From: earlier[t.ID], To: t}
		if change.From != nil {
			change.Effect = effectOf(*change.From, t)
		} else if t.Live != nil && !t.Hosted && t.Live.Spec != t.Spec {
			change.Effect = effectOfSpec(t.Live.Spec, t)
		}
		a.Groups = append(a.Groups, change)
		a.Blockers = append(a.Blockers, change.blockers()...)
		a.count(change)
	}
	a.countRemovedPools()
	return a, nil
}

// Total sums Replaced and AtRisk over the control plane and the pools.
func (a *Assessment) Total() Cost {
	var total Cost
	for _, cost := range a.Costs {
		total.Replaced += cost.Replaced
		total.AtRisk += cost.AtRisk
	}
	return total
}

// TouchesMachines reports whether the group has or is to get machines, and the change may replace them.
func (c GroupChange) TouchesMachines() bool { return c.Effect != InPlace && !c.To.IsEmpty() }

// Shrinks reports whether a group of machines is to ask for fewer than it does.
func (c GroupChange) Shrinks() bool {
	return c.To.Live != nil && !c.To.Hosted && c.To.Replicas.Want < c.To.Live.Replicas
}

// ChangesHealthCheck reports whether the group gets a new or another health check.
func (c GroupChange) ChangesHealthCheck() bool {
	return c.From != nil && changesHealthCheck(*c.From, c.To)
}

// ChangesHostedControlPlane reports whether the group is a hosted control plane that gets another spec.
func (c GroupChange) ChangesHostedControlPlane() bool {
	return c.To.Hosted && (c.From == nil || !reflect.DeepEqual(c.From.ControlPlane.Object["spec"], c.To.ControlPlane.Object["spec"]))
}

// isTakenBack is true of a pool that is to keep the spec that it has, since the earlier change was never written.
func (c GroupChange) isTakenBack() bool {
	t := c.To
	if t.ID.IsControlPlane() || t.Live == nil || c.From == nil {
		return false
	}
	return t.Live.Spec == t.Spec && !t.RolloutAfter.After(c.From.RolloutAfter.Time)
}

func (a *Assessment) count(c GroupChange) {
	t := c.To
	cost := a.Costs[t.ID.Pool]
	if c.From == nil || t.Replicas.Want < c.From.Replicas.Want {
		cost.Removed += Removed(t).Count
	}
	if c.Effect == Replaces && !c.isTakenBack() {
		cost.Replaced += Replaced(t).Count
	}
	if c.Effect == MayReplace {
		cost.AtRisk += Kept(t).Count
	}
	// A pool that is due to sleep and has its machines may be kept awake, by what an inspection has found.
	if c.Effect != InPlace && c.From != nil && c.From.Asleep && t.Asleep && t.LosesMachinesInSleep() {
		cost.AtRisk += Removed(t).Count
	}
	at := ScheduledRollout(a.After.Blueprint, t.ID.Pool)
	wasScheduled := a.Before != nil && at.Equal(ScheduledRollout(a.Before.Blueprint, t.ID.Pool))
	if !at.IsZero() && !wasScheduled {
		cost.Scheduled += Kept(t).Count
		cost.At = at
	}
	a.Costs[t.ID.Pool] = cost
}

// ScheduledRollout is the rollout.after of a pool, or of the control plane for no name, if that has yet to start.
func ScheduledRollout(bp *blueprint.Blueprint, pool string) time.Time {
	declared := bp.Tenant.Spec.ControlPlane.Rollout.After
	if pool != "" {
		i := slices.IndexFunc(bp.Pools, func(p blueprint.Pool) bool { return p.Name == pool })
		if i < 0 {
			return time.Time{}
		}
		declared = bp.Pools[i].Rollout.After
	}
	if !declared.After(bp.RolloutAfter[pool].Time) {
		return time.Time{}
	}
	return declared.Time
}

// countRemovedPools charges the change, of a pool that was leaving already, only with the successors that it takes away.
func (a *Assessment) countRemovedPools() {
	earlier := costOfRemovals(a.Before)
	for pool, now := range costOfRemovals(a.After) {
		cost := a.Costs[pool]
		cost.Replaced += max(0, now.Replaced-earlier[pool].Replaced)
		cost.Removed += max(0, now.Removed-earlier[pool].Removed)
		a.Costs[pool] = cost
	}
}

// costOfRemovals counts a machine of a removed pool or failure domain as replaced if it has a successor. end may be nil.
func costOfRemovals(end *pace.Decision) map[string]Cost {
	if end == nil {
		return nil
	}
	successors := map[string]int64{}
	for _, t := range end.Workers() {
		successors[t.Predecessor] += t.Replicas.Want
	}
	costs := map[string]Cost{}
	for _, r := range end.Removals {
		if r.Group.Deleting {
			continue
		}
		pool := r.Group.ID.Pool
		machines := MachinesOf(r.Group).Count
		replaced := min(machines, successors[pool])
		successors[pool] -= replaced

		cost := costs[pool]
		cost.Replaced += replaced
		cost.Removed += machines - replaced
		costs[pool] = cost
	}
	return costs
}
