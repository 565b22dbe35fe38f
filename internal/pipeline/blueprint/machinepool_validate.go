package blueprint

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
	"github.com/tenantry-io/tenantry/internal/provider/machinepool"
)

// validateMachinePoolType is validateMachineType's part for a type whose pools are MachinePools.
func validateMachinePoolType(path *field.Path, declared *v1.MachineType, sample scope) field.ErrorList {
	pool := v1.Pool{Name: "a", Labels: v1.Labels{"a": "a"}, Taints: []v1.Taint{{Key: "a"}}, FailureDomains: []string{"a"}}
	values := sample.withMachineTemplate("a").withPool("a", pool, declared, PoolSize{Autoscaled: true}).values
	errs := validateTemplate(path.Child("template"), declared.Template, values, false)

	settings := declared.MachinePool
	if settings.CloudAutoscaling && !uses(declared, "$(pool.max)") && !uses(declared, "$(pool.autoscaling.max)") {
		errs = append(errs, field.Invalid(path.Child("machinePool", "cloudAutoscaling"), true,
			"nothing would bound the cloud: put $(pool.max) or $(pool.autoscaling.max) into the template"))
	}
	if settings.NoBootstrap && declared.Bootstrap != nil {
		errs = append(errs, field.Forbidden(path.Child("bootstrap"), "machinePool.noBootstrap is set: remove one or the other"))
	}
	if declared.Use == v1.MachineTypeUseControlPlane {
		errs = append(errs, field.Forbidden(path.Child("use"), "a control plane cannot run on a MachinePool: remove it"))
	}
	defaults := declared.PoolDefaults
	return append(errs, onlyForMachineDeployments(path, map[string]bool{
		"healthCheck":                 declared.HealthCheck != nil,
		"poolDefaults.rollout":        defaults.Rollout != v1.PoolRollout{},
		"poolDefaults.deletion.order": defaults.Deletion.Order != "",
		"poolDefaults.readinessGates": len(defaults.ReadinessGates) > 0,
		"poolDefaults.machineTaints":  len(defaults.MachineTaints) > 0,
		"poolDefaults.remediation":    defaults.Remediation.MaxInFlight != nil,
	})...)
}

// validateMachinePool checks a pool, as it is declared, against a type whose pools are MachinePools.
func validateMachinePool(path *field.Path, pool v1.Pool, machineType *v1.MachineType) field.ErrorList {
	errs := onlyForMachineDeployments(path, map[string]bool{"rollout": pool.Rollout != v1.PoolRollout{}, "deletion.order": pool.Deletion.Order != ""})
	if len(pool.FailureDomains) > 0 && machinepool.IsManaged(machineType.Template.GroupVersionKind().GroupKind()) && !uses(machineType, "$(pool.failureDomains)") {
		errs = append(errs, field.Forbidden(path.Child("failureDomains"), fmt.Sprintf(
			"nothing carries them to the cloud, since the template of machine type %s lacks $(pool.failureDomains): remove them", machineType.Name)))
	}
	least := machineType.MachinePool.MinReplicas
	tooFew := fmt.Sprintf("a pool of machine type %s must have at least %d", machineType.Name, least)
	if pool.Replicas != nil && *pool.Replicas < least {
		errs = append(errs, field.Invalid(path.Child("replicas"), *pool.Replicas, tooFew))
	}
	if pool.Autoscaling != nil && pool.Autoscaling.Min < least {
		errs = append(errs, field.Invalid(path.Child("autoscaling", "min"), pool.Autoscaling.Min, tooFew))
	}
	return errs
}

func onlyForMachineDeployments(path *field.Path, isSet map[string]bool) field.ErrorList {
	var errs field.ErrorList
	for _, name := range slices.Sorted(maps.Keys(isSet)) {
		if isSet[name] {
			errs = append(errs, field.Forbidden(path.Child(name), "a MachinePool has no such setting, since its cloud replaces and removes the machines: remove it"))
		}
	}
	return errs
}

// validateNodeFields reports the labels and taints that would not reach the Nodes of a machine type, which may be nil.
func validateNodeFields(path *field.Path, profile *v1.TenantProfileSpec, machineType *v1.MachineType, labels v1.Labels, taints []v1.Taint) field.ErrorList {
	bootstrapKind := BootstrapOf(profile, machineType).GroupVersionKind().GroupKind()
	if machineType == nil || machineType.MachinePool == nil {
		return bootstrap.Validate(path, bootstrapKind, labels, taints)
	}
	var errs field.ErrorList
	if uses(machineType, labelsPlaceholder) {
		errs = append(errs, bootstrap.ValidateForCloud(path, labels, nil)...)
		labels = nil
	}
	if uses(machineType, taintsPlaceholder) {
		errs = append(errs, bootstrap.ValidateForCloud(path, nil, taints)...)
		taints = nil
	}
	if !machineType.MachinePool.NoBootstrap && !machinepool.IsManaged(machineType.Template.GroupVersionKind().GroupKind()) {
		return append(errs, bootstrap.Validate(path, bootstrapKind, labels, taints)...)
	}
	const notCarried = "nothing carries them to the Nodes, since the template of machine type %s lacks %s: remove them"
	if len(labels) > 0 {
		errs = append(errs, field.Forbidden(path.Child("labels"), fmt.Sprintf(notCarried, machineType.Name, labelsPlaceholder)))
	}
	if len(taints) > 0 {
		errs = append(errs, field.Forbidden(path.Child("taints"), fmt.Sprintf(notCarried, machineType.Name, taintsPlaceholder)))
	}
	return errs
}
