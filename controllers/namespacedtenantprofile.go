package controllers

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// NamespacedTenantProfile reports the limit in force in a namespace.
type NamespacedTenantProfile struct {
	Clients
	Scope Scope

	retries retries
}

// Setup adds the controller to a manager.
func (r *NamespacedTenantProfile) Setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1.NamespacedTenantProfile{}).
		Watches(&v1.TenantProfile{}, handler.EnqueueRequestsFromMapFunc(r.children), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Complete(r)
}

func (r *NamespacedTenantProfile) children(ctx context.Context, parent client.Object) []ctrl.Request {
	list := &v1.NamespacedTenantProfileList{}
	if err := r.Cache.List(ctx, list, observe.Named(parent.GetName()), client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list the NamespacedTenantProfiles to wake")
	}
	requests := make([]ctrl.Request, len(list.Items))
	for i := range list.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&list.Items[i])
	}
	return requests
}

// Reconcile implements reconcile.Reconciler.
func (r *NamespacedTenantProfile) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	namespaced := &v1.NamespacedTenantProfile{}
	if err := r.Cache.Get(ctx, req.NamespacedName, namespaced); err != nil || !r.Scope.includesNamespace(req.Namespace) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	parent, err := observe.Get[v1.TenantProfile](ctx, r.Cache, "", req.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	limit := limits.InForce(parent, namespaced)
	err = r.editMetadata(ctx, namespaced, func() {
		if limit.Below(limits.Limit{Nodes: namespaced.Spec.Limits.MaxNodesTotal}) && namespaced.Spec.Limits.MaxNodesTotal != nil {
			metav1.SetMetaDataAnnotation(&namespaced.ObjectMeta, v1.CappedAnnotation, "true")
		} else if parent != nil {
			delete(namespaced.Annotations, v1.CappedAnnotation)
		}
	})
	if err == nil {
		err = setStatus(ctx, r.Clients, namespaced, &namespaced.Status, v1.NamespacedTenantProfileStatus{
			ObservedGeneration: namespaced.Generation, Limits: v1.NodeLimits{MaxNodesTotal: limit.Nodes},
		})
	}
	return r.retries.finish(ctx, req, ctrl.Result{}, err)
}
