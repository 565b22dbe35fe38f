package model

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// No two kinds of the model have the same name.
const (
	tenantKind            = "TenantCluster"
	profileKind           = "TenantProfile"
	revisionKind          = "TenantProfileRevision"
	namespacedKind        = "NamespacedTenantProfile"
	quotaKind             = "TenantQuota"
	clusterKind           = "Cluster"
	controlPlaneKind      = "KubeadmControlPlane"
	deploymentKind        = "MachineDeployment"
	machineSetKind        = "MachineSet"
	poolKind              = "MachinePool"
	providerPoolKind      = "CloudMachinePool"
	bootstrapConfigKind   = "KubeadmConfig"
	machineKind           = "Machine"
	healthCheckKind       = "MachineHealthCheck"
	machineTemplateKind   = "CloudMachineTemplate"
	bootstrapTemplateKind = "KubeadmConfigTemplate"
)

var cloudVersion = schema.GroupVersion{Group: "infrastructure.example.com", Version: "v1"}

var groupVersions = map[string]schema.GroupVersion{
	tenantKind: v1.GroupVersion, profileKind: v1.GroupVersion, revisionKind: v1.GroupVersion, namespacedKind: v1.GroupVersion, quotaKind: v1.GroupVersion,
	clusterKind: clusterv1.GroupVersion, deploymentKind: clusterv1.GroupVersion, healthCheckKind: clusterv1.GroupVersion,
	machineSetKind: clusterv1.GroupVersion, machineKind: clusterv1.GroupVersion,
	controlPlaneKind: controlplanev1.GroupVersion, bootstrapTemplateKind: bootstrapv1.GroupVersion,
	poolKind: clusterv1.GroupVersion, providerPoolKind: cloudVersion, bootstrapConfigKind: bootstrapv1.GroupVersion,
	"CloudCluster": cloudVersion, machineTemplateKind: cloudVersion,
	"Namespace": corev1.SchemeGroupVersion, "Lease": coordinationv1.SchemeGroupVersion,
}

var restMapper = func() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper([]schema.GroupVersion{clusterv1.GroupVersion, controlplanev1.GroupVersion, bootstrapv1.GroupVersion, cloudVersion})
	for kind, groupVersion := range groupVersions {
		mapper.Add(groupVersion.WithKind(kind), meta.RESTScopeNamespace)
	}
	return mapper
}()

// entry is one version of a stored object. The object never changes.
type entry struct {
	client.Object
	key     client.ObjectKey
	version int
	// cluster is the one that the object belongs to. No two clusters of the model have the same name.
	cluster string
	// converted is set when a typed object is first read as an unstructured one.
	converted map[string]any
}

func (e *entry) content() map[string]any {
	if object, isUnstructured := e.Object.(*unstructured.Unstructured); isUnstructured {
		return object.Object
	}
	if e.converted == nil {
		e.converted = must(runtime.DefaultUnstructuredConverter.ToUnstructured(e.Object))
	}
	return e.converted
}

func (e *entry) field(path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(e.content(), path...)
	return value
}

func (e *entry) text(path ...string) string {
	value, _ := e.field(path...).(string)
	return value
}

func (e *entry) annotation(key string) string { return e.text("metadata", "annotations", key) }

func (e *entry) replicas() int {
	value, _ := e.field("spec", "replicas").(int64)
	return int(value)
}

func (e *entry) copyInto(into runtime.Object) {
	if object, isUnstructured := into.(*unstructured.Unstructured); isUnstructured {
		object.Object = runtime.DeepCopyJSON(e.content())
	} else if reflect.TypeOf(into) == reflect.TypeOf(e.Object) {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(e.DeepCopyObject()).Elem())
	} else {
		utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(e.content(), into))
	}
}

// objects are all that is stored. A write replaces its kind's list, so an earlier list is a stale view.
type objects struct {
	byKind  map[string][]*entry
	version int
	deleted map[types.UID]bool
}

func kindOf(object runtime.Object) string {
	kind := cmp.Or(object.GetObjectKind().GroupVersionKind().Kind, reflect.TypeOf(object).Elem().Name())
	return strings.TrimSuffix(kind, "List")
}

