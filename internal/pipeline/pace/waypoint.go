package pace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// Waypoint is the version that the control plane may have now, on its way to that of a resolved spec. It goes one minor
// at a time, and only once the pools that follow it have caught up. It is the spec's own if the profile lacks a minor between.
func Waypoint(profile *v1.TenantProfileSpec, spec *v1.TenantClusterSpec, groups snapshot.Groups) string {
	g := groups.ControlPlane
	want := version.Normalize(spec.Version)
	if WaitsForHook(want, groups) {
		return g.Spec.Version
	}
	if g == nil || g.Spec.Version == "" || !isLaterMinor(spec.Version, g.Spec.Version) {
		return want
	}
	minor := version.Minor(g.Spec.Version)
	next := want
	for between := version.Minor(want) - 1; between > minor; between-- {
		next = blueprint.NewestPatch(profile.Versions, between)
		if next == "" {
			return want
		}
	}
	switch {
	case !isMidUpgrade(spec, groups):
		return next
	case len(profile.Versions) == 0, blueprint.Offer(profile, g.Spec.Version) != nil:
		return g.Spec.Version
	}
	if isAtWaypoint(groups) {
		// A revision that lacks the minor cannot be built, so the cluster keeps the one that it set out with.
		next = g.Spec.Version
	}
	return cmp.Or(blueprint.NewestPatch(profile.Versions, minor), next)
}

// WaitsForHook reports whether an annotation on the Cluster keeps the control plane from going to a version.
func WaitsForHook(want string, groups snapshot.Groups) bool {
	g := groups.ControlPlane
	return len(groups.UpgradeHooks) > 0 && g != nil && g.Spec.Version != "" && version.Compare(want, g.Spec.Version) > 0
}

// DescribeHooks says what an upgrade waits for.
func DescribeHooks(want string, hooks []string) string {
	return fmt.Sprintf("the upgrade to %s waits for the Cluster's annotation %s to be removed", want, strings.Join(hooks, ", "))
}

// isMidUpgrade reports whether the control plane, or a pool that is to follow it, has yet to finish leaving an earlier minor.
func isMidUpgrade(spec *v1.TenantClusterSpec, groups snapshot.Groups) bool {
	minor := version.Minor(groups.ControlPlane.Spec.Version)
	isEarlier := func(v string) bool { return v != "" && version.Minor(v) < minor }
	// New pools start on the new minor, and have caught up once they have taken over from the removed ones.
	isTakingOver := slices.ContainsFunc(groups.Workers, func(old *snapshot.Group) bool {
		isDeclared := slices.ContainsFunc(spec.Workers, func(pool v1.Pool) bool { return pool.Name == old.ID.Pool })
		return !isDeclared && !old.Deleting && isEarlier(old.OldestVersion())
	})
	for i := range spec.Workers {
		follows := version.Minor(blueprint.PoolVersion(spec, &spec.Workers[i])) > minor
		for _, g := range groups.OfPool(&spec.Workers[i]) {
			// With no MachineSet to tell what its machines run, it may just have been given the version.
			isUnknown := len(g.Running) == 0 && g.Current > 0 && !g.Observed
			isBehind := isEarlier(g.OldestVersion()) || slices.ContainsFunc(g.RollsFrom, isEarlier)
			// A pool that was created on the way has no earlier minor to show that it has yet to come up.
			isComingUp := isAtWaypoint(groups) && !g.RolledOut
			if follows && (isBehind || isUnknown || isTakingOver || isComingUp) {
				return true
			}
		}
	}
	return version.Minor(groups.ControlPlane.OldestVersion()) < minor
}

// isAtWaypoint is false of a minor that the tenant asked for. Naming the next one is how it gets past a version that does not boot.
func isAtWaypoint(groups snapshot.Groups) bool {
	return groups.Waypoint != "" && version.Minor(groups.Waypoint) == version.Minor(groups.ControlPlane.Spec.Version)
}

// CheckReachable returns why the cluster cannot start on its way to the blueprint's version, or nil.
func CheckReachable(bp *blueprint.Blueprint, groups snapshot.Groups) error {
	_, err := atWaypoint(bp, groups)
	return err
}

// atWaypoint returns the blueprint of the version that the cluster may have now, or why the control plane cannot take it.
func atWaypoint(final *blueprint.Blueprint, groups snapshot.Groups) (*blueprint.Blueprint, error) {
	bp := final
	if waypoint := Waypoint(final.Profile, &final.Tenant.Spec, groups); waypoint != final.Version {
		in := final.Inputs
		in.Tenant = blueprint.AtVersion(final.Tenant, waypoint)
		between, errs := blueprint.Resolve(in)
		if len(errs) > 0 {
			return nil, fmt.Errorf("the upgrade to %s goes through %s: %s", final.Version, waypoint, blueprint.Describe(errs))
		}
		bp = between
	}
	if errs := checkControlPlane(&bp.Tenant.Spec, groups); len(errs) > 0 {
		return nil, errors.New(blueprint.Describe(errs))
	}
	return bp, nil
}
