package admit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
)

// cost is what an edit does to the machines of one pool, or of the control plane.
type cost struct {
	replaced, removed int64
	// atRisk are the machines that a new rule, such as a health check, may replace.
	atRisk int64
	// strands is true if the replaced machines' successors could not join. cannotGrow is true if new ones could not.
	strands, cannotGrow bool
	// strandsRollout is true if a rollout that is under way could not finish.
	strandsRollout bool
}

// machines warns of every machine that the edit costs, and refuses to replace one whose successor could not join.
func (c *clusterValidator) machines(before, after *blueprint.Blueprint) {
	if after == nil {
		return
	}
	end, err := pace.End(after, c.Groups)
	if err != nil {
		return
	}
	c.roomInQuota(end)
	var earlier *pace.Step
	if before != nil {
		earlier, _ = pace.End(before, c.Groups) // Without it, the end state is compared with what runs.
	}
	c.hibernation(earlier, end)
	c.bounds(end)
	costs := costsOf(earlier, end)
	for _, pool := range slices.Sorted(maps.Keys(costs)) {
		c.reportCost(pool, costs[pool])
	}
}

func (c *clusterValidator) reportCost(pool string, cost *cost) {
	path, of := specPath.Child("controlPlane"), "the control plane"
	if pool != "" {
		path, of = workersPath, "pool "+pool
	}
	if i := poolIndex(c.Tenant, pool); i >= 0 {
		path = workersPath.Index(i)
	}
	const tooOld = "kubeadm cannot add machines to a pool on an older minor than its control plane"
	switch {
	case cost.strands && c.Old != nil:
		c.refuse(ReasonUpgrade, path, "this would replace %s of %s, but %s: upgrade the pool, in this edit or before it", machineCount(cost.replaced), of, tooOld)
		return
	case cost.strandsRollout:
		c.refuse(ReasonUpgrade, path, "%s is still replacing its machines, and %s: wait until it has finished, or upgrade it too", of, tooOld)
		return
	case cost.cannotGrow:
		c.warn(path.Child("version"), "%s cannot grow, since %s: upgrade the pool", of, tooOld)
	}
	if cost.replaced > 0 {
		c.warn(path, "this replaces %s of %s", machineCount(cost.replaced), of)
	}
	if cost.atRisk > 0 {
		c.warn(path, "this may replace up to %s of %s", machineCount(cost.atRisk), of)
	}
	if cost.removed > 0 {
		c.warn(path, "this removes %s of %s", machineCount(cost.removed), of)
	}
}

// costsOf compares two end states, by pool. What the earlier one costs too is not this edit's doing.
func costsOf(before, after *pace.Step) map[string]*cost {
	costs := map[string]*cost{}
	of := func(pool string) *cost {
		if costs[pool] == nil {
			costs[pool] = &cost{}
		}
		return costs[pool]
	}
	for _, change := range pace.Changes(before, after) {
		t, from := change.To, change.From
		if from == nil || t.Replicas.Want < from.Replicas.Want {
			of(t.ID.Pool).removed += t.Removed().Count
		}
		switch change.Effect {
		case pace.Replaces:
			of(t.ID.Pool).replaced += t.Replaced().Count
			of(t.ID.Pool).strands = of(t.ID.Pool).strands || t.WouldStrand()
		case pace.MayReplace:
			of(t.ID.Pool).atRisk += t.Replaced().Count
		}
		if from != nil && !from.CannotJoin && t.WouldStrand() {
			of(t.ID.Pool).strandsRollout = true
		}
		if t.CannotJoin && (t.Bounds != nil || t.Replicas.Grows()) {
			of(t.ID.Pool).cannotGrow = true
		}
	}
	earlier := lossesOf(before)
	for pool, now := range lossesOf(after) {
		// Of a pool that was leaving already, the edit costs the machines whose successors it takes away.
		was := earlier[pool]
		of(pool).replaced += max(0, now.replaced-was.replaced)
		of(pool).removed += max(0, now.removed-was.removed)
	}
	return costs
}

// lossesOf says, of each removed pool or failure domain, how many machines have a successor and how many have none.
func lossesOf(step *pace.Step) map[string]cost {
	if step == nil {
		return nil
	}
	successors, losses := map[string]int64{}, map[string]cost{}
	for _, t := range step.Workers() {
		successors[t.Predecessor] += t.Replicas.Want
	}
	for _, r := range step.Removals {
		if r.Group.Deleting {
			continue
		}
		pool, machines := r.Group.ID.Pool, pace.MachinesOf(r.Group).Count
		replaced := min(machines, successors[pool])
		successors[pool] -= replaced
		losses[pool] = cost{replaced: losses[pool].replaced + replaced, removed: losses[pool].removed + machines - replaced}
	}
	return losses
}

func machineCount(n int64) string { return plural(n, "machine") }

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
