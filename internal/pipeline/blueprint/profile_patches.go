package blueprint

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/params"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
)

// validatePatches checks the patches, and the enabledIf of add-ons, sources and resources.
func validatePatches(spec *v1.TenantProfileSpec) (field.ErrorList, []string) {
	validator := patches.Validator{Params: sets.New[string](), MachineTypes: machineTypeNames(spec), Defaults: map[string]any{}, HasMachinePools: hasMachinePools(spec)}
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
