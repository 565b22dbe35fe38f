package preview

import (
	"context"
	"reflect"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// manyClusters is the number of a namespace's clusters from which its kinds are listed. For fewer, a list could be
// mostly of their neighbours' objects, and the plan of one cluster would slow down as the namespace grows.
const manyClusters = 5

// listingReader answers from one list of each kind in a namespace, so that its requests do not grow with the clusters.
// What no list answers goes to the API server as it was asked, so a user who may not list a kind gets the same answers.
type listingReader struct {
	observe.Reader
	// clusters counts, by namespace, those that will be asked about.
	clusters map[string]int

	// mutex is needed because a slow check of the providers' schemas goes on reading after its caller has left.
	mutex sync.Mutex
	// lists has nil for a list that failed.
	lists map[readKey]*listed
	// clusterScoped are the profiles, revisions and Namespaces, which every cluster asks for again.
	clusterScoped map[readKey]client.Object
}

// readKey names an object, or a list if it has no name. One kind may be read both as its Go type and untyped.
type readKey struct {
	key
	gvk schema.GroupVersionKind
}

func readKeyOf(into runtime.Object, name client.ObjectKey) readKey {
	return readKey{key{reflect.TypeOf(into), name}, into.GetObjectKind().GroupVersionKind()}
}

// listed is one kind's objects in one namespace.
type listed struct {
	all       []client.Object
	byName    map[string]client.Object
	byCluster map[string][]client.Object
}

func newListingReader(live observe.Reader, clusters map[string]int) *listingReader {
	return &listingReader{Reader: live, clusters: clusters, lists: map[readKey]*listed{}, clusterScoped: map[readKey]client.Object{}}
}

// Get implements client.Reader.
func (r *listingReader) Get(ctx context.Context, name client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if name.Namespace == "" {
		return r.getClusterScoped(ctx, name, into, options)
	}
	objects := r.list(ctx, name.Namespace, emptyListOf(into))
	if objects == nil {
		return r.Reader.Get(ctx, name, into, options...)
	}
	object := objects.byName[name.Name]
	if object == nil {
		return apierrors.NewNotFound(schema.GroupResource{Resource: kindOf(into)}, name.Name)
	}
	fill(into, object, options)
	return nil
}

func (r *listingReader) getClusterScoped(ctx context.Context, name client.ObjectKey, into client.Object, options []client.GetOption) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	k := readKeyOf(into, name)
	if object := r.clusterScoped[k]; object != nil {
		fill(into, object, options)
		return nil
	}
	if err := r.Reader.Get(ctx, name, into, options...); err != nil {
		return err
	}
	r.clusterScoped[k] = into.DeepCopyObject().(client.Object)
	return nil
}

// List implements client.Reader.
func (r *listingReader) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	selected := (&client.ListOptions{}).ApplyOptions(options)
	selector := selected.LabelSelector
	if selector == nil {
		selector = labels.Everything()
	}
	cluster, isOfOneCluster := selector.RequiresExactMatch(clusterv1.ClusterNameLabel)
	isPlain := selected.FieldSelector == nil && selected.Limit == 0
	var objects *listed
	if isPlain && (isOfOneCluster || !isCoreKind(into)) {
		objects = r.list(ctx, selected.Namespace, into)
	}
	if objects == nil {
		return r.Reader.List(ctx, into, options...)
	}

	candidates := objects.all
	if isOfOneCluster {
		candidates = objects.byCluster[cluster]
	}
	var items []runtime.Object
	for _, object := range candidates {
		if selector.Empty() || selector.Matches(labels.Set(object.GetLabels())) {
			items = append(items, copyUnless(selected.UnsafeDisableDeepCopy, object))
		}
	}
	return meta.SetList(into, items)
}

// list returns the objects of an empty list's kind, or nil if they are not to be listed, or cannot be. like may be nil.
func (r *listingReader) list(ctx context.Context, namespace string, like client.ObjectList) *listed {
	if like == nil || r.clusters[namespace] < manyClusters {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	k := readKeyOf(like, client.ObjectKey{Namespace: namespace})
	objects, wasTried := r.lists[k]
	if !wasTried {
		objects, _ = readListed(ctx, r.Reader, namespace, like) // The caller's own request reports what is wrong.
		r.lists[k] = objects
	}
	return objects
}

func readListed(ctx context.Context, live client.Reader, namespace string, like client.ObjectList) (*listed, error) {
	options := []client.ListOption{client.InNamespace(namespace)}
	if isCoreKind(like) {
		options = append(options, client.HasLabels{clusterv1.ClusterNameLabel})
	}
	list := like.DeepCopyObject().(client.ObjectList)
	if err := live.List(ctx, list, options...); err != nil {
		return nil, err
	}
	objects := &listed{byName: map[string]client.Object{}, byCluster: map[string][]client.Object{}}
	return objects, meta.EachListItem(list, func(item runtime.Object) error {
		object := item.(client.Object)
		cluster := object.GetLabels()[clusterv1.ClusterNameLabel]
		objects.all = append(objects.all, object)
		objects.byName[object.GetName()] = object
		objects.byCluster[cluster] = append(objects.byCluster[cluster], object)
		return nil
	})
}

// isCoreKind is true of kinds such as Secret. Only the clusters' own are listed: a plan has no business with the others.
func isCoreKind(of runtime.Object) bool {
	return of.GetObjectKind().GroupVersionKind().GroupVersion() == corev1.SchemeGroupVersion
}

// emptyListOf is nil for a kind in whose list an object may be missing although it exists, or that is seldom read by name.
func emptyListOf(object client.Object) client.ObjectList {
	switch object := object.(type) {
	case *v1.TenantCluster:
		return &v1.TenantClusterList{}
	case *v1.NamespacedTenantProfile:
		return &v1.NamespacedTenantProfileList{}
	case *addonsv1.ClusterResourceSetBinding:
		return &addonsv1.ClusterResourceSetBindingList{}
	case *unstructured.Unstructured:
		if isCoreKind(object) {
			return nil
		}
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion(object.GetAPIVersion())
		list.SetKind(object.GetKind() + "List")
		return list
	}
	return nil
}

// fill answers a Get with an object that is kept.
func fill(into, kept client.Object, options []client.GetOption) {
	mayShare := (&client.GetOptions{}).ApplyOptions(options).UnsafeDisableDeepCopy
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(copyUnless(mayShare, kept)).Elem())
}

func copyUnless(mayShare *bool, object runtime.Object) runtime.Object {
	if ptr.Deref(mayShare, false) {
		return object
	}
	return object.DeepCopyObject()
}
