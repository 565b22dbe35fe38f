// Package snapshot holds what was read of one cluster's live objects, and answers questions about them.
// It is pure, and imports only the API, limits, controlplane and version.
package snapshot

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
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

func (k Key) String() string { return k.Kind + " " + k.Name }

// Observed is one cluster as it is. The zero value is a cluster of which nothing exists.
type Observed struct {
	Cluster *clusterv1.Cluster
	// ControlPlane is nil if there is none.
	ControlPlane *ControlPlane

	// These are the cluster's, whoever made them, in name order.
	MachineDeployments []clusterv1.MachineDeployment
	MachineSets        []clusterv1.MachineSet
	MachinePools       []clusterv1.MachinePool
	Machines           []clusterv1.Machine

	// Binding says which add-ons have been delivered. It is nil before the first.
	Binding *addonsv1.ClusterResourceSetBinding

	// Objects are all those of the kinds that Tenantry builds, as the API server holds them.
	Objects map[Key]*unstructured.Unstructured
}

// ControlPlane is a live control plane of any kind.
type ControlPlane struct {
	controlplane.State
	Object     *unstructured.Unstructured
	OnMachines bool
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

// Initialized reports whether the Cluster's control plane has come up.
func (o *Observed) Initialized() bool {
	return o.Cluster != nil && ptr.Deref(o.Cluster.Status.Initialization.ControlPlaneInitialized, false)
}

// HasReadyNode reports whether any Machine's Node is Ready.
func (o *Observed) HasReadyNode() bool {
	return slices.ContainsFunc(o.Machines, func(m clusterv1.Machine) bool {
		return conditions.IsTrue(&m, clusterv1.MachineNodeReadyCondition)
	})
}

// Built reports whether Tenantry built the object for that TenantCluster, and has not let go of it.
// The field manager stands in for a label that someone took off; the label, for a restore that dropped the managers.
func Built(object metav1.Object, tenant string) bool {
	if _, orphaned := object.GetAnnotations()[v1.OrphanedAnnotation]; orphaned {
		return false
	}
	return object.GetLabels()[v1.BuiltForLabel] == tenant || slices.ContainsFunc(object.GetManagedFields(), IsOurApply)
}

// IsOurApply reports whether the entry records the fields that Tenantry declared.
func IsOurApply(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == v1.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply
}
