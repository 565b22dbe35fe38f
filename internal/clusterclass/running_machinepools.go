package clusterclass

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"

	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
)

// addMachinePools gives the class and the topology of a cluster that has neither an entry for each MachinePool.
// It returns those in the same order.
func (r *Report) addMachinePools(class Class, topology *clusterv1.Topology, running Running) (added []*clusterv1.MachinePool) {
	var taken []string
	for _, md := range topology.Workers.MachineDeployments {
		taken = append(taken, md.Name)
	}
	for i := range running.MachinePools {
		live := &running.MachinePools[i]
		machine := live.Spec.Template.Spec
		if !machine.Bootstrap.ConfigRef.IsDefined() && ptr.Deref(machine.Bootstrap.DataSecretName, "") != "" {
			r.differ(field.NewPath("MachinePool "+live.Name), "it has a bootstrap Secret and no bootstrap config: it stays as it is, and counts toward the node limit")
			continue
		}
		// Its name and its Machines' metadata are found as a MachineDeployment's are.
		md := &clusterv1.MachineDeployment{ObjectMeta: live.ObjectMeta, Spec: clusterv1.MachineDeploymentSpec{Template: live.Spec.Template}}
		name := unusedName(livePool{members: []*clusterv1.MachineDeployment{md}}.stem(running.Cluster.Name), taken, func(name string) string { return name })
		taken = append(taken, name)

		poolClass := clusterv1.MachinePoolClass{
			Class: name, Metadata: machineMetadata(md), MinReadySeconds: machine.MinReadySeconds, Deletion: as[clusterv1.MachinePoolClassMachineDeletionSpec](machine.Deletion),
		}
		objects := snapshot.SpecOf(&machine)
		poolClass.Infrastructure.TemplateRef = class.addObject(running.Templates[objects.Machine])
		if config := running.Templates[objects.Bootstrap]; config != nil {
			poolClass.Bootstrap.TemplateRef = class.addObject(bootstrap.WithoutJoinToken(config))
		}
		entry := clusterv1.MachinePoolTopology{Class: name, Name: name}
		followMachinePool(&entry, live)

		class.Spec.Workers.MachinePools = append(class.Spec.Workers.MachinePools, poolClass)
		topology.Workers.MachinePools = append(topology.Workers.MachinePools, entry)
		added = append(added, live)
	}
	r.warnOfCloudScaling(running)
	return added
}

func (r *Report) warnOfCloudScaling(running Running) {
	for i := range running.MachinePools {
		if pool := &running.MachinePools[i]; annotations.ReplicasManagedByExternalAutoscaler(pool) {
			r.warn(field.NewPath("MachinePool "+pool.Name), "its cloud scales it, within bounds that no limit counts: "+
				"give its machine type machinePool.cloudAutoscaling and the bounds as placeholders, and the pool the same autoscaling")
		}
	}
}

// followMachinePool is followLive for a MachinePool, whose cloud may set the replicas too.
func followMachinePool(entry *clusterv1.MachinePoolTopology, live *clusterv1.MachinePool) {
	shared := as[clusterv1.MachineDeploymentTopology](entry)
	followLive(&shared, &clusterv1.MachineDeployment{ObjectMeta: live.ObjectMeta, Spec: clusterv1.MachineDeploymentSpec{Replicas: live.Spec.Replicas}})
	*entry = as[clusterv1.MachinePoolTopology](shared)
	entry.FailureDomains = live.Spec.FailureDomains
	if annotations.ReplicasManagedByExternalAutoscaler(live) {
		entry.Replicas = nil
	}
}
