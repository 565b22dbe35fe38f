package admit

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
)

// fit validates the spec under the revision that the cluster will be built from, as turns.Choose picks it.
func (c *clusterValidator) fit() {
	defer c.explainApproval()
	latest := c.validationErrors(c.Latest())
	if !c.Behind() {
		c.report(c.Latest(), latest)
		return
	}
	current := c.validationErrors(c.Current())
	switch {
	case len(current) == 0 && c.Inputs.ChangesProfile():
		// A cluster that did not fit its new profile would go on being built from the old one, whose limits are no longer read.
		c.report(c.Latest(), latest)
	case len(current) == 0 && len(latest) > 0:
		c.warn(profilePath, "the cluster does not fit the newer revision of its profile, and is passed over until it does: %s", blueprint.Describe(latest))
	case len(current) == 0:
	case len(blueprint.ChangedImmutables(c.Current(), c.Latest())) > 0:
		c.report(c.Current(), current)
	case len(latest) == 0:
		c.warn(profilePath, "this needs the newer revision of TenantProfile %s, so the cluster takes it at once, which may replace machines", c.Profile.Name)
	default:
		// The edit must leave one revision to build from, unless there was none before it either.
		if c.Old != nil && len(c.validationErrors(withTenant(c.Current(), c.Old))) == 0 && len(c.validationErrors(withTenant(c.Latest(), c.Old))) > 0 {
			c.report(c.Current(), current)
		} else {
			c.report(c.Latest(), latest)
		}
	}
}

// explainApproval adds to a refusal that only a missing approval is its cause, and warns a new cluster that waits for one.
func (c *clusterValidator) explainApproval() {
	if err := c.CheckApproved(); err != nil {
		c.warn(profilePath, "nothing is built yet: %s", err)
	}
	if len(c.errs) > 0 && c.NeedsApproval() && len(c.validationErrors(c.AsIfApproved().Latest())) == 0 {
		c.refuse(ReasonInvalid, profilePath, "this needs the newest revision of TenantProfile %s, and %s: ask the platform team to approve it", c.Profile.Name, c.DescribeApproval())
	}
}

// validationErrors are the reasons for which a cluster could not be built from these inputs.
func (c *clusterValidator) validationErrors(in blueprint.Inputs) field.ErrorList {
	bp, errs := blueprint.Resolve(in)
	if len(errs) > 0 {
		return errs
	}
	if c.Sources != nil {
		input := bp.AddonInput()
		input.Sources = c.Sources
		errs = addons.ValidateTenant(input)
	}
	// With no sources and no live groups, rendering leaves out the add-ons and the upgrade, which are checked apart.
	if _, err := render.NewCluster(bp, render.Dependencies{}); err != nil {
		errs = append(errs, field.Invalid(specPath, field.OmitValueType{}, err.Error()))
	}
	return errs
}

// report refuses the errors that this edit brings. One that was there before must not block another edit.
func (c *clusterValidator) report(in blueprint.Inputs, errs field.ErrorList) {
	var known []string
	if c.Old != nil && len(errs) > 0 {
		for _, err := range c.validationErrors(withTenant(in, c.Old)) {
			known = append(known, impact.Identity(c.Old, err))
		}
	}
	for _, err := range errs {
		if blueprint.IsPlatformParam(err) || slices.Contains(known, impact.Identity(c.Tenant, err)) {
			c.tolerate(err)
		} else {
			c.errs = append(c.errs, err)
		}
	}
}

func withTenant(in blueprint.Inputs, tenant *v1.TenantCluster) blueprint.Inputs {
	in.Tenant = tenant
	return in
}

func (c *clusterValidator) params() {
	ofNamespace := c.Latest().NamespaceParams
	var before v1.Params
	if c.Old != nil {
		before = c.Old.Spec.Params
	}
	for _, name := range slices.Sorted(maps.Keys(c.Tenant.Spec.Params)) {
		value := c.Tenant.Spec.Params[name]
		if theirs, set := ofNamespace[name]; !set || blueprint.SameValue(value, theirs) {
			continue
		}
		err := field.Forbidden(paramsPath.Key(name), fmt.Sprintf(
			"NamespacedTenantProfile %s/%s sets this param, and a cluster cannot override it: leave it out", c.Tenant.Namespace, c.Profile.Name))
		if was, had := before[name]; had && blueprint.SameValue(value, was) {
			c.tolerate(err)
		} else {
			c.errs = append(c.errs, err)
		}
	}
	if c.Old != nil {
		c.immutableParams()
	}
}

// immutableParams heeds both revisions, so that a cluster that is behind gets round neither.
func (c *clusterValidator) immutableParams() {
	changed := blueprint.ChangedImmutables(withTenant(c.Latest(), c.Old), c.Latest())
	if c.Behind() {
		changed = append(changed, blueprint.ChangedImmutables(withTenant(c.Current(), c.Old), c.Current())...)
	}
	if len(changed) == 0 {
		return
	}
	_, wrongBefore := blueprint.Resolve(withTenant(c.Latest(), c.Old))
	slices.Sort(changed)
	for _, name := range slices.Compact(changed) {
		path := paramsPath.Key(name)
		// A value that came before its profile, and that nothing could be built with, must be correctable.
		if c.Cluster == nil && slices.ContainsFunc(wrongBefore, func(err *field.Error) bool { return err.Field == path.String() }) {
			continue
		}
		c.refuse(ReasonInvalid, path, "the param is immutable, and this would change its value: keep it, or create another TenantCluster")
	}
}
