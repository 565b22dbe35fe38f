package controllers

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/admission/reservations"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
	"github.com/tenantry-io/tenantry/internal/store"
)

// retryStart is how often a new quota looks whether earlier requests have ended. One that fails changes no object.
const retryStart = 3 * time.Second

// TenantQuota reports the use of a namespace's quotas. A request names the namespace, since its quotas share one ledger.
type TenantQuota struct {
	Clients
	Reservations *reservations.Store
	Scope        Scope

	retries retries
}

// Setup adds the controller to a manager.
func (r *TenantQuota) Setup(mgr ctrl.Manager) error {
	under := func(namespaceOf func(client.Object) string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []ctrl.Request {
			return r.ifUnderQuota(ctx, namespaceOf(object))
		})
	}
	return ctrl.NewControllerManagedBy(mgr).Named("tenantquota").
		Watches(&v1.TenantQuota{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, quota client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: quota.GetNamespace()}}}
		})).
		Watches(&v1.TenantCluster{}, under(client.Object.GetNamespace)).
		Watches(&corev1.Namespace{}, under(client.Object.GetName)).
		WatchesRawSource(source.Func(func(ctx context.Context, q queue) error {
			r.Cache.Subscribe(func(change store.Change) {
				for _, request := range r.ifUnderQuota(ctx, change.Namespace) {
					q.Add(request)
				}
			})
			return nil
		})).
		Complete(r)
}

func (r *TenantQuota) ifUnderQuota(ctx context.Context, namespace string) []ctrl.Request {
	if quotas, err := observe.ListQuotas(ctx, r.Cache, namespace); err == nil && len(quotas) == 0 {
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: namespace}}}
}

// Reconcile implements reconcile.Reconciler.
func (r *TenantQuota) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if !r.Scope.includesNamespace(req.Name) {
		return ctrl.Result{}, nil
	}
	result, err := r.reconcile(ctx, req.Name)
	return r.retries.finish(ctx, req, result, err)
}

func (r *TenantQuota) reconcile(ctx context.Context, name string) (result ctrl.Result, err error) {
	quotas, err := observe.ListQuotas(ctx, r.Cache, name)
	if err != nil {
		return result, err
	}
	if len(quotas) == 0 {
		return result, r.Reservations.EndQuota(ctx, name)
	}
	namespace, err := observe.Get[corev1.Namespace](ctx, r.Cache, "", name)
	if err != nil {
		return result, err
	}
	in := status.QuotaInput{Exempt: admit.IsExempt(namespace), Started: slices.ContainsFunc(quotas, isEnforced)}
	if in.View, err = observe.ReadView(ctx, r.Cache, name); err != nil {
		return result, err
	}
	if !in.Started && len(in.View.Unrecorded) == 0 {
		if in.Started, err = r.Reservations.StartQuota(ctx, name); err != nil {
			return result, err
		}
		if in.Started {
			log.FromContext(ctx).Info("The namespace's quota is enforced")
		} else {
			result.RequeueAfter = retryStart
		}
	}
	for i := range quotas {
		in.Quota = quotas[i].DeepCopy()
		err = errors.Join(err, setStatus(ctx, r.Clients, in.Quota, &in.Quota.Status, status.Quota(in, r.now())))
	}
	return result, err
}

func isEnforced(quota v1.TenantQuota) bool {
	return meta.IsStatusConditionTrue(quota.Status.Conditions, v1.ReadyCondition)
}

// quotaChanged wakes the clusters that a quota caps whenever its use changes, and all if its bounds do, or whether it is passed.
func (r *TenantCluster) quotaChanged(ctx context.Context, q queue, before, after client.Object) {
	passed := func(quota *v1.TenantQuota) string {
		if c := meta.FindStatusCondition(quota.Status.Conditions, v1.WithinLimitsCondition); c != nil {
			return c.Message
		}
		return ""
	}
	was, _ := before.(*v1.TenantQuota)
	now := after.(*v1.TenantQuota)
	reachesAll := was == nil || was.UID != now.UID || was.Generation != now.Generation || passed(was) != passed(now)
	r.wake(ctx, q, func(t *v1.TenantCluster) bool {
		return reachesAll || meta.IsStatusConditionFalse(t.Status.Conditions, v1.WithinLimitsCondition)
	}, client.InNamespace(now.Namespace))
}
