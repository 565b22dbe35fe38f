package clusterclass

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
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

// TopologyRecord is a Cluster's topology, kept in an annotation while the Cluster does not have it.
type TopologyRecord struct {
	Topology clusterv1.Topology `json:"topology"`
	// MachineDeployments and MachinePools give the name that each live one has in the topology.
	MachineDeployments map[string]string `json:"machineDeployments,omitempty"`
	MachinePools       map[string]string `json:"machinePools,omitempty"`
}

// RecordTopology is for a Cluster that has one.
func RecordTopology(observed *snapshot.Observed) TopologyRecord {
	record := TopologyRecord{Topology: observed.Cluster.Spec.Topology, MachineDeployments: map[string]string{}, MachinePools: map[string]string{}}
	for _, md := range observed.MachineDeployments {
		if name, isOfTopology := md.Labels[clusterv1.ClusterTopologyMachineDeploymentNameLabel]; isOfTopology {
			record.MachineDeployments[md.Name] = name
		}
	}
	for _, pool := range observed.MachinePools {
		if name, isOfTopology := pool.Labels[clusterv1.ClusterTopologyMachinePoolNameLabel]; isOfTopology {
			record.MachinePools[pool.Name] = name
		}
	}
	return record
}

// has reports whether a live group is in the topology.
func (t TopologyRecord) has(key snapshot.Key) bool {
	if key.GroupKind == snapshot.MachinePoolKind.GroupKind() {
		return t.MachinePools[key.Name] != ""
	}
	return t.MachineDeployments[key.Name] != ""
}

// adopt has a TenantCluster that was converted from the topology take over the live groups.
func (t TopologyRecord) adopt(tenant *v1.TenantCluster) {
	tenant.Spec.Adopt = true
	for i := range tenant.Spec.Workers {
		pool := &tenant.Spec.Workers[i]
		for live, name := range t.MachineDeployments {
			if pool.Name == dnsLabel(name) {
				pool.MachineDeployments = []string{live}
			}
		}
		for live, name := range t.MachinePools {
			if pool.Name == poolName(&t.Topology, name) {
				pool.MachinePool = live
			}
		}
	}
}

// ReadTopology returns the record in one of the Cluster's annotations, or nil if it has no such annotation.
func ReadTopology(cluster *clusterv1.Cluster, annotation string) (*TopologyRecord, error) {
	text, isSet := cluster.Annotations[annotation]
	if !isSet {
		return nil, nil
	}
	record := &TopologyRecord{}
	if err := json.Unmarshal([]byte(text), record); err != nil {
		return nil, fmt.Errorf("reading the Cluster's annotation %s: %w", annotation, err)
	}
	return record, nil
}

// String is the annotation's value.
func (t TopologyRecord) String() string { return string(toJSON(t)) }

// On returns a copy of the Cluster that has the topology.
func (t TopologyRecord) On(cluster *clusterv1.Cluster) *clusterv1.Cluster {
	cluster = cluster.DeepCopy()
	cluster.Spec.Topology = *t.Topology.DeepCopy()
	return cluster
}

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

// AsAdoption returns a profile and a TenantCluster that build what the class would build from this topology. If adopting
// the cluster with them would replace no machine, then neither would the class.
func (t TopologyRecord) AsAdoption(ctx context.Context, cluster *clusterv1.Cluster, class Class) (*v1.TenantProfile, *v1.TenantCluster, []string) {
	// Patches can read the class's name.
	profile, tenant, onClass, onCluster := clusterWithProfileNamed(ctx, t.On(Declared(cluster)), class, ProfileName(class.Name))
	profile.Spec.ClusterNames = v1.ClusterNamesPerNamespace
	t.adopt(tenant)
	return profile, tenant, append(onClass.Differences, onCluster.Differences...)
}
