package clusterclass

import (
	"context"
	"encoding/json"
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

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

// AsAdoption returns a profile and a TenantCluster that build what the class would build from this topology. If adopting
// the cluster with them would replace no machine, then neither would the class.
func (t TopologyRecord) AsAdoption(ctx context.Context, cluster *clusterv1.Cluster, class Class) (*v1.TenantProfile, *v1.TenantCluster, []string) {
	// Patches can read the class's name.
	profile, tenant, onClass, onCluster := clusterWithProfileNamed(ctx, t.On(Declared(cluster)), class, ProfileName(class.Name))
	profile.Spec.ClusterNames = v1.ClusterNamesPerNamespace
	t.adopt(tenant)
	return profile, tenant, append(onClass.Differences, onCluster.Differences...)
}
