package observe

import (
	"context"
	"errors"
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

var clusterKind = clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind)

// CountedKinds are the kinds that ReadMachines reads of every cluster.
func CountedKinds() []schema.GroupVersionKind {
	core := clusterv1.GroupVersion
	return []schema.GroupVersionKind{
		clusterKind, snapshot.MachineDeploymentKind, core.WithKind(limits.KindMachineSet), snapshot.MachinePoolKind, core.WithKind(limits.KindMachine),
	}
}

// ReadMachines reads the Cluster and all that counts toward its node limit.
func ReadMachines(ctx context.Context, reader Reader, namespace, name string) (*snapshot.Observed, error) {
	o := &snapshot.Observed{Raw: map[snapshot.Key]*unstructured.Unstructured{}}
	key := client.ObjectKey{Namespace: namespace, Name: name}
	if err := readCluster(ctx, reader, o, key); err != nil {
		return nil, err
	}
	var err error
	if o.MachineDeployments, err = readWorkers[clusterv1.MachineDeployment](ctx, reader, o, snapshot.MachineDeploymentKind, key); err != nil {
		return nil, err
	}
	if o.MachinePools, err = readWorkers[clusterv1.MachinePool](ctx, reader, o, snapshot.MachinePoolKind, key); err != nil {
		return nil, err
	}

	machineSets := &clusterv1.MachineSetList{}
	machines := &clusterv1.MachineList{}
	if err := errors.Join(list(ctx, reader, key, machineSets), list(ctx, reader, key, machines)); err != nil {
		return nil, err
	}
	o.MachineSets = machineSets.Items
	o.Machines = machines.Items
	return o, nil
}

// readWorkers lists one kind into o.Raw, and returns typed copies.
func readWorkers[T any](ctx context.Context, reader Reader, o *snapshot.Observed, kind schema.GroupVersionKind, cluster client.ObjectKey) ([]T, error) {
	objects, err := listObjects(ctx, reader, kind, cluster)
	if err != nil {
		return nil, err
	}
	typed := make([]T, len(objects))
	for i := range objects {
		object := &objects[i]
		o.Raw[snapshot.KeyOf(object)] = object
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(forTypedCopy(object), &typed[i]); err != nil {
			return nil, fmt.Errorf("decoding %s: %w", snapshot.KeyOf(object), err)
		}
	}
	return typed, nil
}

// readProviderPools reads the objects of the MachinePools that Tenantry has written.
func readProviderPools(ctx context.Context, reader Reader, o *snapshot.Observed) error {
	o.ProviderPools = map[snapshot.Key]*unstructured.Unstructured{}
	for i := range o.MachinePools {
		pool := &o.MachinePools[i]
		if !snapshot.IsManaged(pool, pool.Spec.ClusterName) {
			continue
		}
		key := snapshot.KeyOfRef(pool.Spec.Template.Spec.InfrastructureRef)
		mapping, err := reader.RESTMapper().RESTMapping(key.GroupKind)
		if err == nil {
			o.ProviderPools[key], err = Object(ctx, reader, mapping.GroupVersionKind, pool.Namespace, key.Name)
		}
		// Planning the object reports a kind that is missing.
		if IgnoreNotInstalled(err) != nil {
			return err
		}
	}
	return nil
}

// MachineSetVersions lists the resourceVersions of a cluster's MachineSets, through a live client.
func MachineSetVersions(ctx context.Context, live client.Reader, cluster client.ObjectKey) (map[types.UID]string, error) {
	sets := &metav1.PartialObjectMetadataList{}
	sets.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(limits.KindMachineSet + "List"))
	err := list(ctx, live, cluster, sets)
	versions := map[types.UID]string{}
	for _, set := range sets.Items {
		versions[set.UID] = set.ResourceVersion
	}
	return versions, err
}

// forTypedCopy leaves out the managed fields, the larger half of a group, unless they are needed to tell
// whose it is, or whose its autoscaling bounds or its hibernated replicas are.
func forTypedCopy(group *unstructured.Unstructured) map[string]any {
	annotations := group.GetAnnotations()
	_, isAutoscaled := annotations[clusterv1.AutoscalerMaxSizeAnnotation]
	hasOwnedAnnotations := isAutoscaled || annotations[v1.CloudMaxAnnotation] != "" || annotations[v1.HibernatedAnnotation] != ""
	if hasOwnedAnnotations || group.GetLabels()[v1.BuiltForLabel] != group.GetLabels()[clusterv1.ClusterNameLabel] {
		return group.Object
	}
	content := maps.Clone(group.Object)
	metadata := maps.Clone(content["metadata"].(map[string]any))
	delete(metadata, "managedFields")
	content["metadata"] = metadata
	return content
}

func readCluster(ctx context.Context, reader Reader, o *snapshot.Observed, key client.ObjectKey) error {
	cluster, err := Object(ctx, reader, clusterKind, key.Namespace, key.Name)
	if cluster == nil {
		return err
	}
	o.Cluster = &clusterv1.Cluster{}
	o.Raw[snapshot.KeyOf(cluster)] = cluster
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(cluster.Object, o.Cluster); err != nil {
		return fmt.Errorf("decoding Cluster %s: %w", key.Name, err)
	}
	ref := o.Cluster.Spec.ControlPlaneRef
	if !ref.IsDefined() {
		return nil
	}
	mapping, err := reader.RESTMapper().RESTMapping(ref.GroupKind())
	if err != nil {
		return IgnoreNotInstalled(fmt.Errorf("looking up the kind %s: %w", ref.Kind, err))
	}
	return readControlPlane(ctx, reader, o, mapping.GroupVersionKind, client.ObjectKey{Namespace: key.Namespace, Name: ref.Name})
}

func readControlPlane(ctx context.Context, reader Reader, o *snapshot.Observed, kind schema.GroupVersionKind, key client.ObjectKey) error {
	object, err := Object(ctx, reader, kind, key.Namespace, key.Name)
	if object != nil {
		state := controlplane.Read(object)
		o.ControlPlane = &snapshot.ControlPlane{State: state, Object: object, OnMachines: state.MachineTemplate != ""}
		o.Raw[snapshot.KeyOf(object)] = object
	}
	return IgnoreNotInstalled(err)
}
