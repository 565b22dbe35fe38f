package observe

import (
	"context"
	"errors"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

var (
	clusterKind           = clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind)
	machineDeploymentKind = clusterv1.GroupVersion.WithKind(limits.KindMachineDeployment)
)

// CountedKinds are the kinds that Scalables reads of every cluster.
func CountedKinds() []schema.GroupVersionKind {
	core := clusterv1.GroupVersion
	return []schema.GroupVersionKind{
		clusterKind, machineDeploymentKind, core.WithKind(limits.KindMachineSet), core.WithKind(limits.KindMachinePool), core.WithKind(limits.KindMachine),
	}
}

// Scalables reads the Cluster and all that counts toward its node limit.
func Scalables(ctx context.Context, reader Reader, namespace, name string) (*snapshot.Observed, error) {
	o := &snapshot.Observed{Objects: map[snapshot.Key]*unstructured.Unstructured{}}
	if err := readCluster(ctx, reader, o, namespace, name); err != nil {
		return nil, err
	}
	selected := ofCluster(namespace, name)
	deployments, err := listObjects(ctx, reader, machineDeploymentKind, selected)
	if err != nil {
		return nil, err
	}
	o.MachineDeployments = make([]clusterv1.MachineDeployment, len(deployments))
	for i := range deployments {
		o.Objects[snapshot.KeyOf(&deployments[i])] = &deployments[i]
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(withoutManagers(&deployments[i]), &o.MachineDeployments[i]); err != nil {
			return nil, err
		}
	}
	sets, pools, machines := &clusterv1.MachineSetList{}, &clusterv1.MachinePoolList{}, &clusterv1.MachineList{}
	err = errors.Join(reader.List(ctx, sets, selected...), reader.List(ctx, pools, selected...), reader.List(ctx, machines, selected...))
	o.MachineSets, o.MachinePools, o.Machines = sets.Items, pools.Items, machines.Items
	return o, err
}

// withoutManagers leaves out the larger half of an object, where only the untyped copy needs it.
func withoutManagers(object *unstructured.Unstructured) map[string]any {
	content := maps.Clone(object.Object)
	metadata := maps.Clone(content["metadata"].(map[string]any))
	delete(metadata, "managedFields")
	content["metadata"] = metadata
	return content
}

func readCluster(ctx context.Context, reader Reader, o *snapshot.Observed, namespace, name string) error {
	cluster, err := Object(ctx, reader, clusterKind, namespace, name)
	if cluster == nil {
		return err
	}
	o.Cluster, o.Objects[snapshot.KeyOf(cluster)] = &clusterv1.Cluster{}, cluster
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(cluster.Object, o.Cluster); err != nil {
		return err
	}
	ref := o.Cluster.Spec.ControlPlaneRef
	if !ref.IsDefined() {
		return nil
	}
	mapping, err := reader.RESTMapper().RESTMapping(ref.GroupKind())
	if err != nil {
		return IgnoreNotInstalled(err)
	}
	controlPlane, err := Object(ctx, reader, mapping.GroupVersionKind, namespace, ref.Name)
	setControlPlane(o, controlPlane)
	return IgnoreNotInstalled(err)
}

func setControlPlane(o *snapshot.Observed, object *unstructured.Unstructured) {
	if object == nil {
		return
	}
	state := controlplane.Read(object)
	o.ControlPlane = &snapshot.ControlPlane{State: state, Object: object, OnMachines: state.MachineTemplate != ""}
	o.Objects[snapshot.KeyOf(object)] = object
}

// Built adds to what Scalables read: the control plane at the profile's apiVersion, and whatever may need pruning.
func Built(ctx context.Context, reader Reader, o *snapshot.Observed, bp *blueprint.Blueprint) error {
	namespace, name := bp.Tenant.Namespace, bp.Tenant.Name
	if kind := bp.Profile.ControlPlane.Template.GroupVersionKind(); o.ControlPlane == nil || o.ControlPlane.Object.GroupVersionKind() != kind {
		controlPlane, err := Object(ctx, reader, kind, namespace, name)
		if err != nil {
			return notInstalled(err, kind)
		}
		setControlPlane(o, controlPlane)
	}

	kinds := map[schema.GroupVersionKind]bool{
		clusterv1.GroupVersion.WithKind("MachineHealthCheck"): true,
		addonsv1.GroupVersion.WithKind("ClusterResourceSet"):  true,
		corev1.SchemeGroupVersion.WithKind("Secret"):          true,
		bp.Profile.Bootstrap.Template.GroupVersionKind():      true,
	}
	for _, machines := range bp.Profile.MachineTypes {
		kinds[machines.Template.GroupVersionKind()] = true
	}
	selected := []client.ListOption{client.InNamespace(namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: name, v1.BuiltForLabel: name}}
	for kind := range kinds {
		// A kind that this cluster needs is missed by Declared. Another cluster's must not stall this one.
		objects, err := listObjects(ctx, reader, kind, selected)
		if IgnoreNotInstalled(err) != nil {
			return err
		}
		for i := range objects {
			o.Objects[snapshot.KeyOf(&objects[i])] = &objects[i]
		}
	}
	if len(bp.Profile.Addons) == 0 {
		return nil
	}
	var err error
	o.Binding, err = Get[addonsv1.ClusterResourceSetBinding](ctx, reader, namespace, name)
	return err
}

// Declared adds the objects that have the declared names, whoever made them, each at its declared apiVersion.
func Declared(ctx context.Context, reader Reader, o *snapshot.Observed, desired *render.Desired) error {
	for _, object := range desired.Objects {
		kind, live := object.GroupVersionKind(), o.Objects[object.Key()]
		// A Cluster that has come since it was looked for would not be the one that the revision was chosen by.
		if object.Role == render.RoleCluster || live != nil && live.GroupVersionKind() == kind {
			continue
		}
		live, err := Object(ctx, reader, kind, object.GetNamespace(), object.GetName())
		if err != nil {
			return notInstalled(err, kind)
		}
		if live != nil {
			o.Objects[object.Key()] = live
		}
	}
	return nil
}

func notInstalled(err error, kind schema.GroupVersionKind) error {
	if meta.IsNoMatchError(err) {
		return stall.NotInstalled(kind)
	}
	return err
}
