package blueprint

import (
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/params"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
)

// SampleValues gives a value to every placeholder that all of a profile's clusters have.
func SampleValues(spec *v1.TenantProfileSpec) placeholders.Values {
	values := placeholders.Values{}
	for _, name := range []string{"name", "namespace", "id", "longID", "version", "minorVersion"} {
		values["cluster."+name] = "a"
	}
	if len(spec.ClusterNetwork.Pods.CIDRBlocks) > 0 {
		values["cluster.podCIDR"] = "a"
	}
	for _, offer := range spec.Versions {
		for name, raw := range offer.Params {
			values[paramPrefix+name] = "a"
			if _, isObject := params.Decode(raw).(map[string]any); isObject {
				values[paramPrefix+name] = placeholders.Sample{}
			}
		}
	}
	for _, param := range spec.Params {
		addSample(values, paramPrefix+param.Name, params.Compile(param).Schema())
	}
	return values
}

// addSample gives each property of an object a name of its own, so that a misspelt one is an unknown placeholder.
func addSample(values placeholders.Values, name string, schema *apiextensionsv1.JSONSchemaProps) {
	switch {
	case schema == nil:
		values[name] = "a"
		return
	case schema.AdditionalProperties != nil, schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields:
		values[name] = placeholders.Sample{}
	case schema.Type == string(v1.ParamTypeArray), schema.Type == string(v1.ParamTypeObject):
		values[name] = []any{} // It is no text, and has no other fields.
	default:
		values[name] = "a"
	}
	for key, property := range schema.Properties {
		addSample(values, name+"."+key, &property)
	}
}

// validatePatches checks the patches, and the enabledIf of add-ons, sources and resources.
func validatePatches(spec *v1.TenantProfileSpec) (field.ErrorList, []string) {
	validator := patches.Validator{Params: sets.New[string](), MachineTypes: machineTypeNames(spec), Defaults: map[string]any{}}
	var errs field.ErrorList
	for _, offer := range spec.Versions {
		validator.Params.Insert(slices.Collect(maps.Keys(offer.Params))...)
	}
	for i, param := range spec.Params {
		validator.Params.Insert(param.Name)
		if declared := params.Compile(param); declared.Default() != nil {
			validator.Defaults[param.Name], _ = declared.Check(paramsPath, *declared.Default())
		}
		if param.Name == patches.BuiltinName && len(spec.Patches) > 0 {
			errs = append(errs, field.Invalid(paramsPath.Index(i).Child("name"), param.Name, "patches have a variable of that name: use another"))
		}
	}

	errs = append(errs, validator.Patches(specPath.Child("patches"), spec.Patches)...)
	for i, addon := range spec.Addons {
		path := specPath.Child("addons").Index(i)
		errs = append(errs, validator.Condition(path.Child("enabledIf"), addon.EnabledIf)...)
		for j, source := range addon.Manifests {
			errs = append(errs, validator.Condition(path.Child("manifests").Index(j).Child("enabledIf"), source.EnabledIf)...)
		}
	}
	for i, resource := range spec.Resources {
		errs = append(errs, validator.Condition(specPath.Child("resources").Index(i).Child("enabledIf"), resource.EnabledIf)...)
	}
	return errs, validator.Warnings
}
