package controllers

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/store"
)

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=patch

// Namespace keeps the label that makes the webhooks on Cluster API's kinds fail closed on the namespaces that use
// Tenantry, and off all others. Like those webhooks, it runs on every replica and for the whole fleet.
type Namespace struct {
	Clients

	// lastLabelled is nil until this replica has found a namespace that lacked the label.
	lastLabelled atomic.Pointer[time.Time]
}

// failOpenLasts is for how long after a namespace is labelled a request may still be under way that fails open: the
// webhooks' timeout, and a moment in which the API server learns of the label.
const failOpenLasts = 11 * time.Second

// Setup adds the controller to a manager.
func (r *Namespace) Setup(mgr ctrl.Manager) error {
	// The delay lets a new cluster's own reconcile write the label, and takes a Cluster's many changes together.
	enqueue := func(q queue, namespace string) {
		q.AddAfter(ctrl.Request{NamespacedName: client.ObjectKey{Name: namespace}}, gather)
	}
	return ctrl.NewControllerManagedBy(mgr).Named("namespace").
		WithOptions(controller.Options{NeedLeaderElection: new(false)}).
		For(&corev1.Namespace{}, builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Watches(&v1.TenantCluster{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { enqueue(q, e.Object.GetNamespace()) },
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { enqueue(q, e.Object.GetNamespace()) },
		}).
		WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
			r.Cache.Subscribe(func(change store.Change) {
				if change.Kind.Kind == clusterv1.ClusterKind {
					enqueue(q, change.Namespace)
				}
			})
			return nil
		})).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Namespace) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	namespace, err := observe.Get[corev1.Namespace](ctx, r.Cache, "", req.Name)
	if namespace == nil {
		return ctrl.Result{}, err
	}
	inUse, err := observe.UsesTenantry(ctx, r.Cache, req.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if !inUse {
		return ctrl.Result{}, r.unlabel(ctx, namespace)
	}
	if !metav1.HasLabel(namespace.ObjectMeta, v1.ManagedLabel) {
		r.lastLabelled.Store(new(time.Now())) // LabelAll may see the label before the write has returned.
		defer func() { r.lastLabelled.Store(new(time.Now())) }()
	}
	return ctrl.Result{}, r.labelNamespace(ctx, namespace)
}

// LabelAll labels each namespace that has a TenantCluster. A manager calls it before it is ready, so that a rolling
// upgrade keeps the old manager until the webhooks fail closed. What fails here is tried again by the controller.
func (r *Namespace) LabelAll(ctx context.Context) error {
	const workers = 16
	tenants, err := observe.ListTenants(ctx, r.Cache)
	if err != nil {
		return err
	}
	unique := sets.New[string]()
	for _, tenant := range tenants {
		unique.Insert(tenant.Namespace)
	}
	names := unique.UnsortedList()
	workqueue.ParallelizeUntil(ctx, workers, len(names), func(i int) {
		if _, err := r.Reconcile(ctx, ctrl.Request{NamespacedName: client.ObjectKey{Name: names[i]}}); err != nil {
			log.FromContext(ctx).Error(err, "Cannot label a namespace", "namespace", names[i])
		}
	})
	// A request that began before its namespace had the label would be admitted unchecked if the old manager went now.
	if last := r.lastLabelled.Load(); last != nil {
		select {
		case <-time.After(time.Until(last.Add(failOpenLasts))):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (r *Namespace) unlabel(ctx context.Context, namespace *corev1.Namespace) error {
	if !metav1.HasLabel(namespace.ObjectMeta, v1.ManagedLabel) {
		return nil
	}
	// The cache may be yet to show a new TenantCluster, or that a Cluster has been orphaned.
	inUse, err := observe.UsesTenantry(ctx, r.Client, namespace.Name)
	if inUse || err != nil {
		return err
	}
	unlabelled := namespace.DeepCopy()
	delete(unlabelled.Labels, v1.ManagedLabel)
	return r.patchNamespace(ctx, namespace, unlabelled)
}

// labelNamespace sets the label, unless the namespace has it or is nil.
func (c Clients) labelNamespace(ctx context.Context, namespace *corev1.Namespace) error {
	if namespace == nil || metav1.HasLabel(namespace.ObjectMeta, v1.ManagedLabel) {
		return nil
	}
	labelled := namespace.DeepCopy()
	metav1.SetMetaDataLabel(&labelled.ObjectMeta, v1.ManagedLabel, "true")
	return c.patchNamespace(ctx, namespace, labelled)
}

func (c Clients) patchNamespace(ctx context.Context, before, after *corev1.Namespace) error {
	if err := c.Client.Patch(ctx, after, client.MergeFrom(before)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing the label %s of Namespace %s: %w", v1.ManagedLabel, before.Name, err)
	}
	c.Cache.AwaitChange(ctx, before)
	return nil
}
