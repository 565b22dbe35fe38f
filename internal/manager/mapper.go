package manager

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// discoveryDelay lets discovery follow a change of a CRD. The controller tries its clusters again a little later.
const discoveryDelay = time.Second

// resettableMapper is controller-runtime's RESTMapper, which learns of new kinds and versions by itself, but never forgets
// one. Without a reset, a kind would go on being looked for at a version that its provider has dropped.
type resettableMapper struct {
	newMapper func() (meta.RESTMapper, error)
	current   atomic.Pointer[meta.RESTMapper]
}

func newResettableMapper(config *rest.Config, httpClient *http.Client) (meta.RESTMapper, error) {
	m := &resettableMapper{newMapper: func() (meta.RESTMapper, error) { return apiutil.NewDynamicRESTMapper(config, httpClient) }}
	return m, m.reset()
}

func (m *resettableMapper) reset() error {
	mapper, err := m.newMapper()
	if err == nil {
		m.current.Store(&mapper)
	}
	return err
}

// resetOnChangedCRDs has every replica forget the kinds whenever the spec of a CRD changes.
func (m *resettableMapper) resetOnChangedCRDs(ctx context.Context, informers cache.Informers) error {
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	informer, err := informers.GetInformer(ctx, crd)
	if err != nil {
		return err
	}
	reset := func() {
		if err := m.reset(); err != nil {
			log.FromContext(ctx).Error(err, "Cannot look the kinds up anew")
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		if before.(metav1.Object).GetGeneration() != after.(metav1.Object).GetGeneration() {
			time.AfterFunc(discoveryDelay, reset)
		}
	}})
	return err
}

func (m *resettableMapper) mapper() meta.RESTMapper { return *m.current.Load() }

// KindFor implements meta.RESTMapper, as do the methods below.
func (m *resettableMapper) KindFor(resource schema.GroupVersionResource) (schema.GroupVersionKind, error) {
	return m.mapper().KindFor(resource)
}

func (m *resettableMapper) KindsFor(resource schema.GroupVersionResource) ([]schema.GroupVersionKind, error) {
	return m.mapper().KindsFor(resource)
}

func (m *resettableMapper) ResourceFor(resource schema.GroupVersionResource) (schema.GroupVersionResource, error) {
	return m.mapper().ResourceFor(resource)
}

func (m *resettableMapper) ResourcesFor(resource schema.GroupVersionResource) ([]schema.GroupVersionResource, error) {
	return m.mapper().ResourcesFor(resource)
}

func (m *resettableMapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	return m.mapper().RESTMapping(kind, versions...)
}

func (m *resettableMapper) RESTMappings(kind schema.GroupKind, versions ...string) ([]*meta.RESTMapping, error) {
	return m.mapper().RESTMappings(kind, versions...)
}

func (m *resettableMapper) ResourceSingularizer(resource string) (string, error) {
	return m.mapper().ResourceSingularizer(resource)
}
