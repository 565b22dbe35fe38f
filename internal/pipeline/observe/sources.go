package observe

import (
	"context"
	"errors"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// Manifests are add-on sources by key. One that does not exist has no entry.
type Manifests = map[addons.SourceKey]*addons.Source

// Sources watches each source of an add-on or a resource by its name, so that no other ConfigMap or Secret is cached,
// and parses each version once for all clusters.
type Sources struct {
	// Namespace is the manager's.
	Namespace string

	// lifetime ends the watches, which outlast the reads that start them.
	lifetime context.Context
	core     rest.Interface

	mutex   sync.Mutex
	watches map[addons.SourceKey]*sourceWatch
	changed []func(addons.SourceKey)
	// readers are the clusters that have read each source.
	readers map[addons.SourceKey]sets.Set[client.ObjectKey]

	copies *lru.Cache
}

type sourceWatch struct {
	cache.SharedInformer
	running context.Context
	stop    context.CancelCauseFunc
}

type cachedSource struct {
	metav1.ObjectMeta
	// manifests parses on first use: a Secret that is only copied has none.
	manifests func() *addons.Source
	// secret is nil for a ConfigMap.
	secret *corev1.Secret
}

// NewSources watches, through a client of the core API group, until lifetime ends.
func NewSources(lifetime context.Context, core rest.Interface) *Sources {
	return &Sources{
		lifetime: lifetime, core: core, copies: lru.New(maxCopies),
		watches: map[addons.SourceKey]*sourceWatch{}, readers: map[addons.SourceKey]sets.Set[client.ObjectKey]{},
	}
}

// Subscribe has every later change of a watched source reported.
func (s *Sources) Subscribe(changed func(addons.SourceKey)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.changed = append(s.changed, changed)
}

// SourceKeys are the sources that the add-ons name, but for those whose name differs by cluster and is not resolved.
func SourceKeys(of []v1.Addon) []addons.SourceKey {
	var keys []addons.SourceKey
	for _, addon := range of {
		for _, source := range addon.Manifests {
			if key := addons.KeyOf(source); !blueprint.HasPlaceholders(key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// For returns the add-ons' sources.
func (s *Sources) For(ctx context.Context, of []v1.Addon) (Manifests, error) {
	out := Manifests{}
	for _, key := range SourceKeys(of) {
		found, err := s.get(ctx, key)
		if err != nil {
			return nil, err
		}
		if found != nil {
			out[key] = found.manifests()
		}
	}
	return out, nil
}

// Secret returns a Secret's type and data, which must not be changed, or nil if it does not exist.
func (s *Sources) Secret(ctx context.Context, key addons.SourceKey) (*corev1.Secret, error) {
	found, err := s.get(ctx, key)
	if found == nil {
		return nil, err
	}
	return found.secret, nil
}

// errUnwatched ends the watch on a source that seems unused. A read that has just begun, as for a new profile, starts it again.
var errUnwatched = errors.New("the source is no longer watched")

func (s *Sources) get(ctx context.Context, key addons.SourceKey) (*cachedSource, error) {
	w, err := s.watch(key)
	if err != nil {
		return nil, err
	}
	select {
	case <-w.HasSyncedChecker().Done():
	case <-w.running.Done():
		if errors.Is(context.Cause(w.running), errUnwatched) {
			return s.get(ctx, key)
		}
		return nil, context.Cause(w.running)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if items := w.GetStore().List(); len(items) > 0 {
		return items[0].(*cachedSource), nil
	}
	return nil, nil
}

// Keep stops watching each source that no cluster reads, and that no revision names in full. A later read starts its watch again.
func (s *Sources) Keep(users SourceUsers) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for key, w := range s.watches {
		if len(users[key]) == 0 && (len(s.readers[key]) == 0 || len(users.Of(key)) == 0) {
			w.stop(errUnwatched)
			delete(s.watches, key)
		}
	}
}

// Forget stops watching one source.
func (s *Sources) Forget(key addons.SourceKey) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if w := s.watches[key]; w != nil {
		w.stop(errUnwatched)
		delete(s.watches, key)
	}
}

func (s *Sources) watch(key addons.SourceKey) (*sourceWatch, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if w := s.watches[key]; w != nil && w.running.Err() == nil {
		return w, nil
	}
	resource := "configmaps"
	example := runtime.Object(&corev1.ConfigMap{})
	if key.Secret {
		resource = "secrets"
		example = &corev1.Secret{}
	}
	named := fields.OneTermEqualSelector(metav1.ObjectNameField, key.Name)
	w := &sourceWatch{SharedInformer: cache.NewSharedInformer(cache.NewListWatchFromClient(s.core, resource, key.Namespace, named), example, 0)}
	w.running, w.stop = context.WithCancelCause(s.lifetime)

	report := func(any) {
		s.mutex.Lock()
		subscribers := s.changed
		s.mutex.Unlock()
		for _, changed := range subscribers {
			changed(key)
		}
	}
	_, err := w.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: report, DeleteFunc: report, UpdateFunc: func(_, now any) { report(now) }})
	err = errors.Join(err, w.SetTransform(func(item any) (any, error) {
		if object, ok := item.(client.Object); ok {
			identity := metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, ResourceVersion: object.GetResourceVersion()}
			object.SetManagedFields(nil)
			object.SetAnnotations(nil) // kubectl leaves a copy of the whole object there.
			secret, _ := object.(*corev1.Secret)
			return &cachedSource{identity, sync.OnceValue(func() *addons.Source { return ParseSource(key, object) }), secret}, nil
		}
		return item, nil
	}), w.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if cache.DefaultWatchErrorHandler(ctx, r, err); !w.HasSynced() {
			w.stop(err)
		}
	}))
	if err != nil {
		w.stop(err)
		return nil, err
	}
	s.watches[key] = w
	go w.RunWithContext(w.running)
	return w, nil
}

// ParseSource parses a ConfigMap or a Secret.
func ParseSource(key addons.SourceKey, object client.Object) *addons.Source {
	data := map[string][]byte{}
	switch object := object.(type) {
	case *corev1.Secret:
		data = object.Data
	case *corev1.ConfigMap:
		maps.Copy(data, object.BinaryData)
		for name, text := range object.Data {
			data[name] = []byte(text)
		}
	}
	return addons.Parse(key, data)
}