func search(entries []*entry, key client.ObjectKey) (int, bool) {
	return slices.BinarySearchFunc(entries, key, func(e *entry, key client.ObjectKey) int {
		return cmp.Or(cmp.Compare(e.key.Namespace, key.Namespace), cmp.Compare(e.key.Name, key.Name))
	})
}

// find returns nil if there is no such object.
func (o *objects) find(kind, namespace, name string) *entry {
	if i, found := search(o.byKind[kind], client.ObjectKey{Namespace: namespace, Name: name}); found {
		return o.byKind[kind][i]
	}
	return nil
}

// of returns a cluster's objects of some kinds.
func (o *objects) of(cluster string, kinds ...string) []*entry {
	var found []*entry
	for _, kind := range kinds {
		for _, e := range o.byKind[kind] {
			if e.cluster == cluster {
				found = append(found, e)
			}
		}
	}
	return found
}

// put stores the object, which must not be changed afterwards, as a new version.
func (o *objects) put(object client.Object) {
	kind := kindOf(object)
	o.version++
	object.GetObjectKind().SetGroupVersionKind(groupVersions[kind].WithKind(kind))
	object.SetResourceVersion(strconv.Itoa(o.version))
	if object.GetUID() == "" {
		object.SetUID(o.nextUID())
	}
	e := &entry{Object: object, key: client.ObjectKeyFromObject(object), version: o.version, cluster: object.GetLabels()[clusterv1.ClusterNameLabel]}
	if kind == tenantKind || kind == clusterKind {
		e.cluster = object.GetName()
	}
	entries := slices.Clone(o.byKind[kind])
	if i, found := search(entries, e.key); found {
		entries[i] = e
	} else {
		entries = slices.Insert(entries, i, e)
	}
	o.byKind[kind] = entries
}

func (o *objects) nextUID() types.UID { return types.UID("uid-" + strconv.Itoa(o.version)) }

func (o *objects) remove(object client.Object) {
	kind := kindOf(object)
	o.version++
	o.deleted[object.GetUID()] = true
	o.byKind[kind] = slices.DeleteFunc(slices.Clone(o.byKind[kind]), func(e *entry) bool { return e.key == client.ObjectKeyFromObject(object) })
}

// typed returns the object of an entry, or nil for a nil entry.
func typed[T any](e *entry) *T {
	if e == nil {
		return nil
	}
	return any(e.Object).(*T)
}

// view is a reader of the objects that a function lists.
type view func(kind string) []*entry

func (view) RESTMapper() meta.RESTMapper { return restMapper }

func (v view) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	entries := v(kindOf(into))
	i, found := search(entries, key)
	if !found {
		return apierrors.NewNotFound(schema.GroupResource{Resource: kindOf(into)}, key.Name)
	}
	entries[i].copyInto(into)
	return nil
}

func (v view) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	selected := (&client.ListOptions{}).ApplyOptions(options)
	items := reflect.ValueOf(into).Elem().FieldByName("Items")
	items.SetZero()
	for _, e := range v(kindOf(into)) {
		// The model keeps a MachinePool's instances as Machines, which the product must do without.
		if m, isMachine := e.Object.(*clusterv1.Machine); selects(selected, e) && (!isMachine || !isInstance(m)) {
			item := reflect.New(items.Type().Elem())
			e.copyInto(item.Interface().(runtime.Object))
			items.Set(reflect.Append(items, item.Elem()))
		}
	}
	return nil
}

func selects(options *client.ListOptions, e *entry) bool {
	if options.Namespace != "" && options.Namespace != e.key.Namespace {
		return false
	}
	if options.LabelSelector != nil && !options.LabelSelector.Matches(labels.Set(e.GetLabels())) {
		return false
	}
	if options.FieldSelector == nil {
		return true
	}
	has := fields.Set{metav1.ObjectNameField: e.key.Name}
	if tenant, isTenant := e.Object.(*v1.TenantCluster); isTenant {
		has["spec.profile"] = tenant.Spec.Profile
	}
	return options.FieldSelector.Matches(has)
}

// must is for what fails only if the model itself is wrong.
func must[T any](value T, err error) T {
	utilruntime.Must(err)
	return value
}
