package pace

import (
	"cmp"
	"fmt"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// Waypoint is the version that the control plane may have now, on its way to that of a resolved spec. It goes one minor
// at a time, and only once the pools that follow it have caught up. It is the spec's own if the profile lacks a minor between.
func Waypoint(profile *v1.TenantProfileSpec, spec *v1.TenantClusterSpec, groups snapshot.Groups) string {
	g, want := groups.ControlPlane, version.Normalize(spec.Version)
	if g == nil || g.Spec.Version == "" || !isLaterMinor(spec.Version, g.Spec.Version) {
		return want
	}
	minor, next := version.Minor(g.Spec.Version), want
	for between := version.Minor(want) - 1; between > minor; between-- {
		if next = blueprint.NewestPatch(profile.Versions, between); next == "" {
			return want
		}
	}
	switch {
	case !isMidUpgrade(spec, groups):
		return next
	case len(profile.Versions) == 0, blueprint.Offer(profile, g.Spec.Version) != nil:
		return g.Spec.Version
	}
	return cmp.Or(blueprint.NewestPatch(profile.Versions, minor), next)
}

// isMidUpgrade reports whether the control plane, or a pool that is to follow it, still has machines of an earlier minor.
func isMidUpgrade(spec *v1.TenantClusterSpec, groups snapshot.Groups) bool {
	minor := version.Minor(groups.ControlPlane.Spec.Version)
	for i := range spec.Workers {
		follows := version.Minor(blueprint.PoolVersion(spec, &spec.Workers[i])) > minor
		for _, g := range groups.OfPool(&spec.Workers[i]) {
			// With no MachineSet to tell what its machines run, it may just have been given the version.
			oldest, isUnknown := g.OldestVersion(), len(g.Running) == 0 && g.Current > 0 && !g.Observed
			if isBehind := oldest != "" && version.Minor(oldest) < minor; follows && (isBehind || isUnknown) {
				return true
			}
		}
	}
	return version.Minor(groups.ControlPlane.OldestVersion()) < minor
}

// atWaypoint returns the blueprint of the version that the cluster may have now.
func atWaypoint(bp *blueprint.Blueprint, groups snapshot.Groups) (*blueprint.Blueprint, error) {
	waypoint, in := Waypoint(bp.Profile, &bp.Tenant.Spec, groups), bp.Inputs
	if waypoint == bp.Version {
		return bp, nil
	}
	in.Tenant = blueprint.AtVersion(bp.Tenant, waypoint)
	between, errs := blueprint.Resolve(in)
	if len(errs) > 0 {
		return nil, fmt.Errorf("the upgrade to %s goes through %s: %s", bp.Version, waypoint, blueprint.Describe(errs))
	}
	return between, nil
}
