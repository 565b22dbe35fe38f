package blueprint

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/params"
)

// originPlatformParam marks the error for a param that only the platform team can supply.
const originPlatformParam = "platformParam"

// WaitsForPlatform reports whether nothing is wrong but that the platform team has not set a param yet.
func WaitsForPlatform(errs field.ErrorList) bool {
	return len(errs) > 0 && !slices.ContainsFunc(errs, func(err *field.Error) bool { return !IsPlatformParam(err) })
}

// IsPlatformParam reports whether the error is for a param that the platform team has not set yet.
func IsPlatformParam(err *field.Error) bool { return err.Origin == originPlatformParam }

// paramValues are the params of a cluster, a pool or a control plane.
type paramValues struct {
	// values lacks the params that are unset.
	values map[string]any
	// fromTenant are the params whose strings the tenant chose freely.
	fromTenant map[string]bool
}

// paramsAt returns the params at a version. A value is the first of: the namespace's, that of the pool or the control
// plane, the cluster's, the version's, the default. validateParams reports those that are not valid.
func (in Inputs) paramsAt(normalized string, overrides v1.Params) paramValues {
	out := paramValues{values: map[string]any{}, fromTenant: map[string]bool{}}
	var ofVersion v1.Params
	if offer := Offer(in.Profile, normalized); offer != nil {
		ofVersion = offer.Params
	}
	for name, raw := range ofVersion {
		if value := params.Decode(raw); value != nil {
			out.values[name] = value
		}
	}
	for _, param := range in.Profile.Params {
		declared := params.Compile(param)
		raw := declared.Default()
		byTenant := false
		for _, layer := range []struct {
			params   v1.Params
			byTenant bool
		}{{ofVersion, false}, {in.Tenant.Spec.Params, true}, {overrides, true}, {in.NamespaceParams, false}} {
			if value := layer.params[param.Name]; isSet(value) {
				raw = &value
				byTenant = layer.byTenant
			}
		}
		if raw == nil {
			continue
		}
		out.values[param.Name], _ = declared.Check(paramsPath, *raw)
		// A value that the profile itself spells out is not the tenant's own.
		if byTenant && !declared.HasEnum() && (declared.Default() == nil || !SameValue(*declared.Default(), *raw)) {
			out.fromTenant[param.Name] = true
		}
	}
	return out
}

// isSet treats null as omitted, as the API server does.
func isSet(value apiextensionsv1.JSON) bool { return len(value.Raw) > 0 && string(value.Raw) != "null" }

// validateParams reports the cluster's and the namespace's params that are not valid, and the required ones that lack a value.
func (in Inputs) validateParams(resolved paramValues) field.ErrorList {
	errs := validateGiven(paramsPath, in.Profile, in.Tenant.Spec.Params, v1.SetByTenant)
	namespaced := fmt.Sprintf("NamespacedTenantProfile %s/%s", in.Tenant.Namespace, in.Tenant.Spec.Profile)
	errs = append(errs, ValidateNamespaceParams(field.NewPath(namespaced+": spec", "params"), in.Profile, in.NamespaceParams)...)
	for _, param := range in.Profile.Params {
		switch _, set := resolved.values[param.Name]; {
		case set, param.Optional:
		case param.SetBy == v1.SetByPlatform:
			errs = append(errs, field.Required(paramsPath.Key(param.Name), "the platform team sets it, in "+namespaced).WithOrigin(originPlatformParam))
		default:
			errs = append(errs, field.Required(paramsPath.Key(param.Name), "give "+params.Compile(param).Expected()))
		}
	}
	return errs
}

// ValidateNamespaceParams checks a NamespacedTenantProfile's params against its parent.
func ValidateNamespaceParams(path *field.Path, profile *v1.TenantProfileSpec, given v1.Params) field.ErrorList {
	return validateGiven(path, profile, given, v1.SetByPlatform)
}

// validateOverrides checks the params of a pool or of the control plane.
func validateOverrides(path *field.Path, profile *v1.TenantProfileSpec, given v1.Params) field.ErrorList {
	var errs field.ErrorList
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if param := declaration(profile, name); param != nil && !param.PerPool && param.SetBy != v1.SetByPlatform {
			errs = append(errs, field.Forbidden(path.Key(name), "the profile does not mark this param perPool: set it in spec.params"))
		} else {
			errs = append(errs, validateGiven(path, profile, v1.Params{name: given[name]}, v1.SetByTenant)...)
		}
	}
	return errs
}

func validateGiven(path *field.Path, profile *v1.TenantProfileSpec, given v1.Params, by v1.ParamSetter) field.ErrorList {
	var errs field.ErrorList
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch param := declaration(profile, name); {
		case !isSet(given[name]):
		case param == nil:
			errs = append(errs, unknownParam(path.Key(name), profile, name, by))
		case param.SetBy == v1.SetByPlatform && by == v1.SetByTenant:
			errs = append(errs, field.Forbidden(path.Key(name), "the platform team sets this param: leave it out"))
		default:
			_, invalid := params.Compile(*param).Check(path.Key(name), given[name])
			errs = append(errs, invalid...)
		}
	}
	return errs
}

func declaration(profile *v1.TenantProfileSpec, name string) *v1.Param {
	for i := range profile.Params {
		if profile.Params[i].Name == name {
			return &profile.Params[i]
		}
	}
	return nil
}

func unknownParam(path *field.Path, profile *v1.TenantProfileSpec, name string, by v1.ParamSetter) *field.Error {
	var names []string
	for _, param := range profile.Params {
		if by == v1.SetByPlatform || param.SetBy != v1.SetByPlatform {
			names = append(names, param.Name)
		}
	}
	if len(names) == 0 {
		return field.Forbidden(path, "the profile has no params to set: leave it out")
	}
	return field.NotSupported(path, name, names)
}

// SameValue reports whether two param values are equal, however their JSON is spelt.
func SameValue(a, b apiextensionsv1.JSON) bool {
	return reflect.DeepEqual(params.Decode(a), params.Decode(b))
}

// UniqueValues are the cluster's values of the params that are marked unique, by name, as canonical JSON.
// It needs no blueprint, so a cluster that does not resolve still keeps its values.
func (in Inputs) UniqueValues() map[string]string {
	if !slices.ContainsFunc(in.Profile.Params, func(param v1.Param) bool { return param.Unique }) {
		return nil
	}
	unique := map[string]string{}
	values := in.paramsAt(in.version(), nil).values
	for _, param := range in.Profile.Params {
		if value := values[param.Name]; param.Unique && value != nil {
			unique[param.Name] = params.Canonical(value)
		}
	}
	return unique
}
