package controllers

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/keymutex"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/secret"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
	"github.com/tenantry-io/tenantry/internal/store"
)

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// Setup adds the controller to a manager.
func (r *TenantCluster) Setup(mgr ctrl.Manager, concurrency int) error {
	r.events = mgr.GetEventRecorder(v1.FieldManager)
	r.firstBuilds = keymutex.NewHashed(1024)
	r.claims = keymutex.NewHashed(64)
	r.progress = progressReports{due: cache.NewExpiring()}
	r.wide = &wideClusters{max: max(1, concurrency/2), running: sets.New[string]()}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1.TenantCluster{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: changesMoreThanMessages})).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: concurrency,
			NewQueue:                newFairQueue,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](100*time.Millisecond, 30*time.Second),
		}).
		Watches(&v1.TenantCluster{}, handler.Funcs{DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) {
			r.wakeSameName(ctx, q, e.Object.GetName())
			r.wake(ctx, q, func(t *v1.TenantCluster) bool { return isReason(t, v1.ReasonValueTaken) }, observe.OfProfile(e.Object.(*v1.TenantCluster).Spec.Profile))
		}}).
		Watches(&v1.TenantProfile{}, onChange(r.profileChanged)).
		Watches(&v1.TenantProfileRevision{}, onChange(r.revisionChanged)).
		Watches(&v1.NamespacedTenantProfile{}, onChange(r.namespacedChanged)).
		Watches(&v1.TenantQuota{}, onChange(r.quotaChanged)).
		Watches(&corev1.Namespace{}, onChange(r.namespaceChanged)).
		WatchesMetadata(crd, onChange(r.crdChanged)).
		WatchesRawSource(source.Func(r.subscribe)).
		Complete(r)
}

// changesMoreThanMessages keeps a failure that is worded anew on each try from causing the next try by its own report.
func changesMoreThanMessages(e event.UpdateEvent) bool {
	withoutMessages := func(object client.Object) *v1.TenantCluster {
		tenant := *object.(*v1.TenantCluster)
		tenant.ResourceVersion = ""
		tenant.Status.Conditions = slices.Clone(tenant.Status.Conditions)
		for i := range tenant.Status.Conditions {
			tenant.Status.Conditions[i].Message = ""
		}
		return &tenant
	}
	return !reflect.DeepEqual(withoutMessages(e.ObjectOld), withoutMessages(e.ObjectNew))
}

// onChange calls a function with both versions of an object, or with nil for the old one if it was created or deleted.
// What was there at the start is left out: every TenantCluster is reconciled then anyway.
func onChange(changed func(ctx context.Context, q queue, was, now client.Object)) handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) {
			if !e.IsInInitialList {
				changed(ctx, q, nil, e.Object)
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { changed(ctx, q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { changed(ctx, q, nil, e.Object) },
	}
}

// add queues one cluster. Low priority keeps a change that reaches a whole fleet from delaying anything else.
func add(q queue, namespace, name string, priority int) {
	request := ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: name}}
	q.(priorityqueue.PriorityQueue[ctrl.Request]).AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, request)
}

// wake queues, at low priority, the clusters that the options select and the filter, if any, passes.
func (r *TenantCluster) wake(ctx context.Context, q queue, filter func(*v1.TenantCluster) bool, options ...client.ListOption) {
	tenants, err := observe.ListTenants(ctx, r.Cache, options...)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot list the TenantClusters to wake")
	}
	for _, tenant := range tenants {
		if r.Scope.Includes(tenant) && (filter == nil || filter(tenant)) {
			add(q, tenant.Namespace, tenant.Name, handler.LowPriority)
		}
	}
}

func (r *TenantCluster) profileChanged(ctx context.Context, q queue, before, after client.Object) {
	was, _ := before.(*v1.TenantProfile)
	now := after.(*v1.TenantProfile)
	switch {
	case was == nil || was.UID != now.UID || was.Generation != now.Generation,
		revisions.PinsSources(now) && was.Status.Revision != now.Status.Revision,
		!slices.EqualFunc(was.Status.Stages, now.Status.Stages, allowsTheSame):
		r.wake(ctx, q, nil, observe.OfProfile(now.Name))
	case !slices.Equal(was.Status.Turns, now.Status.Turns):
		tenants, err := observe.Tenants(ctx, r.Cache, now.Name, "")
		if err != nil {
			log.FromContext(ctx).Error(err, "Cannot list the TenantClusters to wake")
		}
		for _, tenant := range tenants {
			if turns.Given(was, tenant) != turns.Given(now, tenant) {
				add(q, tenant.Namespace, tenant.Name, 0)
			}
		}
	}
}

