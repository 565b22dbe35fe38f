package clusterclass

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// workers makes a machine type of each MachineDeployment class and each MachinePool class.
func (c *converter) workers() {
	spec := &c.profile.Spec
	path := specPath.Child("workers")
	for _, class := range c.Spec.Workers.MachineDeployments {
		spec.MachineTypes = append(spec.MachineTypes, c.workerType(path.Child("machineDeployments").Key(class.Class), class))
	}
	for _, class := range c.Spec.Workers.MachinePools {
		spec.MachineTypes = append(spec.MachineTypes, c.machinePoolType(path.Child("machinePools").Key(class.Class), class))
	}
	if len(spec.MachineTypes) > 0 {
		moveSharedFields(spec)
	}
}

func (c *converter) workerType(path *field.Path, class clusterv1.MachineDeploymentClass) v1.MachineType {
	name := machineTypeName(class.Class)
	if class.FailureDomain != "" {
		c.differ(path.Child("failureDomain"), "a machine type has none: give each of its pools failureDomains: [%s], as tenantry import cluster does", class.FailureDomain)
	}
	machineType := c.workerSettings(path, name, class)
	machineType.Template = c.clonedTemplate(path.Child("infrastructure"), class.Infrastructure.TemplateRef, v1.PatchTargetMachine, name)
	bootstrap := c.clonedTemplate(path.Child("bootstrap"), class.Bootstrap.TemplateRef, v1.PatchTargetBootstrap, name)
	machineType.Bootstrap = &v1.TemplateHolder{Template: c.withTemplatePlaceholder(bootstrap, class.Infrastructure.TemplateRef)}
	return machineType
}

// workerSettings is a machine type without its templates.
func (c *converter) workerSettings(path *field.Path, name string, class clusterv1.MachineDeploymentClass) v1.MachineType {
	if name != class.Class {
		c.warn(path, "a machine type cannot have this name: it is called %s", name)
	}
	c.naming(path, class.Naming.Template)
	machineType := v1.MachineType{
		Name: name,
		Use:  v1.MachineTypeUseWorkers,
		PoolDefaults: v1.PoolDefaults{
			Rollout:         c.rollout(path, as[clusterv1.MachineDeploymentRolloutStrategy](class.Rollout.Strategy)),
			Deletion:        as[v1.PoolDeletion](class.Deletion),
			MinReadySeconds: class.MinReadySeconds,
			Metadata:        c.metadata(path.Child("metadata"), class.Metadata),
			ReadinessGates:  class.ReadinessGates,
			MachineTaints:   class.Taints,
			Remediation:     clusterv1.MachineDeploymentRemediationSpec{MaxInFlight: class.HealthCheck.Remediation.MaxInFlight},
		},
	}
	for _, key := range autoscalerBounds {
		if _, set := machineType.PoolDefaults.Metadata.Annotations[key]; set {
			delete(machineType.PoolDefaults.Metadata.Annotations, key)
			c.differ(path.Child("metadata", "annotations").Key(key), "bounds belong to a pool: set its autoscaling, as tenantry import cluster does")
		}
	}
	if class.HealthCheck.IsDefined() {
		machineType.HealthCheck = as[*v1.HealthCheck](class.HealthCheck)
	}
	return machineType
}

func (r *Report) rollout(path *field.Path, strategy clusterv1.MachineDeploymentRolloutStrategy) v1.PoolRollout {
	if strategy.Type == clusterv1.OnDeleteMachineDeploymentStrategyType {
		r.differ(path.Child("rollout", "strategy", "type"), "Tenantry has no OnDelete: a pool replaces its machines by RollingUpdate")
	}
	return v1.PoolRollout{MaxSurge: strategy.RollingUpdate.MaxSurge, MaxUnavailable: strategy.RollingUpdate.MaxUnavailable}
}

// moveSharedFields says once, for the profile, what the machine types have in common.
func moveSharedFields(spec *v1.TenantProfileSpec) {
	first := spec.MachineTypes[0]
	spec.Bootstrap = ptr.Deref(first.Bootstrap, v1.TemplateHolder{})
	if allEqual(spec.MachineTypes, func(t v1.MachineType) *v1.HealthCheck { return t.HealthCheck }) {
		spec.HealthCheck = first.HealthCheck
	}
	sharedDefaults := allEqual(spec.MachineTypes, func(t v1.MachineType) v1.PoolDefaults { return t.PoolDefaults })
	for i := range spec.MachineTypes {
		machineType := &spec.MachineTypes[i]
		if equality.Semantic.DeepEqual(machineType.Bootstrap, &spec.Bootstrap) {
			machineType.Bootstrap = nil
		}
		if spec.HealthCheck != nil {
			machineType.HealthCheck = nil
		}
		if sharedDefaults {
			spec.PoolDefaults = first.PoolDefaults
			machineType.PoolDefaults = v1.PoolDefaults{}
		}
	}
}

func allEqual[T, V any](items []T, valueOf func(T) V) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !equality.Semantic.DeepEqual(valueOf(item), valueOf(items[0])) })
}
