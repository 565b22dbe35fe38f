package clusterclass

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// A MachinePool's class and its entry in a topology have the fields of a MachineDeployment's, but for failureDomains.
// So each is converted as that, and then completed.

// sharedNameSuffix ends the name of a MachinePool class or entry that a MachineDeployment's has too.
const sharedNameSuffix = "-pool"

// poolTypeName is the name of the machine type that a MachinePool class becomes.
func poolTypeName(class *clusterv1.ClusterClass, name string) string {
	if slices.ContainsFunc(class.Spec.Workers.MachineDeployments, func(md clusterv1.MachineDeploymentClass) bool { return md.Class == name }) {
		name += sharedNameSuffix
	}
	return machineTypeName(name)
}

// poolName is the name of the pool that a topology's MachinePool becomes.
func poolName(topology *clusterv1.Topology, name string) string {
	if slices.ContainsFunc(topology.Workers.MachineDeployments, func(md clusterv1.MachineDeploymentTopology) bool { return md.Name == name }) {
		name += sharedNameSuffix
	}
	return dnsLabel(name)
}

func (c *converter) machinePoolType(path *field.Path, class clusterv1.MachinePoolClass) v1.MachineType {
	name := poolTypeName(c.ClusterClass, class.Class)
	if len(class.FailureDomains) > 0 {
		c.differ(path.Child("failureDomains"), "a machine type has none: give them to each of its pools, as tenantry import cluster does")
	}
	machineType := c.workerSettings(path, name, as[clusterv1.MachineDeploymentClass](class))
	machineType.MachinePool = &v1.MachinePoolSettings{NoBootstrap: !class.Bootstrap.TemplateRef.IsDefined()}

	template, spec := c.objectTemplate(path.Child("infrastructure"), class.Infrastructure.TemplateRef)
	template.Spec = c.templateSpec(spec, objectSpecPointer, v1.PatchTargetMachine, name)
	machineType.Template = template
	if !machineType.MachinePool.NoBootstrap {
		bootstrap := c.clonedTemplate(path.Child("bootstrap"), class.Bootstrap.TemplateRef, v1.PatchTargetBootstrap, name)
		bootstrap.Metadata = v1.Metadata{} // The topology controller builds the object that the template describes, without these.
		machineType.Bootstrap = &v1.TemplateHolder{Template: bootstrap}
	}
	return machineType
}

func (r *Report) machinePool(path *field.Path, topology *clusterv1.Topology, entry clusterv1.MachinePoolTopology, target Target) v1.Pool {
	class := target.machinePoolClass(entry.Class)
	named := v1.Pool{Name: poolName(topology, entry.Name), MachineType: target.poolTypeName(topology, entry.Class)}
	pool := r.pool(path, named, as[clusterv1.MachineDeploymentTopology](entry), as[clusterv1.MachineDeploymentClass](class), target)
	pool.FailureDomains = entry.FailureDomains
	if pool.FailureDomains == nil {
		pool.FailureDomains = class.FailureDomains
	}
	return pool
}

// machinePoolClass is empty if the class is not known.
func (t Target) machinePoolClass(name string) clusterv1.MachinePoolClass {
	if t.Class != nil {
		for _, class := range t.Class.Spec.Workers.MachinePools {
			if class.Class == name {
				return class
			}
		}
	}
	return clusterv1.MachinePoolClass{}
}

// poolTypeName goes by whatever is known of the class's MachineDeployments.
func (t Target) poolTypeName(topology *clusterv1.Topology, name string) string {
	if t.Class != nil {
		return poolTypeName(t.Class, name)
	}
	isTaken := slices.ContainsFunc(topology.Workers.MachineDeployments, func(md clusterv1.MachineDeploymentTopology) bool { return md.Class == name })
	if t.Profile != nil {
		isTaken = slices.ContainsFunc(t.Profile.Spec.MachineTypes, func(other v1.MachineType) bool {
			return other.Name == machineTypeName(name) && other.MachinePool == nil
		})
	}
	if isTaken {
		name += sharedNameSuffix
	}
	return machineTypeName(name)
}

// moveMachinePoolOverrides is moveWorkerOverrides for a MachinePool class.
func moveMachinePoolOverrides(all []clusterv1.MachinePoolTopology, class *clusterv1.MachinePoolClass) {
	entries := as[[]clusterv1.MachineDeploymentTopology](all)
	shared := as[clusterv1.MachineDeploymentClass](class)
	moveWorkerOverrides(entries, &shared)
	for i := range all {
		all[i].Metadata = entries[i].Metadata
		if all[i].Class == class.Class && all[i].FailureDomains == nil {
			all[i].FailureDomains = class.FailureDomains
		}
	}
	class.Metadata = shared.Metadata
	class.FailureDomains = nil
}
