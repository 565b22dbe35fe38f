package snapshot

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// Summary is what a quota needs to know of a Cluster, or of an object that asks for nodes.
type Summary struct {
	limits.Scalable
	Key Key
	// Cluster is the spec.clusterName of Cluster API's own kinds.
	Cluster string
	// Managed is true of a Cluster, a control plane, a MachineDeployment or a MachinePool that is Tenantry's.
	Managed bool
	// Orphaned is true of a Cluster that Tenantry no longer manages.
	Orphaned bool
	// ControlPlane is the one that a Cluster refers to.
	ControlPlane Key
	// Hosted is true of a control plane that does not run on machines.
	Hosted bool
}

// Summarize takes an object of any kind that is not Cluster API's own for a control plane.
func Summarize(object *unstructured.Unstructured) *Summary {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(object.Object, path...)
		return value
	}
	s := &Summary{Key: KeyOf(object), Cluster: text("spec", "clusterName")}
	if s.Key.Group != clusterv1.GroupVersion.Group {
		state := controlplane.Read(object)
		s.Scalable = limits.NewScalable(limits.KindControlPlane, object, state.Replicas)
		s.Hosted = state.MachineTemplate == ""
		s.Managed = object.GetLabels()[v1.BuiltForLabel] != ""
		return s
	}

	s.Scalable = limits.NewScalable(s.Key.Kind, object, nil)
	if replicas, found, _ := unstructured.NestedInt64(object.Object, "spec", "replicas"); found {
		s.Replicas = replicas
	}
	switch s.Key.Kind {
	case clusterv1.ClusterKind:
		kind := schema.GroupKind{Group: text("spec", "controlPlaneRef", "apiGroup"), Kind: text("spec", "controlPlaneRef", "kind")}
		s.Managed = IsManaged(object, s.Name)
		s.ControlPlane = Key{GroupKind: kind, Name: text("spec", "controlPlaneRef", "name")}
		_, s.Orphaned = object.GetAnnotations()[v1.OrphanedAnnotation]
	case limits.KindMachineDeployment:
		paused, _, _ := unstructured.NestedBool(object.Object, "spec", "paused")
		s.Managed = IsManaged(object, s.Cluster)
		s.Paused = s.Paused || paused
	case limits.KindMachinePool:
		instances, _, _ := unstructured.NestedInt64(object.Object, "status", "replicas")
		s.Managed = IsManaged(object, s.Cluster)
		s.CountCloud(object, instances)
	}
	return s
}

// IsLeaving reports whether the TenantCluster is being deleted, and leaves its Cluster running.
func IsLeaving(tenant *v1.TenantCluster) bool {
	return tenant.DeletionTimestamp != nil && (tenant.Spec.DeletionPolicy == v1.DeletionPolicyOrphan || IsMoving(tenant))
}
