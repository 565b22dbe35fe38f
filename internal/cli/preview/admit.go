package preview

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

type verdict struct {
	errs     field.ErrorList
	warnings []string
}

// admit asks the webhooks' rules, but for those on the user's verbs: another may apply the files. old is nil for a create.
func (w *world) admit(ctx context.Context, object, old client.Object) (v verdict, err error) {
	switch object := object.(type) {
	case *corev1.Namespace:
		if old != nil {
			var tenants []*v1.TenantCluster
			tenants, err = observe.ListTenants(ctx, w, client.InNamespace(object.Name))
			v.errs = admit.Namespace(object, old.(*corev1.Namespace), tenants)
		}
	case *v1.TenantProfile:
		req := admit.ProfileRequest{Profile: object}
		req.Old, _ = old.(*v1.TenantProfile)
		if err = w.readProfile(ctx, &req); err == nil {
			v.errs, v.warnings = admit.Profile(req)
		}
	case *v1.NamespacedTenantProfile:
		req := admit.NamespacedRequest{Namespaced: object}
		req.Old, _ = old.(*v1.NamespacedTenantProfile)
		if req.Parent, err = observe.Get[v1.TenantProfile](ctx, w, "", object.Name); err == nil {
			req.Tenants, err = observe.Tenants(ctx, w, object.Name, object.Namespace)
			v.errs, v.warnings = admit.Namespaced(req)
		}
	case *v1.TenantCluster:
		req := admit.ClusterRequest{}
		req.Old, _ = old.(*v1.TenantCluster)
		if err = w.readCluster(ctx, object, &req); err == nil {
			v.errs, v.warnings = admit.Cluster(req)
		}
	}
	return v, err
}

func (w *world) readProfile(ctx context.Context, req *admit.ProfileRequest) (err error) {
	if req.Tenants, err = observe.Tenants(ctx, w, req.Profile.Name, ""); err != nil {
		return err
	}
	list := &v1.NamespacedTenantProfileList{}
	if err := w.List(ctx, list, observe.Named(req.Profile.Name)); err != nil {
		return err
	}
	req.Namespaced = map[string]*v1.NamespacedTenantProfile{}
	for i := range list.Items {
		req.Namespaced[list.Items[i].Namespace] = &list.Items[i]
	}
	req.Sources, err = w.manifests(ctx, req.Profile.Spec.Addons)
	return err
}

func (w *world) readCluster(ctx context.Context, tenant *v1.TenantCluster, req *admit.ClusterRequest) (err error) {
	if req.Inputs, err = observe.Inputs(ctx, w, tenant); err != nil {
		return err
	}
	if req.NeedsObserved() {
		if req.Observed, err = observe.Scalables(ctx, w, tenant.Namespace, tenant.Name); err != nil {
			return err
		}
	}
	namespace, err := observe.Get[corev1.Namespace](ctx, w, "", tenant.Namespace)
	req.Exempt = admit.IsExempt(namespace)
	if err != nil || req.Profile == nil {
		return err
	}
	addons := req.Profile.Spec.Addons
	if req.Recorded != nil {
		addons = slices.Concat(addons, req.Recorded.Spec.Addons)
	}
	if req.Sources, err = w.manifests(ctx, addons); err != nil || req.Old != nil {
		return err
	}
	selected, errSelected := observe.NamespaceAllowed(ctx, w, tenant.Namespace, req.Profile)
	req.NotSelected = namespace != nil && !selected
	req.NameTaken, err = observe.NameTaken(ctx, w, tenant, req.Profile)
	return errors.Join(errSelected, err)
}
