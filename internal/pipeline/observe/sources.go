package observe

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// Manifests are add-on sources by key. One that does not exist has no entry.
type Manifests = map[addons.SourceKey]*addons.Source

// Sources watches each add-on source by its name, so that no other ConfigMap or Secret is cached,
// and parses each version once for all clusters.
type Sources struct {
	// lifetime ends the watches, which outlast the reads that start them.
	lifetime context.Context
	core     rest.Interface

	mutex   sync.Mutex
	watches map[addons.SourceKey]*sourceWatch
	changed func(addons.SourceKey)
}

type sourceWatch struct {
	cache.SharedInformer
	running context.Context
	stop    context.CancelCauseFunc
}

type parsedSource struct {
	metav1.ObjectMeta
	source *addons.Source
}

// NewSources watches, through a client of the core API group, until lifetime ends.
func NewSources(lifetime context.Context, core rest.Interface) *Sources {
	return &Sources{lifetime: lifetime, core: core, watches: map[addons.SourceKey]*sourceWatch{}, changed: func(addons.SourceKey) {}}
}

// Subscribe has every later change of a watched source reported.
func (s *Sources) Subscribe(changed func(addons.SourceKey)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.changed = changed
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
		w, err := s.watch(key)
		if err != nil {
			return nil, err
		}
		select {
		case <-w.HasSyncedChecker().Done():
		case <-w.running.Done():
			return nil, context.Cause(w.running)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		for _, item := range w.GetStore().List() {
			out[key] = item.(*parsedSource).source
		}
	}
	return out, nil
}

// SourceUsers names, for each source, the profiles of which some revision has it.
func SourceUsers(ctx context.Context, reader client.Reader) (map[addons.SourceKey][]string, error) {
	revisions := &v1.TenantProfileRevisionList{}
	err := reader.List(ctx, revisions, client.UnsafeDisableDeepCopy)
	users := map[addons.SourceKey][]string{}
	for i := range revisions.Items {
		profile := revisions.Items[i].Labels[v1.ProfileLabel]
		for _, key := range SourceKeys(revisions.Items[i].Spec.Addons) {
			if !slices.Contains(users[key], profile) {
				users[key] = append(users[key], profile)
			}
		}
	}
	return users, err
}

// Keep stops watching the sources that have no users.
func (s *Sources) Keep(users map[addons.SourceKey][]string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.watches, func(key addons.SourceKey, w *sourceWatch) bool {
		if users[key] == nil {
			w.stop(nil)
		}
		return users[key] == nil
	})
}

func (s *Sources) watch(key addons.SourceKey) (*sourceWatch, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if w := s.watches[key]; w != nil && w.running.Err() == nil {
		return w, nil
	}
	resource, example := "configmaps", runtime.Object(&corev1.ConfigMap{})
	if key.Secret {
		resource, example = "secrets", &corev1.Secret{}
	}
	named := fields.OneTermEqualSelector(metav1.ObjectNameField, key.Name)
	w := &sourceWatch{SharedInformer: cache.NewSharedInformer(cache.NewListWatchFromClient(s.core, resource, key.Namespace, named), example, 0)}
	w.running, w.stop = context.WithCancelCause(s.lifetime)

	report := func(any) {
		s.mutex.Lock()
		changed := s.changed
		s.mutex.Unlock()
		changed(key)
	}
	_, err := w.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: report, DeleteFunc: report, UpdateFunc: func(_, now any) { report(now) }})
	err = errors.Join(err, w.SetTransform(func(item any) (any, error) {
		if object, ok := item.(client.Object); ok {
			identity := metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, ResourceVersion: object.GetResourceVersion()}
			return &parsedSource{identity, ParseSource(key, object)}, nil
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
