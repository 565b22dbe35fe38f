package store

import (
	"bytes"
	"cmp"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// entry is one cached object.
type entry struct {
	client.ObjectKey
	UID             types.UID
	ResourceVersion string
	cluster         string
	isCluster       bool
	// json lacks the resourceVersion and the managed fields.
	json          []byte
	managedFields managedFields
	// summary is empty until Summaries has read the object.
	summary atomic.Value
}

// GetObjectMeta implements metav1.ObjectMetaAccessor, for the informer. A stored ObjectMeta would triple the struct.
func (e *entry) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name, UID: e.UID, ResourceVersion: e.ResourceVersion}
}

func pack(item any) (any, error) {
	object, ok := item.(*unstructured.Unstructured)
	if !ok {
		return item, nil // An informer may pass an entry through again.
	}
	e := &entry{ObjectKey: client.ObjectKeyFromObject(object), UID: object.GetUID(), ResourceVersion: object.GetResourceVersion()}
	labels := object.GetLabels()
	e.cluster, _, _ = unstructured.NestedString(object.Object, "spec", "clusterName")
	kind := object.GroupVersionKind()
	if kind.Group != clusterv1.GroupVersion.Group {
		e.cluster = "" // In a provider's kind the field may mean anything.
	}
	e.cluster = cmp.Or(e.cluster, labels[v1.BuiltForLabel], labels[clusterv1.ClusterNameLabel])
	e.isCluster = kind.Group == clusterv1.GroupVersion.Group && kind.Kind == clusterv1.ClusterKind

	trim(object.Object, kind)
	var err error
	if e.managedFields, err = takeManagedFields(object); err != nil {
		return nil, err
	}
	text, err := json.Marshal(object.Object)
	e.json = bytes.Clone(text)
	return e, err
}

// sameAs is true if nothing of interest differs between two versions.
func (e *entry) sameAs(other *entry) bool {
	return bytes.Equal(e.json, other.json) && e.managedFields == other.managedFields
}

func (e *entry) unpack(into client.Object) error {
	var err error
	if untyped, ok := into.(*unstructured.Unstructured); ok {
		untyped.Object = nil
		err = json.Unmarshal(e.json, &untyped.Object)
	} else {
		err = json.Unmarshal(e.json, into)
	}
	if err != nil {
		return err
	}
	into.SetResourceVersion(e.ResourceVersion)
	return e.managedFields.restore(into)
}

func (e *entry) change(kind schema.GroupKind) Change {
	return Change{Kind: kind, Namespace: e.Namespace, Name: e.Name, Cluster: e.cluster}
}
