package clusterclass

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	capilabels "sigs.k8s.io/cluster-api/util/labels"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Updated returns the topology with the version, the groups and the sizes that run now, and with the params
// of the TenantCluster that has adopted the cluster. That is nil if none has.
func (t TopologyRecord) Updated(observed *snapshot.Observed, tenant *v1.TenantCluster, class *clusterv1.ClusterClass) (TopologyRecord, error) {
	out := TopologyRecord{Topology: *t.Topology.DeepCopy(), MachineDeployments: map[string]string{}, MachinePools: map[string]string{}}
	topology := &out.Topology
	topology.Version = observed.ControlPlane.Version
	topology.ControlPlane.Replicas = observed.ControlPlane.Replicas
	if tenant != nil {
		declared := tenant.Spec.ControlPlane
		topology.Variables = withParams(withParams(topology.Variables, tenant.Spec.Params, class), tenant.Status.NamespaceParams, class)
		topology.ControlPlane.Variables.Overrides = withParams(topology.ControlPlane.Variables.Overrides, declared.Params, class)
		topology.ControlPlane.Metadata.Labels = nilIfEmpty(labels.Merge(topology.ControlPlane.Metadata.Labels, declared.Labels.Strings()))
		topology.ControlPlane.Deletion = overlaid(topology.ControlPlane.Deletion, declared.Deletion)
	}

	recorded := topology.Workers.MachineDeployments
	topology.Workers.MachineDeployments = nil
	for i := range observed.MachineDeployments {
		md := &observed.MachineDeployments[i]
		pool := poolOf(tenant, md)
		at := slices.IndexFunc(recorded, func(entry clusterv1.MachineDeploymentTopology) bool {
			return entry.Name == t.MachineDeployments[md.Name]
		})
		var entry clusterv1.MachineDeploymentTopology
		switch {
		case at >= 0:
			entry = recorded[at]
		case pool != nil && len(pool.FailureDomains) > 1:
			entry.Name = dnsLabel(pool.Name + "-" + domainOf(md))
		case pool != nil:
			entry.Name = pool.Name
		default:
			continue // It never belonged to the class, and stays as it is.
		}
		if err := followPool(&entry, pool, class.Spec.Workers.MachineDeployments, machineTypeName, class); err != nil {
			return out, err
		}
		followLive(&entry, md)
		topology.Workers.MachineDeployments = append(topology.Workers.MachineDeployments, entry)
		out.MachineDeployments[md.Name] = entry.Name
	}
	err := t.updateMachinePools(&out, observed, tenant, class)
	return out, err
}

func (t TopologyRecord) updateMachinePools(out *TopologyRecord, observed *snapshot.Observed, tenant *v1.TenantCluster, class *clusterv1.ClusterClass) error {
	workers := &out.Topology.Workers
	recorded := as[[]clusterv1.MachineDeploymentTopology](workers.MachinePools)
	classes := as[[]clusterv1.MachineDeploymentClass](class.Spec.Workers.MachinePools)
	workers.MachinePools = nil
	for i := range observed.MachinePools {
		live := &observed.MachinePools[i]
		pool := poolOf(tenant, live)
		at := slices.IndexFunc(recorded, func(entry clusterv1.MachineDeploymentTopology) bool { return entry.Name == t.MachinePools[live.Name] })
		var shared clusterv1.MachineDeploymentTopology
		switch {
		case at >= 0:
			shared = recorded[at]
		case pool != nil:
			shared.Name = pool.Name
		default:
			continue // It never belonged to the class, and stays as it is.
		}
		if err := followPool(&shared, pool, classes, func(name string) string { return poolTypeName(class, name) }, class); err != nil {
			return err
		}
		entry := as[clusterv1.MachinePoolTopology](shared)
		followMachinePool(&entry, live)
		workers.MachinePools = append(workers.MachinePools, entry)
		out.MachinePools[live.Name] = entry.Name
	}
	return nil
}

