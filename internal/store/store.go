// Package store caches the objects that Tenantry builds or counts. Unlike controller-runtime's cache it holds them as
// trimmed JSON, which takes a fraction of the memory of decoded provider objects, and it tells a kind that is not
// installed from one that is slow to list. Of Tenantry it imports only the API.
//
// Tenantry's own kinds, Namespaces, the Role of kubeconfigs and the names of the clusters' Secrets are in controller-runtime's
// cache. The store is a client.Reader for that cache only, and serves its trimmed objects through methods that say so. Equal
// managedFields are kept once, and a change that is trimmed away wakes nothing. Under a quota, the store keeps a decoded summary
// of each object, so a view of a namespace decodes only what has changed.
//
// A kind's watch starts when the kind is first read, and ends if its CRD is deleted or the watch keeps failing. Of Secrets, the
// autoscaler's kinds and the kinds of resources, the store has only what Tenantry built, and no Secret's data. Each source of an
// add-on or a copy, and each kubeconfig that an autoscaler uses, has a watch by name, which wakes only its readers and ends when
// it has none.
//
// --namespace and --watch-filter do not narrow the cache: limits, unique names and turns are judged across the fleet, and any
// replica may get any webhook call.
package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/utils/lru"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Store reads Tenantry's own kinds, Namespaces and the metadata of CRDs as a client.Reader does, and refuses other kinds
// there. Those it serves trimmed, through GetTrimmed and ListTrimmed. The watch on a kind starts when it is first read.
type Store struct {
	// lifetime ends the watches, which outlast the reads that start them.
	lifetime context.Context
	dynamic  dynamic.Interface
	live     client.Client
	// own serves Tenantry's kinds, Namespaces and the metadata of CRDs.
	own     client.Reader
	deleted *lru.Cache

	mutex       sync.RWMutex
	watches     map[schema.GroupVersionKind]*watch
	subscribers []func(Change)
}

// Change says that an object was created, deleted, or changed in more than what the store trims away.
type Change struct {
	Kind            schema.GroupKind
	Namespace, Name string
	// Cluster names the cluster that the object belongs to, or is empty.
	Cluster string
	// Initial is true of an object that was there when the watch began.
	Initial bool
	Deleted bool
}

// New returns a store that watches until lifetime ends.
func New(lifetime context.Context, watcher dynamic.Interface, live client.Client, own client.Reader) *Store {
	const rememberedDeletions = 4096
	return &Store{
		lifetime: lifetime, dynamic: watcher, live: live, own: own,
		deleted: lru.New(rememberedDeletions), watches: map[schema.GroupVersionKind]*watch{},
	}
}

// RESTMapper knows the API server's kinds.
func (s *Store) RESTMapper() meta.RESTMapper { return s.live.RESTMapper() }

// Subscribe has every later change reported. The function must not block.
func (s *Store) Subscribe(subscriber func(Change)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.subscribers = append(s.subscribers, subscriber)
}

func (s *Store) publish(change Change) {
	s.mutex.RLock()
	subscribers := slices.Clone(s.subscribers)
	s.mutex.RUnlock()
	for _, subscriber := range subscribers {
		subscriber(change)
	}
}

// Gone reports whether the object was lately seen to be deleted.
func (s *Store) Gone(uid types.UID) bool {
	_, gone := s.deleted.Get(uid)
	return gone
}

// Watch starts the watches on some kinds, all at once, and returns when they have listed.
func (s *Store) Watch(ctx context.Context, kinds ...schema.GroupVersionKind) error {
	var failures []error
	for _, kind := range kinds {
		_, err := s.start(kind)
		failures = append(failures, err)
	}
	for i, kind := range kinds {
		if failures[i] == nil {
			_, failures[i] = s.watch(ctx, kind)
		}
	}
	return errors.Join(failures...)
}

// Get implements client.Reader.
func (s *Store) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if err := s.requireOwn(into); err != nil {
		return err
	}
	return s.own.Get(ctx, key, into, options...)
}

// List implements client.Reader.
func (s *Store) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	if err := s.requireOwn(into); err != nil {
		return err
	}
	return s.own.List(ctx, into, options...)
}

func (s *Store) requireOwn(object runtime.Object) error {
	kind, err := s.kindOf(object)
	if err == nil && !isOwn(kind) {
		return fmt.Errorf("the store has only trimmed copies of the kind %s", kind.Kind)
	}
	return err
}

func (s *Store) kindOf(object runtime.Object) (schema.GroupVersionKind, error) {
	kind, err := s.live.GroupVersionKindFor(object)
	if _, isList := object.(client.ObjectList); isList {
		kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	}
	return kind, err
}

// GetTrimmed reads an object without the fields that trim removes.
func (s *Store) GetTrimmed(ctx context.Context, key client.ObjectKey, into client.Object) error {
	kind, err := s.live.GroupVersionKindFor(into)
	if err != nil {
		return err
	}
	w, err := s.watch(ctx, kind)
	if err != nil {
		return err
	}
	switch found := w.get(key); {
	case found != nil:
		return found.unpack(into)
	case onlyBuilt(kind):
		return s.live.Get(ctx, key, into) // Another's object may have the name.
	}
	return apierrors.NewNotFound(w.resource.GroupResource(), key.Name)
}

// ListTrimmed lists, in name order, the objects that belong to a cluster by their spec.clusterName or their labels.
func (s *Store) ListTrimmed(ctx context.Context, cluster client.ObjectKey, into client.ObjectList) error {
	return s.listIndexed(ctx, into, byCluster, cluster.String())
}

// ClustersNamed lists the trimmed Clusters of one name, in every namespace.
func (s *Store) ClustersNamed(ctx context.Context, name string, into *clusterv1.ClusterList) error {
	return s.listIndexed(ctx, into, byName, name)
}

func (s *Store) listIndexed(ctx context.Context, into client.ObjectList, index, value string) error {
	kind, err := s.kindOf(into)
	if err != nil {
		return err
	}
	w, err := s.watch(ctx, kind)
	if err != nil {
		return err
	}
	entries, err := w.list(index, value)
	if err != nil {
		return err
	}
	items := make([]runtime.Object, len(entries))
	for i, found := range entries {
		item, err := s.newItem(into, kind)
		if err == nil {
			err = found.unpack(item)
		}
		if err != nil {
			return fmt.Errorf("decoding %s: %w", found.Name, err)
		}
		items[i] = item
	}
	return meta.SetList(into, items)
}

func (s *Store) newItem(list client.ObjectList, kind schema.GroupVersionKind) (client.Object, error) {
	if _, untyped := list.(*unstructured.UnstructuredList); untyped {
		return &unstructured.Unstructured{}, nil
	}
	item, err := s.live.Scheme().New(kind)
	if err != nil {
		return nil, err
	}
	return item.(client.Object), nil
}

func isOwn(kind schema.GroupVersionKind) bool {
	return kind.Group == v1.GroupVersion.Group || kind.GroupKind() == schema.GroupKind{Kind: "Namespace"} ||
		kind.Group == apiextensionsv1.GroupName
}
