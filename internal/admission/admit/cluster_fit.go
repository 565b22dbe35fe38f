package admit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// fit judges the spec under the revision that the cluster will be built from, as turns.Choose picks it.
func (j *clusterJudge) fit() {
	latest := j.misfits(j.Latest())
	if !j.Behind() {
		j.report(j.Latest(), latest)
		return
	}
	current := j.misfits(j.Current())
	switch {
	case len(current) == 0 && len(latest) > 0:
		j.warn(profilePath, "the cluster does not fit the newer revision of its profile, and is passed over until it does: %s", blueprint.Describe(latest))
	case len(current) == 0:
	case len(blueprint.ChangedImmutables(j.Current(), j.Latest())) > 0:
		j.report(j.Current(), current)
	case len(latest) == 0:
		j.warn(profilePath, "this needs the newer revision of TenantProfile %s, so the cluster takes it at once, which may replace machines", j.Profile.Name)
	default:
		// The edit must leave one revision to build from, unless there was none before it either.
		if j.Old != nil && len(j.misfits(withTenant(j.Current(), j.Old))) == 0 && len(j.misfits(withTenant(j.Latest(), j.Old))) > 0 {
			j.report(j.Current(), current)
		} else {
			j.report(j.Latest(), latest)
		}
	}
}

// misfits are the reasons for which a cluster could not be built from these inputs.
func (j *clusterJudge) misfits(in blueprint.Inputs) field.ErrorList {
	bp, errs := blueprint.Resolve(in)
	if len(errs) > 0 {
		return errs
	}
	if j.Sources != nil {
		input := render.AddonInput(bp, j.Observed)
		input.Sources = j.Sources
		errs = addons.ValidateTenant(input)
	}
	// With no sources and nothing observed, rendering leaves out the add-ons and the upgrade, which are judged apart.
	if _, err := render.Objects(bp, &snapshot.Observed{}); err != nil {
		errs = append(errs, field.Invalid(specPath, field.OmitValueType{}, err.Error()))
	}
	return errs
}

// report refuses the errors that this edit brings. One that was there before must not block another edit.
func (j *clusterJudge) report(in blueprint.Inputs, errs field.ErrorList) {
	var known []string
	if j.Old != nil && len(errs) > 0 {
		for _, err := range j.misfits(withTenant(in, j.Old)) {
			known = append(known, identity(j.Old, err))
		}
	}
	for _, err := range errs {
		if blueprint.IsPlatformParam(err) || slices.Contains(known, identity(j.Tenant, err)) {
			j.tolerate(err)
		} else {
			j.errs = append(j.errs, err)
		}
	}
}

// identity is an error's text with a pool's name for its index, which another edit of the list may shift.
func identity(tenant *v1.TenantCluster, err *field.Error) string {
	for i, pool := range tenant.Spec.Workers {
		if rest, found := strings.CutPrefix(err.Error(), workersPath.Index(i).String()); found {
			return fmt.Sprint("pool ", pool.Name, rest)
		}
	}
	return err.Error()
}

func withTenant(in blueprint.Inputs, tenant *v1.TenantCluster) blueprint.Inputs {
	in.Tenant = tenant
	return in
}

func (j *clusterJudge) params() {
	ofNamespace := j.Latest().NamespaceParams
	var before v1.Params
	if j.Old != nil {
		before = j.Old.Spec.Params
	}
	for _, name := range slices.Sorted(maps.Keys(j.Tenant.Spec.Params)) {
		value := j.Tenant.Spec.Params[name]
		if theirs, set := ofNamespace[name]; !set || blueprint.SameValue(value, theirs) {
			continue
		}
		err := field.Forbidden(paramsPath.Key(name), fmt.Sprintf(
			"NamespacedTenantProfile %s/%s sets this param, and a cluster cannot override it: leave it out", j.Tenant.Namespace, j.Profile.Name))
		if was, had := before[name]; had && blueprint.SameValue(value, was) {
			j.tolerate(err)
		} else {
			j.errs = append(j.errs, err)
		}
	}
	if j.Old != nil {
		j.immutableParams()
	}
}

// immutableParams heeds both revisions, so that a cluster that is behind gets round neither.
func (j *clusterJudge) immutableParams() {
	changed := blueprint.ChangedImmutables(withTenant(j.Latest(), j.Old), j.Latest())
	if j.Behind() {
		changed = append(changed, blueprint.ChangedImmutables(withTenant(j.Current(), j.Old), j.Current())...)
	}
	if len(changed) == 0 {
		return
	}
	_, wrongBefore := blueprint.Resolve(withTenant(j.Latest(), j.Old))
	slices.Sort(changed)
	for _, name := range slices.Compact(changed) {
		path := paramsPath.Key(name)
		// A value that came before its profile, and that nothing could be built with, must be mendable.
		if j.Cluster == nil && slices.ContainsFunc(wrongBefore, func(err *field.Error) bool { return err.Field == path.String() }) {
			continue
		}
		j.refuse(ReasonInvalid, path, "the param is immutable, and this would change its value: keep it, or create another TenantCluster")
	}
}