// poolOf returns nil if the group is none of the TenantCluster's, or that is nil.
func poolOf(tenant *v1.TenantCluster, group metav1.Object) *v1.Pool {
	if tenant == nil || !snapshot.IsManaged(group, tenant.Name) {
		return nil
	}
	if i := slices.IndexFunc(tenant.Spec.Workers, func(pool v1.Pool) bool { return pool.Name == group.GetLabels()[v1.PoolLabel] }); i >= 0 {
		return &tenant.Spec.Workers[i]
	}
	return nil
}

// followPool takes over what a pool, which may be nil, says. typeName gives the machine type of each of the classes.
func followPool(
	entry *clusterv1.MachineDeploymentTopology, pool *v1.Pool, classes []clusterv1.MachineDeploymentClass, typeName func(string) string, class *clusterv1.ClusterClass,
) error {
	if pool == nil {
		return nil
	}
	i := slices.IndexFunc(classes, func(workers clusterv1.MachineDeploymentClass) bool {
		return typeName(workers.Class) == pool.MachineType || (pool.MachineType == "" && entry.Class == "")
	})
	if i >= 0 {
		entry.Class = classes[i].Class
	}
	if entry.Class == "" {
		return field.Invalid(specPath.Child("workers").Key(pool.Name).Child("machineType"), pool.MachineType, "ClusterClass "+class.Name+" has no class of workers of this name and kind: add one")
	}
	entry.Variables.Overrides = withParams(entry.Variables.Overrides, pool.Params, class)
	entry.Metadata.Labels = nilIfEmpty(labels.Merge(entry.Metadata.Labels, capilabels.GetManagedLabels(pool.Labels.Strings())))
	entry.Deletion = overlaid(entry.Deletion, pool.Deletion)
	entry.MinReadySeconds = cmp.Or(pool.MinReadySeconds, entry.MinReadySeconds)
	if pool.Rollout.MaxSurge != nil || pool.Rollout.MaxUnavailable != nil {
		entry.Rollout.Strategy.Type = clusterv1.RollingUpdateMachineDeploymentStrategyType
		entry.Rollout.Strategy.RollingUpdate.MaxSurge = pool.Rollout.MaxSurge
		entry.Rollout.Strategy.RollingUpdate.MaxUnavailable = pool.Rollout.MaxUnavailable
	}
	return nil
}

// followLive gives the replicas unless the autoscaler sets them: Cluster API would take a count that the class lacks to 1.
func followLive(entry *clusterv1.MachineDeploymentTopology, md *clusterv1.MachineDeployment) {
	entry.FailureDomain = domainOf(md)
	entry.Replicas = md.Spec.Replicas
	bounds := boundsOf(md)
	if len(bounds) == len(autoscalerBounds) {
		entry.Replicas = nil
	}
	maps.DeleteFunc(entry.Metadata.Annotations, func(key, _ string) bool { return slices.Contains(autoscalerBounds, key) })
	entry.Metadata.Annotations = nilIfEmpty(labels.Merge(entry.Metadata.Annotations, bounds))
}

// withParams sets the variables that the class has.
func withParams(variables []clusterv1.ClusterVariable, params v1.Params, class *clusterv1.ClusterClass) []clusterv1.ClusterVariable {
	for _, declared := range class.Spec.Variables {
		value, isSet := params[declared.Name]
		if !isSet {
			continue
		}
		variables = slices.DeleteFunc(variables, func(variable clusterv1.ClusterVariable) bool { return variable.Name == declared.Name })
		variables = append(variables, clusterv1.ClusterVariable{Name: declared.Name, Value: value})
	}
	return variables
}

// overlaid returns a struct with the fields that another of the same JSON sets.
func overlaid[T any](below T, above any) T {
	fields := as[map[string]any](below)
	maps.Copy(fields, as[map[string]any](above))
	return as[T](fields)
}
