// Package observe reads what the pure packages decide on. The controllers and webhooks give it the cache, and the
// command line a live client. It may import the pure packages.
package observe

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Reader is a live client or the store.
type Reader interface {
	client.Reader
	RESTMapper() meta.RESTMapper
}

// Get returns the object, or nil if there is none. It may share the cache's memory, and must not be changed.
func Get[T any, Object interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, namespace, name string) (Object, error) {
	object := Object(new(T))
	if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object, client.UnsafeDisableDeepCopy); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// Object returns an object of any kind, or nil if there is none.
func Object(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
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

// ofCluster selects by the label, which Cluster API's webhooks keep equal to spec.clusterName.
func ofCluster(namespace, name string) []client.ListOption {
	return []client.ListOption{client.InNamespace(namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: name}}
}

func listObjects(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, options []client.ListOption) ([]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := reader.List(ctx, list, options...)
	return list.Items, err
}
