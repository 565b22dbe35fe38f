package admit

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// versions refuses a version that the live groups cannot take. One that was there before must not block another edit.
func (c *clusterValidator) versions() {
	if c.Old == nil {
		c.errs = append(c.errs, pace.CheckVersions(c.nextSpec(c.Tenant, c.Groups), nil, c.Groups)...)
		return
	}
	groups := c.Groups
	if was := version.Normalize(c.inputsOf(c.Old).ResolvedTenant().Spec.Version); groups.ControlPlane == nil && snapshot.WasInitialized(c.Old) {
		groups.ControlPlane = &snapshot.Group{Spec: snapshot.MachineSpec{Version: was}, Joined: []string{was}} // It is yet to be restored.
	}
	before := c.nextSpec(c.Old, groups)
	known := pace.CheckVersions(before, nil, groups)
	for _, err := range pace.CheckVersions(c.nextSpec(c.Tenant, groups), before, groups) {
		if len(known) > 0 && impact.Identity(c.Old, known[0]) == impact.Identity(c.Tenant, err) {
			c.tolerate(err)
		} else {
			c.errs = append(c.errs, err.WithOrigin(ReasonUpgrade))
		}
	}
}

// inputsOf are those of the revision that the cluster is on, unless only the live profile has its version.
func (c *clusterValidator) inputsOf(tenant *v1.TenantCluster) blueprint.Inputs {
	in := c.Inputs
	in.Tenant = tenant
	in.Profile = cmp.Or(in.Profile, &v1.TenantProfile{})
	if in.Recorded != nil && offers(&in.Recorded.Spec, version.Normalize(in.Current().ResolvedTenant().Spec.Version)) {
		return in.Current()
	}
	return in.Latest()
}

func offers(profile *v1.TenantProfileSpec, normalized string) bool {
	return len(profile.Versions) == 0 || blueprint.Offer(profile, normalized) != nil
}

// nextSpec has the versions that the cluster would be given next. An edit to the very next minor is not queued behind an
// upgrade that is under way, so it is judged as it stands.
func (c *clusterValidator) nextSpec(tenant *v1.TenantCluster, groups snapshot.Groups) *v1.TenantClusterSpec {
	in := c.inputsOf(tenant)
	resolved := in.ResolvedTenant()
	isEdited := c.Old != nil && version.Minor(string(c.Old.Spec.Version)) != version.Minor(string(tenant.Spec.Version))
	if g := groups.ControlPlane; g == nil || (isEdited && version.Minor(string(resolved.Spec.Version)) == version.Minor(g.Spec.Version)+1) {
		return &resolved.Spec
	}
	if waypoint := pace.Waypoint(in.Profile, &resolved.Spec, groups); waypoint != version.Normalize(resolved.Spec.Version) {
		resolved = blueprint.AtVersion(resolved, waypoint)
	}
	return &resolved.Spec
}

// isStepUp reports whether an upgrade has to pass through the version: no minor can be skipped, and the profile offers
// nothing better in this one.
func (c *clusterValidator) isStepUp(want string) bool {
	if c.Old == nil || version.Minor(want) != version.Minor(string(c.Old.Spec.Version))+1 {
		return false
	}
	return !slices.ContainsFunc(blueprint.CurrentVersions(&c.Profile.Spec), func(offer string) bool { return version.Minor(offer) == version.Minor(want) })
}

// versionsOnOffer goes by the live profile: a cluster that is behind must not take up what has been withdrawn.
func (c *clusterValidator) versionsOnOffer() {
	profile := &c.Profile.Spec
	var inUse []string
	if g := c.Groups.ControlPlane; g != nil {
		inUse = slices.Clone(g.Running)
	}
	var named []string
	if c.Old != nil {
		named = blueprint.NamedVersions(c.Old)
	}
	// Following a minor does not put each of its patches in use.
	inUse = append(inUse, slices.DeleteFunc(slices.Clone(named), version.IsMinor)...)
	for _, g := range c.Groups.Workers {
		inUse = append(inUse, g.Joined...) // A pool may go back to these.
	}
	check := func(path *field.Path, declared v1.Version) {
		want := version.Normalize(declared)
		isNew := !slices.Contains(named, want) && !slices.ContainsFunc(inUse, func(has string) bool { return version.Reached(has, want) })
		if version.IsMinor(want) {
			minor := version.Minor(want)
			want = cmp.Or(blueprint.PreferredPatch(blueprint.Unexpired(profile.Versions, c.Now), minor), blueprint.PreferredPatch(profile.Versions, minor), want)
		}
		offer := blueprint.Offer(profile, want)
		reported := slices.ContainsFunc(c.errs, func(err *field.Error) bool { return err.Field == path.String() })
		switch current := blueprint.CurrentVersions(profile); {
		case reported:
		case offer == nil && isNew && len(profile.Versions) > 0:
			c.errs = append(c.errs, field.NotSupported(path, want, current))
		case blueprint.HasExpired(offer, c.Now) && isNew:
			c.refuse(ReasonInvalid, path, "%s has expired in TenantProfile %s: use a later version", want, c.Profile.Name)
		case blueprint.HasExpired(offer, c.Now):
			c.warn(path, "%s has expired in TenantProfile %s, so the platform upgrades the cluster: status.version is what runs", want, c.Profile.Name)
		case offer == nil || !offer.Deprecated:
		case isNew && c.isStepUp(want):
			c.warn(path, "%s is deprecated in TenantProfile %s: go on to a newer minor once the cluster is Ready", want, c.Profile.Name)
		case len(current) == 0 && isNew:
			c.refuse(ReasonInvalid, path, "%s is deprecated, as is every version of TenantProfile %s: use another profile", want, c.Profile.Name)
		case isNew:
			c.refuse(ReasonInvalid, path, "%s is deprecated: use one of %s", want, strings.Join(current, ", "))
		default:
			c.warn(path, "%s is deprecated in TenantProfile %s: plan an upgrade", want, c.Profile.Name)
		}
	}
	check(versionPath, c.Tenant.Spec.Version)
	for i, pool := range c.Tenant.Spec.Workers {
		if pool.Version != "" {
			check(workersPath.Index(i).Child("version"), pool.Version)
		}
	}
}
