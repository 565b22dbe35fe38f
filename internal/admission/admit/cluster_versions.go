package admit

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// versions refuses a version that the live groups cannot take. One that was there before must not block another edit.
func (c *clusterValidator) versions() {
	if c.Old == nil {
		c.errs = append(c.errs, pace.CheckVersions(&c.Tenant.Spec, nil, c.Groups)...)
		return
	}
	groups := c.Groups
	if was := version.Normalize(c.Old.Spec.Version); groups.ControlPlane == nil && snapshot.WasInitialized(c.Old) {
		groups.ControlPlane = &snapshot.Group{Spec: snapshot.MachineSpec{Version: was}, Joined: []string{was}} // It is yet to be restored.
	}
	known := pace.CheckVersions(&c.Old.Spec, nil, groups)
	for _, err := range pace.CheckVersions(&c.Tenant.Spec, &c.Old.Spec, groups) {
		if len(known) > 0 && identity(c.Old, known[0]) == identity(c.Tenant, err) {
			c.tolerate(err)
		} else {
			c.errs = append(c.errs, err.WithOrigin(ReasonUpgrade))
		}
	}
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
	if c.Old != nil {
		inUse = append(inUse, versionsOf(c.Old)...)
	}
	for _, g := range c.Groups.Workers {
		inUse = append(inUse, g.Joined...) // A pool may go back to these.
	}
	check := func(path *field.Path, declared v1.Version) {
		want := version.Normalize(declared)
		offer := blueprint.Offer(profile, want)
		isNew := !slices.ContainsFunc(inUse, func(has string) bool { return version.Reached(has, want) })
		reported := slices.ContainsFunc(c.errs, func(err *field.Error) bool { return err.Field == path.String() })
		switch current := blueprint.CurrentVersions(profile); {
		case reported:
		case offer == nil && isNew && len(profile.Versions) > 0:
			c.errs = append(c.errs, field.NotSupported(path, want, current))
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

// versionsOf are the versions that a TenantCluster names.
func versionsOf(tenant *v1.TenantCluster) []string {
	versions := []string{version.Normalize(tenant.Spec.Version)}
	for _, pool := range tenant.Spec.Workers {
		if pool.Version != "" {
			versions = append(versions, version.Normalize(pool.Version))
		}
	}
	return versions
}
