package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

const (
	byCluster   = "cluster"
	byName      = metav1.ObjectNameField
	byNamespace = "namespace"

	// listTimeout is how long readers wait for a watch's first list while no object of it arrives. A large fleet's takes longer in all.
	listTimeout = 20 * time.Second
	// maxFailures is how often in a row a watch may fail before its content is too old to serve. The first few
	// failures are those of an API server that restarts.
	maxFailures = 4
)

var (
	secretKind = corev1.SchemeGroupVersion.WithKind("Secret")
	indexers   = cache.Indexers{
		byCluster: func(item any) ([]string, error) {
			return []string{item.(*entry).Namespace + "/" + item.(*entry).cluster}, nil
		},
		byNamespace: func(item any) ([]string, error) { return []string{item.(*entry).Namespace}, nil },
		// Only the objects that take a TenantCluster's name are looked for across namespaces.
		byName: func(item any) ([]string, error) {
			if e := item.(*entry); e.isCluster {
				return []string{e.Name}, nil
			}
			return nil, nil
		},
	}
)

// watch is the informer of one kind.
type watch struct {
	cache.SharedIndexInformer
	resource schema.GroupVersionResource
	// running ends with the reason for which the watch was given up.
	running context.Context
	// slow ends when readers have waited long enough for the first list.
	slow <-chan struct{}
}

// onlyBuilt is true of the kinds of which only Tenantry's own objects are cached: Secrets, and those of resources.
func onlyBuilt(kind schema.GroupVersionKind) bool {
	first, _, _ := strings.Cut(kind.Group, ".")
	isProviders := slices.Contains([]string{"infrastructure", "bootstrap", "controlplane"}, first)
	return !isProviders && kind.Group != clusterv1.GroupVersion.Group && !strings.HasPrefix(kind.Kind, "ClusterResourceSet")
}

func (s *Store) watch(ctx context.Context, kind schema.GroupVersionKind) (*watch, error) {
	s.mutex.RLock()
	w := s.watches[kind]
	s.mutex.RUnlock()
	if w == nil {
		var err error
		if w, err = s.start(kind); err != nil {
			return nil, err
		}
	}
	if w.HasSynced() {
		return w, context.Cause(w.running)
	}
	select {
	case <-w.HasSyncedChecker().Done():
		return w, context.Cause(w.running)
	case <-w.slow:
		return nil, fmt.Errorf("the API server has not listed it within %s", listTimeout)
	case <-w.running.Done():
		return nil, context.Cause(w.running)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Store) start(kind schema.GroupVersionKind) (*watch, error) {
	mapping, err := s.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if w := s.watches[kind]; w != nil {
		return w, nil
	}

	running, giveUp := context.WithCancelCause(s.lifetime)
	slow := make(chan struct{})
	patience := time.AfterFunc(listTimeout, sync.OnceFunc(func() { close(slow) }))
	transform := func(item any) (any, error) {
		patience.Reset(listTimeout)
		return pack(item)
	}
	w := &watch{resource: mapping.Resource, running: running, slow: slow}
	var failures int
	var failedAt string
	w.SharedIndexInformer = dynamicinformer.NewFilteredDynamicInformer(s.dynamic, w.resource, metav1.NamespaceAll, 0, indexers, func(options *metav1.ListOptions) {
		if onlyBuilt(kind) {
			options.LabelSelector = v1.BuiltForLabel
		}
	}).Informer()
	_, err = w.AddEventHandler(s.handler(kind.GroupKind()))
	err = errors.Join(err, w.SetTransform(transform), w.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if version := r.LastSyncResourceVersion(); version != failedAt {
			failures, failedAt = 0, version
		}
		if _, isAnswer := errors.AsType[*apierrors.StatusError](err); isAnswer {
			failures++
		}
		switch {
		case apierrors.IsNotFound(err):
			err = &meta.NoKindMatchError{GroupKind: kind.GroupKind(), SearchedVersions: []string{kind.Version}}
		case w.HasSynced() && failures < maxFailures:
			cache.DefaultWatchErrorHandler(ctx, r, err)
			return
		}
		log.FromContext(ctx).Error(err, "Stopped watching a kind", "kind", kind.String())
		s.drop(kind, w)
		giveUp(err)
	}))
	if err != nil {
		giveUp(err)
		return nil, err
	}
	s.watches[kind] = w
	go w.RunWithContext(running)
	return w, nil
}

// drop forgets a watch, and has the clusters that relied on it read again, which starts another or stalls them.
func (s *Store) drop(kind schema.GroupVersionKind, w *watch) {
	s.mutex.Lock()
	if s.watches[kind] == w {
		delete(s.watches, kind)
	}
	s.mutex.Unlock()
	for _, item := range w.GetStore().List() {
		s.publish(item.(*entry).change(kind.GroupKind()))
	}
}

func (s *Store) handler(kind schema.GroupKind) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(item any, initial bool) {
			change := item.(*entry).change(kind)
			change.Initial = initial
			s.publish(change)
		},
		UpdateFunc: func(before, after any) {
			was, now := before.(*entry), after.(*entry)
			if was.cluster != now.cluster {
				s.publish(was.change(kind))
			}
			if !was.sameAs(now) {
				s.publish(now.change(kind))
			}
		},
		DeleteFunc: func(item any) {
			if missed, ok := item.(cache.DeletedFinalStateUnknown); ok {
				item = missed.Obj
			}
			s.deleted.Add(item.(*entry).UID, nil)
			change := item.(*entry).change(kind)
			change.Deleted = true
			s.publish(change)
		},
	}
}

func (w *watch) get(key client.ObjectKey) *entry {
	item, _, _ := w.GetStore().GetByKey(key.String()) // An in-memory store returns no error.
	found, _ := item.(*entry)
	return found
}

func (w *watch) list(index, value string) ([]*entry, error) {
	items, err := w.GetIndexer().ByIndex(index, value)
	entries := make([]*entry, len(items))
	for i, item := range items {
		entries[i] = item.(*entry)
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return entries, err
}
