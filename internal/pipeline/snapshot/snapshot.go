// Package snapshot holds what was read of one cluster's live objects, and finds its groups of machines among them.
// It is pure, and imports blueprint and what that imports.
//
// A group is the control plane, or one pool in one failure domain. It knows its version, templates, replicas and machines, and
// whether it is rolled out, so the other stages need not know its kind. A group is found by its labels, and must also have the
// derived name: someone's copy of a MachineDeployment has the same labels, and would be deleted if it were taken for a removed
// pool.
//
// Record is the one type that parses and writes the annotations in which a Cluster records its turn and what it is built from.
// The network of a cluster that has run is the one that its recorded revision gave, and is recorded only once the profile gives
// another. The live value is not used: templates' names depend on the network, so an edit by hand would replace machines.
package snapshot

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/cluster-api/util/labels/format"

	"github.com/tenantry-io/tenantry/internal/limits"
)

// Key names an object within a cluster's namespace, at any apiVersion.
type Key struct {
	schema.GroupKind
	Name string
}

// KeyOf returns an object's key.
func KeyOf(object *unstructured.Unstructured) Key {
	return Key{GroupKind: object.GroupVersionKind().GroupKind(), Name: object.GetName()}
}

// KeyOfRef returns the key of the object that a reference names.
func KeyOfRef(ref clusterv1.ContractVersionedObjectReference) Key {
	return Key{GroupKind: schema.GroupKind{Group: ref.APIGroup, Kind: ref.Kind}, Name: ref.Name}
}

// ClusterKey is the key of the Cluster of that name.
func ClusterKey(name string) Key {
	return Key{GroupKind: clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind).GroupKind(), Name: name}
}

func (k Key) String() string { return k.Kind + " " + k.Name }

// Observed is a Cluster and all that asks for its machines. The zero value is a cluster of which nothing exists.
type Observed struct {
	Cluster *clusterv1.Cluster
	// ControlPlane is nil if there is none.
	ControlPlane *ControlPlane

	// These are the cluster's, whoever made them, in name order.
	MachineDeployments []clusterv1.MachineDeployment
	MachineSets        []clusterv1.MachineSet
	MachinePools       []clusterv1.MachinePool
	Machines           []clusterv1.Machine

	// Autoscaler is the Deployment of the cluster-autoscaler that Tenantry runs, or nil. Admission does not read it.
	Autoscaler *appsv1.Deployment

	// ProviderPools are the objects that Tenantry's MachinePools refer to. Admission does not read them.
	ProviderPools map[Key]*unstructured.Unstructured

	// Raw are the Cluster, the control plane, the MachineDeployments and the MachinePools above, as the API server holds them.
	Raw map[Key]*unstructured.Unstructured
}

// Scalables are the objects that count toward the node limit.
func (o *Observed) Scalables() []limits.Scalable {
	var out []limits.Scalable
	if cp := o.ControlPlane; cp != nil && cp.OnMachines {
		out = append(out, limits.NewScalable(limits.KindControlPlane, cp.Object, cp.Replicas))
	}
	for i := range o.MachineDeployments {
		out = append(out, limits.NewScalable(limits.KindMachineDeployment, &o.MachineDeployments[i], o.MachineDeployments[i].Spec.Replicas))
	}
	for i := range o.MachinePools {
		out = append(out, limits.NewScalable(limits.KindMachinePool, &o.MachinePools[i], o.MachinePools[i].Spec.Replicas))
	}
	for i := range o.MachineSets {
		out = append(out, limits.NewScalable(limits.KindMachineSet, &o.MachineSets[i], o.MachineSets[i].Spec.Replicas))
	}
	for i := range o.Machines {
		out = append(out, limits.NewScalable(limits.KindMachine, &o.Machines[i], nil))
	}
	return out
}

// MachinesOf names the Machines of some MachineDeployments and MachinePools, in name order.
func (o *Observed) MachinesOf(groups ...Workers) (names []string) {
	byLabel := map[string]sets.Set[string]{}
	for _, g := range groups {
		if byLabel[g.machineLabel] == nil {
			byLabel[g.machineLabel] = sets.New[string]()
		}
		byLabel[g.machineLabel].Insert(format.MustFormatValue(g.Key.Name))
	}
	for i := range o.Machines {
		for label, values := range byLabel {
			if values.Has(o.Machines[i].Labels[label]) {
				names = append(names, o.Machines[i].Name)
			}
		}
	}
	return names
}

// CurrentNodes counts the Machines, and the instances of MachinePools that have none.
func (o *Observed) CurrentNodes() int64 {
	nodes := int64(len(o.Machines))
	for i := range o.MachinePools {
		pool := poolWorkers(&o.MachinePools[i])
		nodes += max(0, pool.Current-int64(len(o.MachinesOf(pool))))
	}
	return nodes
}

// Initialized reports whether the Cluster's control plane has come up.
func (o *Observed) Initialized() bool {
	return o.Cluster != nil && ptr.Deref(o.Cluster.Status.Initialization.ControlPlaneInitialized, false)
}

// HasReadyNode reports whether any Node of a Machine or a MachinePool is Ready.
func (o *Observed) HasReadyNode() bool {
	inPool := slices.ContainsFunc(o.MachinePools, func(pool clusterv1.MachinePool) bool { return poolWorkers(&pool).Ready > 0 })
	return inPool || slices.ContainsFunc(o.Machines, func(m clusterv1.Machine) bool {
		return conditions.IsTrue(&m, clusterv1.MachineNodeReadyCondition)
	})
}
