package blueprint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
)

const (
	maxParamLength = 4096
	// originPlatformParam marks the error for a param that only the platform team can supply.
	originPlatformParam = "platformParam"
)

// WaitsForPlatform reports whether nothing is wrong but that the platform team has not set a param yet.
func WaitsForPlatform(errs field.ErrorList) bool {
	return len(errs) > 0 && !slices.ContainsFunc(errs, func(err *field.Error) bool { return !IsPlatformParam(err) })
}

// IsPlatformParam reports whether the error is for a param that the platform team has not set yet.
func IsPlatformParam(err *field.Error) bool { return err.Origin == originPlatformParam }

// ValuesAt returns the cluster's placeholders at a version. A param's value is the first of: the namespace's,
// the tenant's, the version's, the default. With errors, the values that could be found are still returned.
func (in Inputs) ValuesAt(normalized string) (placeholders.Values, field.ErrorList) {
	values := placeholders.Values{
		"cluster.name":      in.Tenant.Name,
		"cluster.namespace": in.Tenant.Namespace,
		"cluster.id":        digest.Of(in.Tenant.Namespace, in.Tenant.Name),
		"cluster.version":   normalized,
	}
	var ofVersion v1.Params
	if offer := Offer(in.Profile, normalized); offer != nil {
		ofVersion = offer.Params
	}
	for name, raw := range ofVersion {
		values["params."+name], _ = scalar(raw) // The profile was validated.
	}

	path := specPath.Child("params")
	errs := validateParams(path, in.Profile, in.Tenant.Spec.Params, v1.SetByTenant)
	namespacedPath := field.NewPath(fmt.Sprintf("NamespacedTenantProfile %s/%s: spec", in.Tenant.Namespace, in.Tenant.Spec.Profile), "params")
	errs = append(errs, ValidateNamespaceParams(namespacedPath, in.Profile, in.NamespaceParams)...)

	for _, param := range in.Profile.Params {
		raw := param.Default
		for _, layer := range []v1.Params{ofVersion, in.Tenant.Spec.Params, in.NamespaceParams} {
			if value, set := layer[param.Name]; set {
				raw = &value
			}
		}
		switch {
		case raw != nil:
			values["params."+param.Name], _ = scalar(*raw)
		case param.SetBy == v1.SetByPlatform:
			errs = append(errs, field.Required(path.Key(param.Name), fmt.Sprintf(
				"the platform team sets it, in NamespacedTenantProfile %s/%s", in.Tenant.Namespace, in.Tenant.Spec.Profile)).WithOrigin(originPlatformParam))
		default:
			errs = append(errs, field.Required(path.Key(param.Name), "give "+expected(param)))
		}
	}
	return values, errs
}

// ValidateNamespaceParams checks a NamespacedTenantProfile's params against its parent.
func ValidateNamespaceParams(path *field.Path, profile *v1.TenantProfileSpec, params v1.Params) field.ErrorList {
	return validateParams(path, profile, params, v1.SetByPlatform)
}

func validateParams(path *field.Path, profile *v1.TenantProfileSpec, given v1.Params, by v1.ParamSetter) field.ErrorList {
	var errs field.ErrorList
	for _, name := range slices.Sorted(maps.Keys(given)) {
		param := declaration(profile, name)
		switch {
		case param == nil:
			errs = append(errs, unknownParam(path.Key(name), profile, name, by))
		case param.SetBy == v1.SetByPlatform && by == v1.SetByTenant:
			errs = append(errs, field.Forbidden(path.Key(name), "the platform team sets this param: leave it out"))
		default:
			errs = append(errs, validateValue(path.Key(name), *param, given[name])...)
		}
	}
	return errs
}

func declaration(profile *v1.TenantProfileSpec, name string) *v1.Param {
	if i := slices.IndexFunc(profile.Params, func(p v1.Param) bool { return p.Name == name }); i >= 0 {
		return &profile.Params[i]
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

func validateValue(path *field.Path, param v1.Param, raw apiextensionsv1.JSON) field.ErrorList {
	value, kind := scalar(raw)
	text, _ := value.(string)
	if len(text) > maxParamLength {
		return field.ErrorList{field.TooLong(path, "", maxParamLength)}
	}
	inEnum := slices.ContainsFunc(param.Enum, func(allowed apiextensionsv1.JSON) bool { return SameValue(allowed, raw) })
	if kind == param.Type && (inEnum || len(param.Enum) == 0) && matches(param.Pattern, text) {
		return nil
	}
	if value == nil {
		value = field.OmitValueType{}
	}
	return field.ErrorList{field.Invalid(path, value, "must be "+expected(param))}
}

// matches anchors the pattern: an author who forgets to would let any text through around the match.
func matches(pattern, text string) bool {
	if pattern == "" {
		return true
	}
	matched, err := regexp.MatchString(`\A(?:`+pattern+`)\z`, text)
	return err == nil && matched
}

func expected(param v1.Param) string {
	text := map[v1.ParamType]string{v1.ParamTypeString: "a string", v1.ParamTypeInteger: "an integer", v1.ParamTypeBoolean: "true or false"}[param.Type]
	if param.Pattern != "" {
		text += " that matches " + param.Pattern
	}
	separator := ", one of "
	for _, allowed := range param.Enum {
		text, separator = text+separator+string(allowed.Raw), ", "
	}
	return text
}

// SameValue reports whether two param values are equal, however their JSON is spelt.
func SameValue(a, b apiextensionsv1.JSON) bool {
	left, _ := scalar(a)
	right, _ := scalar(b)
	return left == right
}

// scalar returns a param's value and type, or nil for anything that a param cannot be.
func scalar(raw apiextensionsv1.JSON) (any, v1.ParamType) {
	var value any
	if err := json.Unmarshal(raw.Raw, &value); err != nil {
		return nil, ""
	}
	switch value.(type) {
	case string:
		return value, v1.ParamTypeString
	case int64:
		return value, v1.ParamTypeInteger
	case bool:
		return value, v1.ParamTypeBoolean
	}
	return nil, ""
}

// ChangedImmutables are the immutable params to which two sets of inputs give different values.
func ChangedImmutables(before, after Inputs) []string {
	var changed []string
	var was, now placeholders.Values
	for _, param := range before.Profile.Params {
		if !param.Immutable {
			continue
		}
		if was == nil {
			was, _ = before.ValuesAt(before.version())
			now, _ = after.ValuesAt(after.version())
		}
		if old := was["params."+param.Name]; old != nil && old != now["params."+param.Name] {
			changed = append(changed, param.Name)
		}
	}
	return changed
}
