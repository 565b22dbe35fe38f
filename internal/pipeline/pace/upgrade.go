package pace

import (
	"slices"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// orderChanges says which groups may not change their version and templates yet. The control plane goes first, and
// then a few pools at a time. The pools that are short of quota take no place in that order.
func (s *Decision) orderChanges(groups snapshot.Groups, shortOfQuota []string) {
	for i := range s.Workers() {
		switch t := &s.Workers()[i]; {
		case t.Live == nil || t.Live.Deleting:
		case t.ChangesProviderKind():
			t.Deferred = DeferredOtherKind
		case t.isUpgrade():
		case newerVersion(t.Live, t.Spec.Version) != "":
			t.Deferred = DeferredNoDowngrade
		case t.Spec != t.Live.Spec && t.WouldStrand():
			t.Deferred = DeferredCannotJoin
		}
	}
	mustWait := func(t Target) bool {
		return t.Deferred == "" && (t.isUpgrade() || (t.replacesNodes() && !slices.Contains(shortOfQuota, t.ID.Pool)))
	}
	going := s.poolsThatMayChange(mustWait)
	controlPlane := groups.ControlPlane
	isUpgraded := controlPlane != nil && len(controlPlane.Running) > 0 && version.Reached(controlPlane.Running[0], s.Blueprint.Version)
	isReplacing := groups.ControlPlaneChanges || (controlPlane != nil && controlPlane.IsReplacing)
	for i := range s.Workers() {
		t := &s.Workers()[i]
		comesLater := !slices.Contains(going, t.ID.Pool) || isReplacing || (t.isUpgrade() && !isUpgraded)
		switch {
		case mustWait(*t) && comesLater:
			t.Deferred = DeferredForUpgrade
		case t.Deferred != "" || !t.isUpgrade():
		case newerVersion(t.Live, t.Spec.Version) != "":
			t.Deferred = DeferredNoDowngrade
		case t.WouldStrand():
			t.Deferred = DeferredCannotJoin
		}
	}
}

func (t Target) isUpgrade() bool {
	return t.Live != nil && !t.Live.Deleting && version.Compare(t.Live.Spec.Version, t.Spec.Version) < 0
}

// replacesNodes is false of a group that has nothing to lose, and so takes a fix at once.
func (t Target) replacesNodes() bool {
	g := t.Live
	if g == nil || g.Deleting || g.Spec == t.Spec || t.Replicas.Want == 0 {
		return false
	}
	return g.HasNodes()
}

// poolsThatMayChange are the first few of those that have begun, those that may just have, and those that are yet to.
func (s *Decision) poolsThatMayChange(mustWait func(Target) bool) []string {
	upgradesPools := slices.ContainsFunc(s.Workers(), Target.isUpgrade)
	var begun, unobserved, pending []string
	for _, t := range s.Workers() {
		g := t.Live
		if t.Predecessor != "" && (g == nil || !g.RolledOut) {
			begun = append(begun, t.ID.Pool)
		}
		if g == nil {
			continue
		}
		isPartlyUpgraded := upgradesPools && g.Spec.Version == t.Spec.Version &&
			slices.ContainsFunc(s.Workers(), func(other Target) bool { return other.ID.Pool == t.ID.Pool && other.isUpgrade() })
		if g.IsReplacing || isPartlyUpgraded || (upgradesPools && isUpgrading(g, s.Blueprint.Version)) {
			begun = append(begun, t.ID.Pool)
		}
		if mustWait(t) {
			pending = append(pending, t.ID.Pool)
		} else if !g.Observed && g.Current > 0 {
			unobserved = append(unobserved, t.ID.Pool)
		}
	}
	var pools []string
	for _, pool := range slices.Concat(begun, unobserved, pending) {
		if !slices.Contains(pools, pool) && len(pools) < max(1, s.Blueprint.MaxConcurrentPools) {
			pools = append(pools, pool)
		}
	}
	return pools
}

// poolsShortOfQuota are those that would change now, but for the quota.
func (s *Decision) poolsShortOfQuota() (pools []string) {
	for _, t := range s.Workers() {
		if t.Deferred == DeferredForQuota {
			pools = append(pools, t.ID.Pool)
		}
	}
	return pools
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

// isUpgrading is true until the new machines are ready, even if the old ones have been deleted: a bad image must stop at
// one pool. It ends with the rollout, since a kubelet may spell its version so that it never seems to have arrived.
func isUpgrading(g *snapshot.Group, controlPlane string) bool {
	return !g.RolledOut && (g.Spec.Version == controlPlane || g.OldestVersion() != g.Spec.Version)
}
