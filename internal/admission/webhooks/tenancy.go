package webhooks

import (
	"context"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/admission/review"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

func (d Deps) reviewer(user admit.User) review.Reviewer {
	return review.Reviewer{Live: d.Live, Cache: d.Cache, Sources: d.Sources.For, User: user, Now: d.Clock.Now(), SampledGroups: 500}
}

func (d Deps) tenantCluster(ctx context.Context, req request[v1.TenantCluster]) (review.Verdict, error) {
	if req.object != nil {
		return d.reviewer(req.user).Cluster(ctx, req.object, req.old)
	}
	options := &metav1.DeleteOptions{}
	if err := decode(req.Options.Raw, &options); err != nil {
		return review.Verdict{}, fmt.Errorf("decoding the request's options: %w", err)
	}
	namespace, err := observe.Get[corev1.Namespace](ctx, d.Live, "", req.Namespace)
	if err != nil {
		return review.Verdict{}, err
	}
	return review.Verdict{Errors: admit.DeleteCluster(admit.ClusterDeletion{
		Tenant: req.old,
		OrphansDependents: ptr.Deref(options.PropagationPolicy, "") == metav1.DeletePropagationOrphan ||
			ptr.Deref(options.OrphanDependents, false), //nolint:staticcheck // The API server still honours it.
		NamespaceTerminating: namespace == nil || namespace.DeletionTimestamp != nil,
		User:                 req.user,
	})}, nil
}

func (d Deps) tenantProfile(ctx context.Context, req request[v1.TenantProfile]) (review.Verdict, error) {
	if req.object == nil {
		return d.reviewer(req.user).DeleteProfile(ctx, req.old)
	}
	reviewer := d.reviewer(req.user)
	reviewer.Authorize = func(ctx context.Context, access authorizationv1.ResourceAttributes) (bool, error) {
		return authorize(ctx, d.Live, req.Request, access)
	}
	return reviewer.Profile(ctx, req.object, req.old)
}

func (d Deps) namespacedProfile(ctx context.Context, req request[v1.NamespacedTenantProfile]) (review.Verdict, error) {
	return d.reviewer(req.user).Namespaced(ctx, req.object, req.old)
}

func (d Deps) quota(ctx context.Context, req request[v1.TenantQuota]) (review.Verdict, error) {
	return d.reviewer(req.user).Quota(ctx, req.object, req.old)
}

func (d Deps) namespace(ctx context.Context, req request[corev1.Namespace]) (review.Verdict, error) {
	return d.reviewer(req.user).Namespace(ctx, req.object, req.old)
}

func revision(_ context.Context, req request[v1.TenantProfileRevision]) (review.Verdict, error) {
	return review.Verdict{Errors: admit.Revision(req.object, req.old)}, nil
}
