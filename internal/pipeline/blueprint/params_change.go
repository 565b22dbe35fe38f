package blueprint

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/params"
)

// ChangedImmutables are the immutable params to which two sets of inputs give different values: for the cluster,
// its control plane, or a pool that both have.
func ChangedImmutables(before, after Inputs) []string {
	if !slices.ContainsFunc(before.Profile.Params, func(param v1.Param) bool { return param.Immutable }) {
		return nil
	}
	pairs := paramPairs(before, after)
	var changed []string
	for _, param := range before.Profile.Params {
		if param.Immutable && slices.ContainsFunc(pairs, func(pair paramPair) bool {
			// A required param with no value has not been built with yet, so it may still get one.
			old := pair.before[param.Name]
			return (old != nil || param.Optional) && !reflect.DeepEqual(old, pair.after[param.Name])
		}) {
			changed = append(changed, param.Name)
		}
	}
	return changed
}

// paramPair are the params of one part of a cluster, before and after a change.
type paramPair struct {
	// path is where the part's params are after the change.
	path          *field.Path
	before, after map[string]any
	// overridden are the params that the part sets itself, before or after. It is nil for the cluster.
	overridden v1.Params
}

// paramPairs has the cluster first, and then the parts that override a param.
func paramPairs(before, after Inputs) []paramPair {
	var pairs []paramPair
	add := func(path *field.Path, was, now v1.Params) {
		pair := paramPair{path: path}
		if len(pairs) > 0 {
			if len(was)+len(now) == 0 {
				return
			}
			pair.overridden = v1.Params{}
			maps.Copy(pair.overridden, was)
			maps.Copy(pair.overridden, now)
		}
		pair.before = before.paramsAt(before.version(), was).values
		pair.after = after.paramsAt(after.version(), now).values
		pairs = append(pairs, pair)
	}
	add(paramsPath, nil, nil)
	add(controlPlanePath.Child("params"), before.Tenant.Spec.ControlPlane.Params, after.Tenant.Spec.ControlPlane.Params)
	for i, pool := range after.Tenant.Spec.Workers {
		if old := PoolNamed(before.Tenant, pool.Name); old != nil {
			add(workersPath.Index(i).Child("params"), old.Params, pool.Params)
		}
	}
	return pairs
}

// validateTransitions runs the CEL rules that use oldSelf, on the params that change.
func (in Inputs) validateTransitions(old *v1.TenantCluster) field.ErrorList {
	before := in
	before.Tenant = old
	var errs field.ErrorList
	for _, pair := range paramPairs(before, in) {
		for _, param := range in.Profile.Params {
			was := pair.before[param.Name]
			now := pair.after[param.Name]
			_, isOverridden := pair.overridden[param.Name]
			isOwn := pair.overridden == nil || isOverridden
			if isOwn && was != nil && now != nil && !reflect.DeepEqual(was, now) {
				errs = append(errs, params.Compile(param).CheckChange(pair.path.Key(param.Name), was, now)...)
			}
		}
	}
	return errs
}
