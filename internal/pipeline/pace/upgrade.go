package pace

import (
	"slices"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// orderUpgrade says which groups may not change their version and templates yet.
func (s *Decision) orderUpgrade(bp *blueprint.Blueprint, groups snapshot.Groups) {
	waiting := waitingPools(bp, groups)
	for i := range s.Workers() {
		switch t := &s.Workers()[i]; {
		case t.Live == nil || t.Live.Deleting:
		case t.ChangesProviderKind():
			t.Deferred = DeferredOtherKind
		case slices.Contains(waiting, t.ID.Pool) && version.Compare(t.Live.Spec.Version, t.Spec.Version) < 0:
			t.Deferred = DeferredForUpgrade
		case newerVersion(t.Live, t.Spec.Version) != "":
			t.Deferred = DeferredNoDowngrade
		case t.Spec != t.Live.Spec && t.WouldStrand():
			t.Deferred = DeferredCannotJoin
		}
	}
}

// WouldStrand reports whether the target replaces a running machine by one that cannot join.
func (t Target) WouldStrand() bool {
	if !t.CannotJoin || t.Live == nil || t.Replicas.Want == 0 {
		return false
	}
	if len(t.Live.Machines) == 0 {
		return t.Live.Current > 0 && t.Live.Spec != t.Spec
	}
	return slices.ContainsFunc(t.Live.Machines, func(m snapshot.Machine) bool { return m.HasNode && m.Spec != t.Spec })
}

func (s *Decision) keepWaitingGroups() {
	for i := range s.Targets {
		if t := &s.Targets[i]; t.Deferred != "" {
			t.keep(s.Blueprint)
		}
	}
}

// keep leaves the group on its live version and templates, so that it takes the new ones in a single rollout.
func (t *Target) keep(bp *blueprint.Blueprint) {
	t.Spec = t.Live.Spec
	// They are still repaired, if the blueprint can still produce them.
	t.Templates, _ = bp.PoolTemplates(*t.Pool, t.ID.FailureDomain, t.Name, t.Spec.Version)
	if t.Templates.Machine != nil && !snapshot.SpecFrom(t.Spec.Version, t.Templates).HasMachinesOf(t.Spec) {
		t.Templates.Machine = nil
	}
	if t.Templates.Bootstrap != nil && snapshot.KeyOf(t.Templates.Bootstrap) != t.Spec.Bootstrap {
		t.Templates.Bootstrap = nil
	}
}

// waitingPools are those that must keep their version for now. The control plane is upgraded first, then one pool at a time.
func waitingPools(bp *blueprint.Blueprint, groups snapshot.Groups) []string {
	var behind, begun []string
	for _, pool := range bp.Pools {
		var isBehind, hasBegun, isRolling bool
		for _, g := range groups.OfPool(&pool.Pool) {
			if g.ID.IsMachinePool != pool.IsMachinePool() {
				continue // It is being removed.
			}
			isBehind = isBehind || version.Compare(g.Spec.Version, string(pool.Version)) < 0
			hasBegun = hasBegun || g.Spec.Version == string(pool.Version)
			isRolling = isRolling || isUpgrading(g, bp.Version)
		}
		if isBehind {
			behind = append(behind, pool.Name)
		}
		if isRolling || (isBehind && hasBegun) {
			begun = append(begun, pool.Name)
		}
	}
	controlPlane := groups.ControlPlane
	upgraded := controlPlane != nil && len(controlPlane.Running) > 0 && version.Reached(controlPlane.Running[0], bp.Version)
	if len(behind) == 0 || !upgraded {
		return behind
	}
	next := append(begun, behind...)[0]
	return slices.DeleteFunc(behind, func(pool string) bool { return pool == next })
}

// isUpgrading is true until the new machines are ready, even if the old ones have been deleted: a bad image must stop at
// one pool. It ends with the rollout, since a kubelet may spell its version so that it never seems to have arrived.
func isUpgrading(g *snapshot.Group, controlPlane string) bool {
	return !g.RolledOut && (g.Spec.Version == controlPlane || g.OldestVersion() != g.Spec.Version)
}