func allowsTheSame(was, now v1.StageStatus) bool {
	return was.Revision == now.Revision && slices.Equal(was.Reached, now.Reached)
}

func (r *TenantCluster) revisionChanged(ctx context.Context, q queue, was, now client.Object) {
	if was == nil {
		r.wake(ctx, q, nil, observe.OfProfile(now.GetLabels()[v1.ProfileLabel]))
	}
}

func (r *TenantCluster) namespacedChanged(ctx context.Context, q queue, was, now client.Object) {
	if was == nil || was.GetUID() != now.GetUID() || was.GetGeneration() != now.GetGeneration() {
		r.wake(ctx, q, nil, observe.OfProfile(now.GetName()), client.InNamespace(now.GetNamespace()))
	}
}

func (r *TenantCluster) namespaceChanged(ctx context.Context, q queue, was, now client.Object) {
	if was == nil || !maps.Equal(was.GetLabels(), now.GetLabels()) {
		r.wake(ctx, q, nil, client.InNamespace(now.GetName()))
	}
}

// crdChanged tries the clusters that a new kind or schema may fix, or a removed kind may strand in their deletion,
// once discovery has had time to follow. They are picked only then, since one may stall in between.
func (r *TenantCluster) crdChanged(ctx context.Context, q queue, _, _ client.Object) {
	time.AfterFunc(2*time.Second, func() {
		r.wake(context.WithoutCancel(ctx), q, func(t *v1.TenantCluster) bool {
			return isReason(t, v1.ReasonProviderNotInstalled) || isReason(t, v1.ReasonApplyRefused) || t.DeletionTimestamp != nil
		})
	})
}

func (r *TenantCluster) wakeSameName(ctx context.Context, q queue, name string) {
	r.wake(ctx, q, func(t *v1.TenantCluster) bool { return isReason(t, v1.ReasonNameConflict) }, observe.Named(name))
}

// subscribe connects the built objects, the kubeconfigs and the add-ons' sources.
func (r *TenantCluster) subscribe(ctx context.Context, q queue) error {
	r.wide.requeue = func(key client.ObjectKey) { add(q, key.Namespace, key.Name, 0) }
	r.Inspector.subscribe(r.wide.requeue)
	r.Cache.Subscribe(func(change store.Change) {
		priority := 0
		if change.Initial {
			priority = handler.LowPriority
		}
		// An object that has lost its labels, or is another's, is still in the way of the cluster whose name it has.
		for _, name := range slices.Compact([]string{change.Cluster, change.Name}) {
			if tenant, _ := observe.Get[v1.TenantCluster](ctx, r.Cache, change.Namespace, name); tenant != nil {
				add(q, change.Namespace, name, priority)
			}
		}
		// A template from before an adoption has no label that names its clusters.
		if !change.Initial && change.Cluster == "" && strings.HasSuffix(change.Kind.Kind, clusterv1.TemplateSuffix) {
			r.wake(ctx, q, func(t *v1.TenantCluster) bool { return t.Spec.Adopt }, client.InNamespace(change.Namespace))
		}
		if change.Deleted && change.Kind.Kind == clusterv1.ClusterKind {
			r.wakeSameName(ctx, q, change.Name)
		}
	})
	go r.queueNewestFirst(ctx, q)
	go r.watchKindsInUse(ctx)
	r.Kubeconfigs.Subscribe(func(key addons.SourceKey) {
		add(q, key.Namespace, strings.TrimSuffix(key.Name, "-"+string(secret.Kubeconfig)), 0)
	})
	r.Sources.Subscribe(func(key addons.SourceKey) {
		for _, cluster := range r.Sources.ReadersOf(key) {
			add(q, cluster.Namespace, cluster.Name, handler.LowPriority)
		}
	})
	return nil
}
