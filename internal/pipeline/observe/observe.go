// Package observe reads what the pure packages decide on. The controllers and webhooks give it the cache, and the
// command line a live client. It imports the API, the store, placement, snapshot and what they import.
package observe

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Reader is a live client, or a Cache.
type Reader interface {
	client.Reader
	RESTMapper() meta.RESTMapper
}

// Cache is a Reader of Tenantry's own kinds and Namespaces only. Of every other kind it keeps trimmed copies, which have
// only the fields that this package's callers read, and which it serves through methods of their own.
type Cache interface {
	Reader
	GetTrimmed(ctx context.Context, key client.ObjectKey, into client.Object) error
	// ListTrimmed lists the objects that belong to one cluster.
	ListTrimmed(ctx context.Context, cluster client.ObjectKey, into client.ObjectList) error
	// ClustersNamed lists the Clusters of one name, in every namespace.
	ClustersNamed(ctx context.Context, name string, into *clusterv1.ClusterList) error
}

// Get returns one of Tenantry's objects or a Namespace, or nil if there is none. It may share the cache's memory, and
// must not be changed.
func Get[T any, Object interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, namespace, name string) (Object, error) {
	object := Object(new(T))
	err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, readError(err, reflect.TypeFor[T]().Name(), name)
	}
	return object, nil
}

// Trimmed reads an object of any other kind, and reports whether it exists. From a Cache it has only some of its fields.
// From a reader that keeps whole objects, it shares their memory.
func Trimmed(ctx context.Context, reader client.Reader, key client.ObjectKey, into client.Object) (found bool, err error) {
	kind := cmp.Or(into.GetObjectKind().GroupVersionKind().Kind, reflect.TypeOf(into).Elem().Name())
	if cache, isCache := reader.(Cache); isCache {
		err = cache.GetTrimmed(ctx, key, into)
	} else {
		err = reader.Get(ctx, key, into, client.UnsafeDisableDeepCopy)
	}
	return err == nil, readError(err, kind, key.Name)
}

// Cluster is Trimmed for a Cluster. It returns nil if there is none.
func Cluster(ctx context.Context, reader client.Reader, namespace, name string) (*clusterv1.Cluster, error) {
	cluster := &clusterv1.Cluster{}
	if found, err := Trimmed(ctx, reader, client.ObjectKey{Namespace: namespace, Name: name}, cluster); !found {
		return nil, err
	}
	return cluster, nil
}

// Object is Trimmed for a kind that has no Go type. It returns nil if there is none.
func Object(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	if found, err := Trimmed(ctx, reader, client.ObjectKey{Namespace: namespace, Name: name}, object); !found {
		return nil, err
	}
	return object, nil
}

// IgnoreNotInstalled returns nil for the error of a kind that the API server does not serve.
func IgnoreNotInstalled(err error) error {
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func readError(err error, kind, name string) error {
	if client.IgnoreNotFound(err) == nil {
		return nil
	}
	return fmt.Errorf("reading %s %s: %w", kind, name, err)
}

// list selects by the label, which Cluster API's webhooks keep equal to spec.clusterName.
func list(ctx context.Context, reader client.Reader, cluster client.ObjectKey, into client.ObjectList) (err error) {
	kind := cmp.Or(into.GetObjectKind().GroupVersionKind().Kind, reflect.TypeOf(into).Elem().Name())
	if cache, isCache := reader.(Cache); isCache {
		err = cache.ListTrimmed(ctx, cluster, into)
	} else {
		err = reader.List(ctx, into, client.InNamespace(cluster.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name}, client.UnsafeDisableDeepCopy)
	}
	if err != nil {
		return fmt.Errorf("listing the kind %s: %w", strings.TrimSuffix(kind, "List"), err)
	}
	return nil
}

func listObjects(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, cluster client.ObjectKey) ([]unstructured.Unstructured, error) {
	objects := &unstructured.UnstructuredList{}
	objects.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := list(ctx, reader, cluster, objects)
	return objects.Items, err
}
