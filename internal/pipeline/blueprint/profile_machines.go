package blueprint

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// validateProfileControlPlane takes the sample values for a hosted control plane, and those for one on machines.
func validateProfileControlPlane(spec *v1.TenantProfileSpec, hosted, onMachines placeholders.Values) field.ErrorList {
	var errs field.ErrorList
	declared := spec.ControlPlane
	values := hosted
	isOnMachines := controlplane.OnMachines(declared)
	if isOnMachines {
		values = onMachines
	} else {
		why := "a " + declared.Template.Kind + " without a machineType has no machines: remove it"
		if declared.HealthCheck != nil {
			errs = append(errs, field.Forbidden(controlPlanePath.Child("healthCheck"), why))
		}
		if i := slices.Index(declared.AllowedOverrides, v1.AllowMachineType); i >= 0 {
			errs = append(errs, field.Forbidden(controlPlanePath.Child("allowedOverrides").Index(i), why))
		}
	}
	errs = append(errs, validateTemplate(controlPlanePath.Child("template"), declared.Template, values, false)...)
	errs = append(errs, controlplane.ValidateProfile(controlPlanePath, declared)...)
	if isOnMachines || declared.MachineType != "" {
		_, typeErrs := machineType(controlPlanePath.Child("machineType"), spec, declared.MachineType, v1.MachineTypeUseControlPlane)
		errs = append(errs, typeErrs...)
	}
	if len(errs) == 0 && declared.InitialReplicas != nil {
		errs = validateInitialReplicas(declared, values)
	}
	return errs
}

// validateInitialReplicas refuses what the kind would refuse as a tenant's replicas.
func validateInitialReplicas(declared v1.ProfileControlPlane, values placeholders.Values) field.ErrorList {
	spec, _ := expandSpec(declared.Template, values) // The template has been validated.
	errs := controlplane.Validate(controlplane.Input{Profile: declared, Spec: spec, Name: "a", Tenant: v1.ControlPlane{Replicas: declared.InitialReplicas}})
	errs = slices.DeleteFunc(errs, func(err *field.Error) bool { return err.Field != controlPlanePath.Child("replicas").String() })
	for _, err := range errs {
		err.Field = controlPlanePath.Child("initialReplicas").String()
	}
	return errs
}

func validateBootstrap(path *field.Path, template v1.Template, values placeholders.Values) field.ErrorList {
	return append(validateTemplate(path, template, values, true), bootstrap.ValidateProfile(path, template)...)
}

func validateMachineType(path *field.Path, spec *v1.TenantProfileSpec, declared *v1.MachineType, sample scope) field.ErrorList {
	var errs field.ErrorList
	needsBootstrap := declared.Use != v1.MachineTypeUseControlPlane
	if declared.MachinePool == nil {
		errs = validateTemplate(path.Child("template"), declared.Template, sample.values, true)
	} else {
		errs = validateMachinePoolType(path, declared, sample)
		needsBootstrap = !declared.MachinePool.NoBootstrap
	}
	if needsBootstrap && BootstrapOf(spec, declared).Kind == "" {
		errs = append(errs, field.Required(path.Child("bootstrap"), "its machines need a bootstrap template: give one here, or in spec.bootstrap"))
	}
	errs = append(errs, autoscaler.ValidateCapacity(path.Child("capacity"), declared.Capacity)...)
	if declared.Bootstrap != nil {
		errs = append(errs, validateBootstrap(path.Child("bootstrap", "template"), declared.Bootstrap.Template, sample.withMachineTemplate("a").values)...)
	}
	errs = append(errs, validateNodeFields(path, spec, declared, declared.Labels, declared.Taints)...)
	errs = append(errs, validatePoolDefaults(path.Child("poolDefaults"), declared.PoolDefaults, defaultsOf(spec, declared), sample.values)...)
	if declared.Use != v1.MachineTypeUseControlPlane {
		return errs
	}
	forPools := map[string]bool{
		"bootstrap": declared.Bootstrap != nil, "labels": len(declared.Labels) > 0, "taints": len(declared.Taints) > 0, "healthCheck": declared.HealthCheck != nil,
	}
	for _, name := range slices.Sorted(maps.Keys(forPools)) {
		if forPools[name] {
			errs = append(errs, field.Forbidden(path.Child(name), "it applies only to pools, which cannot use this type: set it under spec.controlPlane, or remove it"))
		}
	}
	return errs
}

// validatePoolDefaults checks the defaults at path, which become merged once the profile's are filled in.
func validatePoolDefaults(path *field.Path, defaults, merged v1.PoolDefaults, values placeholders.Values) field.ErrorList {
	errs := validateMetadata(path.Child("metadata"), defaults.Metadata, values)
	// A pool's bounds must stay within the node limit, so only its autoscaling may set them.
	for _, key := range []string{clusterv1.AutoscalerMinSizeAnnotation, clusterv1.AutoscalerMaxSizeAnnotation} {
		if _, set := defaults.Metadata.Annotations[key]; set {
			errs = append(errs, field.Forbidden(path.Child("metadata", "annotations").Key(key), "a pool's autoscaling sets it: leave it out"))
		}
	}
	if defaults.Rollout != (v1.PoolRollout{}) {
		errs = append(errs, validateRollout(path.Child("rollout"), merged.Rollout)...)
	}
	return errs
}
