package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/secret"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/store"
)

// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=roles,verbs=list;watch;create;patch;delete

const managedByLabel = "app.kubernetes.io/managed-by"

// Kubeconfigs keeps, in each namespace that has TenantClusters, the Role that may get their kubeconfig Secrets.
type Kubeconfigs struct {
	Clients
	Scope Scope

	// watched serves what KubeconfigsCache selects.
	watched client.Reader
}

// KubeconfigsCache is what the manager's cache is to hold of Roles and Secrets: one Role a namespace, and of the clusters'
// Secrets the metadata that tells a kubeconfig.
func KubeconfigsCache() map[client.Object]cache.ByObject {
	ofClusters, _ := labels.Parse(clusterv1.ClusterNameLabel) // It is a constant.
	return map[client.Object]cache.ByObject{
		&rbacv1.Role{}: {Field: fields.OneTermEqualSelector(metav1.ObjectNameField, v1.KubeconfigsRole)},
		&corev1.Secret{}: {Label: ofClusters, Transform: func(item any) (any, error) {
			if s, ok := item.(*metav1.PartialObjectMetadata); ok {
				kept := metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name, ResourceVersion: s.ResourceVersion}
				if hasKubeconfigName(s) {
					kept.Labels = s.Labels
					kept.OwnerReferences = s.OwnerReferences
				}
				s.ObjectMeta = kept
			}
			return item, nil
		}},
	}
}

func hasKubeconfigName(object client.Object) bool {
	return strings.HasSuffix(object.GetName(), secret.Name("", secret.Kubeconfig))
}

// Setup adds the controller to a manager.
func (r *Kubeconfigs) Setup(mgr ctrl.Manager) error {
	r.watched = mgr.GetCache()
	roleIn := func(namespace string) ctrl.Request {
		return ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: v1.KubeconfigsRole}}
	}
	itsRole := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
		return []ctrl.Request{roleIn(object.GetNamespace())}
	})
	return ctrl.NewControllerManagedBy(mgr).Named("kubeconfigs").
		For(&rbacv1.Role{}).
		Watches(&v1.TenantCluster{}, itsRole, builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
			return e.ObjectOld.GetUID() != e.ObjectNew.GetUID()
		}})).
		WatchesMetadata(&corev1.Secret{}, itsRole, builder.WithPredicates(predicate.NewPredicateFuncs(hasKubeconfigName))).
		WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
			r.Cache.Subscribe(func(change store.Change) {
				// Clusters change often, and seldom in whether Tenantry manages them, so their changes are taken together.
				if change.Kind.Kind == clusterv1.ClusterKind {
					q.AddAfter(roleIn(change.Namespace), time.Second)
				}
			})
			return nil
		})).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Kubeconfigs) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if !r.Scope.includesNamespace(req.Namespace) {
		return ctrl.Result{}, nil
	}
	namespace, errNamespace := observe.Get[corev1.Namespace](ctx, r.Cache, "", req.Namespace)
	tenants, errTenants := observe.ListTenants(ctx, r.Cache, client.InNamespace(req.Namespace))
	role, errRole := observe.Get[rbacv1.Role](ctx, r.watched, req.Namespace, req.Name)
	rules, errRules := r.rules(ctx, tenants)
	if err := errors.Join(errNamespace, errTenants, errRole, errRules); err != nil || (namespace != nil && namespace.DeletionTimestamp != nil) {
		return ctrl.Result{}, err
	}

	if role != nil && role.Labels[managedByLabel] != v1.FieldManager {
		log.FromContext(ctx).Info("Leaving a Role alone that Tenantry did not create", "object", describe(role))
		return ctrl.Result{}, nil
	}

	want := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name}}
	if role != nil {
		want = role.DeepCopy()
	}
	want.Rules = rules
	metav1.SetMetaDataLabel(&want.ObjectMeta, managedByLabel, v1.FieldManager)
	var err error
	var done string
	switch {
	case len(tenants) == 0 && role == nil, len(tenants) > 0 && equality.Semantic.DeepEqual(role, want):
		return ctrl.Result{}, nil
	case len(tenants) == 0:
		done = "Deleted an object"
		err = r.Client.Delete(ctx, want, client.Preconditions{ResourceVersion: &role.ResourceVersion})
	case role == nil:
		done = "Created an object"
		err = r.Client.Create(ctx, want)
	default:
		done = "Updated an object"
		err = r.Client.Patch(ctx, want, client.MergeFromWithOptions(role, client.MergeFromWithOptimisticLock{}))
	}
	switch {
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err):
		return ctrl.Result{RequeueAfter: time.Second}, nil // The cache is behind.
	case err != nil:
		return ctrl.Result{}, fmt.Errorf("writing Role %s: %w", req.Name, err)
	}
	log.FromContext(ctx).Info(done, "object", describe(want), "reason", "the namespace's kubeconfigs have changed")
	return ctrl.Result{}, nil
}

// rules are none while there is no kubeconfig: a rule with no names would grant every Secret.
func (r *Kubeconfigs) rules(ctx context.Context, tenants []*v1.TenantCluster) ([]rbacv1.PolicyRule, error) {
	var names []string
	for _, tenant := range tenants {
		kubeconfig := &metav1.PartialObjectMetadata{}
		kubeconfig.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
		key := client.ObjectKey{Namespace: tenant.Namespace, Name: secret.Name(tenant.Name, secret.Kubeconfig)}
		if err := r.watched.Get(ctx, key, kubeconfig); apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("reading Secret %s: %w", key.Name, err)
		}
		cluster, err := observe.Cluster(ctx, r.Cache, tenant.Namespace, tenant.Name)
		if err != nil {
			return nil, err
		}
		if cluster != nil && snapshot.IsManaged(cluster, tenant.Name) && snapshot.IsKubeconfigOf(kubeconfig, cluster) {
			names = append(names, key.Name)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	slices.Sort(names)
	return []rbacv1.PolicyRule{{APIGroups: []string{corev1.GroupName}, Resources: []string{"secrets"}, ResourceNames: names, Verbs: []string{"get"}}}, nil
}
