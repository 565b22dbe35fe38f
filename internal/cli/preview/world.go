package preview

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

type key struct {
	kind reflect.Type
	client.ObjectKey
}

func keyOf(object client.Object) key {
	return key{reflect.TypeOf(object), client.ObjectKeyFromObject(object)}
}

// appliedObjects are by kind, so that a list of one kind does not look at the others.
type appliedObjects map[string]map[key]client.Object

func (a appliedObjects) get(k key) client.Object { return a[k.kind.Elem().Name()][k] }

func (a appliedObjects) put(object client.Object) {
	kind := kindOf(object)
	if a[kind] == nil {
		a[kind] = map[key]client.Object{}
	}
	a[kind][keyOf(object)] = object
}

// world reads as the management cluster would with the files applied, so that the manager's own readers work on it.
type world struct {
	// server is the API server, and live is that or a listingReader of it. Both are nil offline.
	server  observe.Reader
	live    observe.Reader
	dryRun  client.Client
	applied appliedObjects
	deleted sets.Set[key]
	// revised are the profiles that have a new revision.
	revised sets.Set[string]
	// hidden are the kinds that the user may not read, and that a forecast can do without.
	hidden  sets.Set[string]
	sources *parsedSources
	planned plannedUse
}

// parsedSources are shared by the clusters that are worked on side by side.
type parsedSources struct {
	mutex sync.Mutex
	byKey observe.Manifests
}

func newWorld(live observe.Reader) *world {
	return &world{
		server: live, live: live, applied: appliedObjects{}, deleted: sets.New[key](), revised: sets.New[string](), hidden: sets.New[string](),
		sources: &parsedSources{byKey: observe.Manifests{}}, planned: plannedUse{},
	}
}

// RESTMapper is nil offline.
func (w *world) RESTMapper() meta.RESTMapper {
	if w.live == nil {
		return nil
	}
	return w.live.RESTMapper()
}

func (w *world) Get(ctx context.Context, name client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if object := w.applied.get(key{reflect.TypeOf(into), name}); object != nil {
		fill(into, object, options)
		return nil
	}
	if w.live != nil && !w.deleted.Has(key{reflect.TypeOf(into), name}) {
		if err := w.live.Get(ctx, name, into, options...); !w.hides(err, into) {
			return err
		}
	}
	return apierrors.NewNotFound(schema.GroupResource{Resource: kindOf(into)}, name.Name)
}

func (w *world) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	selected := (&client.ListOptions{}).ApplyOptions(options)
	if w.live != nil {
		err := w.live.List(ctx, into, options...)
		_, isQuotas := into.(*v1.TenantQuotaList)
		if isQuotas {
			err = observe.IgnoreNotInstalled(err) // The CRDs may be of a release that had no quotas.
		}
		switch {
		case apierrors.IsForbidden(err) && isSearchForConflicts(into, selected):
			w.hidden.Insert("clusters of other namespaces")
		case apierrors.IsForbidden(err) && isQuotas:
			w.hidden.Insert("TenantQuota")
		case err != nil && !w.hides(err, into):
			return err
		}
	}
	items, err := meta.ExtractList(into)
	if err != nil {
		return err
	}
	items = slices.DeleteFunc(items, func(item runtime.Object) bool {
		k := keyOf(item.(client.Object))
		return w.applied.get(k) != nil || w.deleted.Has(k)
	})
	for _, object := range w.applied[strings.TrimSuffix(reflect.TypeOf(into).Elem().Name(), "List")] {
		if selects(selected, object) {
			items = append(items, object)
		}
	}
	slices.SortFunc(items, func(a, b runtime.Object) int { return compareNames(a.(client.Object), b.(client.Object)) })
	return meta.SetList(into, items)
}

// selects heeds the selectors with which the kinds of a file are listed.
func selects(options *client.ListOptions, object client.Object) bool {
	if options.Namespace != "" && options.Namespace != object.GetNamespace() {
		return false
	}
	if options.FieldSelector == nil {
		return true
	}
	// Each new cluster looks for its name among all the others, so this must be quick.
	if name, isByName := options.FieldSelector.RequiresExactMatch(metav1.ObjectNameField); isByName && name != object.GetName() {
		return false
	}
	has := fields.Set{metav1.ObjectNameField: object.GetName()}
	if tenant, ok := object.(*v1.TenantCluster); ok {
		has["spec.profile"] = tenant.Spec.Profile
	}
	return options.FieldSelector.Matches(has)
}

func isSearchForConflicts(list client.ObjectList, options *client.ListOptions) bool {
	switch list.(type) {
	case *clusterv1.ClusterList, *v1.TenantClusterList:
		return options.Namespace == "" && (options.FieldSelector == nil || strings.HasPrefix(options.FieldSelector.String(), metav1.ObjectNameField))
	}
	return false
}

// hides notes a refusal to show a kind that the tenant's role leaves out. None of them decides which machines are replaced.
func (w *world) hides(err error, of runtime.Object) bool {
	kind := of.GetObjectKind().GroupVersionKind()
	switch typed := of.(type) {
	case *corev1.Namespace, *corev1.ConfigMap, *corev1.Secret:
		kind = corev1.SchemeGroupVersion.WithKind(kindOf(typed.(client.Object)))
	}
	optional := []string{corev1.GroupName, appsv1.GroupName, rbacv1.GroupName, clusterv1.GroupVersionInfrastructure.Group, clusterv1.GroupVersionBootstrap.Group}
	if !apierrors.IsForbidden(err) || kind.Kind == "" || !slices.Contains(optional, kind.Group) {
		return false
	}
	w.hidden.Insert(strings.TrimSuffix(kind.Kind, "List"))
	return true
}

// For implements pipeline.Sources. It reads and parses each source once. All are applied before the first object that names one.
func (w *world) For(ctx context.Context, of []v1.Addon) (observe.Manifests, error) {
	w.sources.mutex.Lock()
	defer w.sources.mutex.Unlock()
	for _, source := range observe.SourceKeys(of) {
		if w.sources.byKey[source] != nil {
			continue
		}
		var object client.Object = &corev1.ConfigMap{}
		if source.Secret {
			object = &corev1.Secret{}
		}
		if err := w.Get(ctx, client.ObjectKey{Namespace: source.Namespace, Name: source.Name}, object); err == nil {
			w.sources.byKey[source] = observe.ParseSource(source, object)
		} else if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return maps.Clone(w.sources.byKey), nil
}

// Secret implements pipeline.Sources.
func (w *world) Secret(ctx context.Context, key addons.SourceKey) (*corev1.Secret, error) {
	secret, err := observe.Get[corev1.Secret](ctx, w, key.Namespace, key.Name)
	if secret == nil && err == nil && (w.live == nil || w.hidden.Has("Secret")) {
		return &corev1.Secret{}, nil // It cannot be seen from here, which does not make it missing.
	}
	return secret, err
}
