package pace

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Removal is what becomes of a group whose pool is no longer declared.
type Removal struct {
	Group *snapshot.Group
	// Delete is true once it may be deleted. Until then it has Replicas.
	Delete   bool
	Replicas int64
	// KeptByLimit is true if it stays because deleting its machines would make no room for their successors.
	KeptByLimit bool
	// Asleep is true while hibernation takes it to zero, which comes before its deletion.
	Asleep bool
	// KeptAwake says why the cluster could not get these machines back after hibernation, or is empty.
	KeptAwake string
}

// canShrink is false if fewer replicas would make no room, as in a pool that counts as its cloud's maximum.
func (r Removal) canShrink() bool { return !r.Group.Deleting && r.Group.Cloud.Max == 0 }

// isShrinking is true while the last machine that it gave up is still being deleted. The surge of a rollout is no such
// machine, and stays for ever if the rollout is stuck.
func (r Removal) isShrinking() bool {
	g := r.Group
	isOnlySurge := g.IsReplacing && g.Current <= int64(len(g.Machines))
	return !g.Observed || (g.Current > r.Replicas && !isOnlySurge)
}

// BlockingCloudPool names a removed pool that can give up no room, while another lacks room for its machines. It is empty if there is none.
func (s *Decision) BlockingCloudPool() string {
	i := slices.IndexFunc(s.Removals, func(r Removal) bool { return !r.Group.Deleting && !r.canShrink() })
	if i < 0 || !slices.ContainsFunc(s.Workers(), func(t Target) bool { return t.Replicas.lacksMachines() }) {
		return ""
	}
	return s.Removals[i].Group.ID.Pool
}

func removals(bp *blueprint.Blueprint, groups snapshot.Groups) []Removal {
	declared := sets.New[snapshot.GroupID]()
	for i := range bp.Pools {
		declared.Insert(snapshot.GroupIDs(&bp.Pools[i])...)
	}
	var out []Removal
	for _, g := range groups.Workers {
		if !declared.Has(g.ID) {
			out = append(out, Removal{Group: g, Delete: !g.Deleting, Replicas: g.Replicas})
		}
	}
	return out
}

// pairings are what two pools can have in common, the surest first. A pool keeps its name, and none of its groups, when
// it gets other failure domains, or changes to or from a MachinePool.
var pairings = []func(name, shape string) string{
	func(name, _ string) string { return name },
	func(_, shape string) string { return shape },
	func(_, _ string) string { return "" },
}

// pairPools finds the groups of the removed pool that each new pool replaces. A pair is plain if its pools have one name,
// or are the only ones of their shape, or the only ones left. It is recorded on the successor, which is then no longer new.
func pairPools(bp *blueprint.Blueprint, groups snapshot.Groups, removed []Removal) map[string][]*snapshot.Group {
	leaving := map[string][]*snapshot.Group{}
	for _, r := range removed {
		if !r.Group.Deleting {
			leaving[r.Group.ID.Pool] = append(leaving[r.Group.ID.Pool], r.Group)
		}
	}
	if len(leaving) == 0 {
		return nil
	}
	pairs := map[string][]*snapshot.Group{}
	unpaired := maps.Clone(leaving)
	for _, g := range groups.Workers {
		if predecessor := leaving[g.Predecessor]; predecessor != nil {
			pairs[g.ID.Pool] = predecessor
			delete(unpaired, g.Predecessor)
		}
	}

	for _, keyOf := range pairings {
		arriving := map[string][]string{}
		candidates := map[string][]string{}
		for i := range bp.Pools {
			if pool := &bp.Pools[i]; pairs[pool.Name] == nil && !hasGroups(pool, groups) {
				key := keyOf(pool.Name, autoscaler.Shape(pool.MachineType, pool.Labels, pool.Taints))
				arriving[key] = append(arriving[key], pool.Name)
			}
		}
		for name, members := range unpaired {
			key := keyOf(name, members[0].Shape)
			candidates[key] = append(candidates[key], name)
		}
		for key, names := range arriving {
			if len(names) == 1 && len(candidates[key]) == 1 {
				pairs[names[0]] = unpaired[candidates[key][0]]
				delete(unpaired, candidates[key][0])
			}
		}
	}
	// After two renames in a row, the first pool may outlast the second, and its machines are still owed a successor.
	for _, g := range groups.Workers {
		if g.Predecessor != "" && pairs[g.ID.Pool] == nil && g.Ready < g.Inherited {
			pairs[g.ID.Pool] = leaving[slices.Min(slices.Collect(maps.Keys(leaving)))]
		}
	}
	return pairs
}

// hasGroups does not count the groups that a pool leaves behind when it changes to or from a MachinePool.
func hasGroups(pool *blueprint.Pool, groups snapshot.Groups) bool {
	return slices.ContainsFunc(groups.OfPool(&pool.Pool), func(g *snapshot.Group) bool { return g.ID.IsMachinePool == pool.IsMachinePool() })
}

// paceRemovals deletes removed pools once no other is scaling up. Where the limit or a quota keeps another small, they
// make room for it a machine at a time.
func (s *Decision) paceRemovals(limit limits.Limit, groups snapshot.Groups) {
	for i := range s.Removals {
		s.Removals[i].Delete = false
	}
	if len(s.Removals) == 0 || slices.ContainsFunc(s.Workers(), Target.isScalingUp) {
		return
	}
	capped := slices.ContainsFunc(s.Workers(), func(t Target) bool { return t.Replicas.lacksMachines() })
	kept := capped && !s.makesRoom(limit, groups)
	for i := range s.Removals {
		switch r := &s.Removals[i]; {
		case r.Group.Deleting, r.KeptAwake != "":
		case s.Blueprint.Asleep && !r.Group.IsEmpty() && !r.Group.ID.IsMachinePool:
			r.Asleep = true
			r.Replicas = 0
		case kept, capped && !r.canShrink():
			r.KeptByLimit = true
		case !capped || r.Replicas == 0:
			r.Delete = true
		case r.isShrinking():
			return
		default:
			r.Replicas--
			return
		}
	}
}

func (t Target) isScalingUp() bool {
	if t.Live == nil {
		return !t.Replicas.Withheld
	}
	return t.WaitsForAutoscaler || t.Live.Deleting || t.Live.ScalingUp() || t.Live.Replicas != t.Replicas.Granted || t.Live.Spec != t.Spec
}

// makesRoom reports whether every machine that the removed pools lose is either replaced, or was not asked for any more.
// Above the limit, the first ones to be deleted make no room at all.
func (s *Decision) makesRoom(limit limits.Limit, groups snapshot.Groups) bool {
	var freed, needed int64
	for _, r := range s.Removals {
		if r.canShrink() {
			freed += r.Replicas
		}
	}
	var successors []Target
	for _, t := range s.Workers() {
		// With no plain pair, any pool that has no machine yet may be meant as the successor.
		isSuccessor := t.Predecessor != "" || t.Replicas.Granted == 0
		if !isSuccessor || !t.Replicas.lacksMachines() {
			continue
		}
		if t.CannotJoin {
			return false
		}
		successors = append(successors, t)
		needed = needed + t.Replicas.Want - t.Replicas.Granted
	}
	if fits := s.makesRoomInQuota(groups, successors); !fits || limit.Nodes == nil {
		return fits
	}
	above := limits.Desired(groups.Scalables) + limits.Desired(groups.Lingering) - int64(*limit.Nodes)
	return needed == 0 || above <= 0 || freed-above >= needed
}
