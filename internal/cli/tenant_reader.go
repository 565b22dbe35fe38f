package cli

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// tenantReader does without what a tenant's role may not read, or what an earlier release has not installed:
// Namespaces, the autoscaler's Deployment, and quotas.
type tenantReader struct{ observe.Reader }

// Get implements client.Reader.
func (r tenantReader) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	err := r.Reader.Get(ctx, key, into, options...)
	if _, isNamespace := into.(*corev1.Namespace); isNamespace && apierrors.IsForbidden(err) {
		return apierrors.NewNotFound(corev1.Resource("namespaces"), key.Name)
	}
	return err
}

// List implements client.Reader.
func (r tenantReader) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	err := r.Reader.List(ctx, into, options...)
	_, isQuotas := into.(*v1.TenantQuotaList)
	isDeployments := into.GetObjectKind().GroupVersionKind().Group == appsv1.GroupName
	if (isQuotas || isDeployments) && (apierrors.IsForbidden(err) || observe.IgnoreNotInstalled(err) == nil) {
		return nil
	}
	return err
}
