package preview

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/review"
)

// reviewer takes a small sample of a fleet, since each cluster of it costs several requests, and a plan counts all anyway.
func (w *world) reviewer() review.Reviewer {
	return review.Reviewer{Live: w, Cache: w, Sources: w.For, Now: time.Now(), SampledGroups: 40}
}

// admit runs the webhooks' rules, except those on the user's verbs: someone else may apply the files. old is nil for a create.
func (w *world) admit(ctx context.Context, object, old client.Object) (review.Verdict, error) {
	r := w.reviewer()
	switch object := object.(type) {
	case *corev1.Namespace:
		if old != nil {
			return r.Namespace(ctx, object, old.(*corev1.Namespace))
		}
	case *v1.TenantProfile:
		was, _ := old.(*v1.TenantProfile)
		return r.Profile(ctx, object, was)
	case *v1.NamespacedTenantProfile:
		was, _ := old.(*v1.NamespacedTenantProfile)
		return r.Namespaced(ctx, object, was)
	case *v1.TenantQuota:
		was, _ := old.(*v1.TenantQuota)
		return r.Quota(ctx, object, was)
	case *v1.TenantCluster:
		was, _ := old.(*v1.TenantCluster)
		return r.Cluster(ctx, object, was)
	}
	return review.Verdict{}, nil
}
