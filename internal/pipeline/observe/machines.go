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
		clusterKind, snapshot.MachineDeploymentKind, core.WithKind(limits.KindMachineSet), core.WithKind(limits.KindMachinePool), core.WithKind(limits.KindMachine),
	}
}

// ReadMachines reads the Cluster and all that counts toward its node limit.
func ReadMachines(ctx context.Context, reader Reader, namespace, name string) (*snapshot.Observed, error) {
	o := &snapshot.Observed{Raw: map[snapshot.Key]*unstructured.Unstructured{}}
	key := client.ObjectKey{Namespace: namespace, Name: name}
	if err := readCluster(ctx, reader, o, key); err != nil {
		return nil, err
	}
	deployments, err := listObjects(ctx, reader, snapshot.MachineDeploymentKind, key)
	if err != nil {
		return nil, err
	}
	o.MachineDeployments = make([]clusterv1.MachineDeployment, len(deployments))
	for i := range deployments {
		md := &deployments[i]
		o.Raw[snapshot.KeyOf(md)] = md
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(forTypedCopy(md), &o.MachineDeployments[i]); err != nil {
			return nil, fmt.Errorf("decoding %s: %w", snapshot.KeyOf(md), err)
		}
	}

	machineSets := &clusterv1.MachineSetList{}
	pools := &clusterv1.MachinePoolList{}
	machines := &clusterv1.MachineList{}
	if err := errors.Join(list(ctx, reader, key, machineSets), list(ctx, reader, key, pools), list(ctx, reader, key, machines)); err != nil {
		return nil, err
	}
	o.MachineSets = machineSets.Items
	o.MachinePools = pools.Items
	o.Machines = machines.Items
	return o, nil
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

// forTypedCopy leaves out the managed fields, the larger half of a MachineDeployment, unless they are needed to tell
// whose it is, or whose its autoscaling bounds or its hibernated replicas are.
func forTypedCopy(md *unstructured.Unstructured) map[string]any {
	annotations := md.GetAnnotations()
	if _, autoscaled := annotations[clusterv1.AutoscalerMaxSizeAnnotation]; autoscaled || annotations[v1.HibernatedAnnotation] != "" ||
		md.GetLabels()[v1.BuiltForLabel] != md.GetLabels()[clusterv1.ClusterNameLabel] {
		return md.Object
	}
	content := maps.Clone(md.Object)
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
