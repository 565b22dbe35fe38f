package patches

import (
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// BuiltinName is the variable that holds the Builtins.
const BuiltinName = "builtin"

// Builtins are those of Cluster API's builtin variables that neither scaling nor a move changes.
type Builtins struct {
	Cluster, Namespace, Profile string
	// Version is that of the control plane or the pool that is being built.
	Version string
	Network clusterv1.ClusterNetwork
	// ControlPlane is its name, for the control plane and its machine template.
	ControlPlane string
	// Pool and MachineType are set for the templates of a pool, and so is the name of its MachineDeployment or MachinePool.
	Pool, MachineType              string
	MachineDeployment, MachinePool string
	// MachineTemplate is the name of the machine template, for a bootstrap template or a control plane, or that of the
	// provider's pool object.
	MachineTemplate string
}

type object = map[string]any

func (b Builtins) tree() object {
	cluster := object{
		"name": b.Cluster, "namespace": b.Namespace,
		"topology": object{"version": b.Version, "class": b.Profile, "classRef": object{"name": b.Profile}},
	}
	network := object{}
	if b.Network.ServiceDomain != "" {
		network["serviceDomain"] = b.Network.ServiceDomain
	}
	for key, blocks := range map[string][]string{"pods": b.Network.Pods.CIDRBlocks, "services": b.Network.Services.CIDRBlocks} {
		var list []any
		for _, block := range blocks {
			list = append(list, block)
		}
		if len(list) > 0 {
			network[key] = list
		}
	}
	if len(network) > 0 {
		cluster["network"] = network
	}

	tree := object{"cluster": cluster}
	if b.ControlPlane != "" {
		controlPlane := object{"name": b.ControlPlane, "version": b.Version}
		if b.MachineTemplate != "" {
			controlPlane["machineTemplate"] = object{"infrastructureRef": object{"name": b.MachineTemplate}}
		}
		tree["controlPlane"] = controlPlane
	}
	for key, name := range map[string]string{"machineDeployment": b.MachineDeployment, "machinePool": b.MachinePool} {
		if name == "" {
			continue
		}
		group := object{"name": name, "topologyName": b.Pool, "class": b.MachineType, "version": b.Version}
		if b.MachineTemplate != "" {
			group["infrastructureRef"] = object{"name": b.MachineTemplate}
		}
		tree[key] = group
	}
	return tree
}

// hasBuiltin reports whether a target's patches may read the path under builtin. They may ask for another target's
// builtins, which are then unset as in a ClusterClass, but not for one that Cluster API would set and Tenantry does not.
func (v *Validator) hasBuiltin(path []string, target v1.PatchTarget) bool {
	if len(path) > 0 && path[0] == "machinePool" && !v.HasMachinePools {
		return true
	}
	blocks := clusterv1.NetworkRanges{CIDRBlocks: []string{"a"}}
	all := Builtins{ControlPlane: "a", MachineDeployment: "a", MachinePool: "a", Network: clusterv1.ClusterNetwork{ServiceDomain: "a", Pods: blocks, Services: blocks}}
	// A machine template's name is a hash of its content, so its own patches cannot read it.
	ownBuiltins := map[v1.PatchTarget]string{v1.PatchTargetMachine: "machineDeployment", v1.PatchTargetControlPlaneMachine: "controlPlane"}[target]
	if !slices.Contains(path, ownBuiltins) {
		all.MachineTemplate = "a"
	}
	var value any = all.tree()
	for _, key := range path {
		parent, _ := value.(object)
		if value = parent[key]; value == nil {
			return false
		}
	}
	return true
}
