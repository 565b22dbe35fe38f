package webhooks

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/review"
)

// This only warns, and so fails open.
// +kubebuilder:webhook:name=namespacedtenantprofile-delete.tenancy.cluster.x-k8s.io,path=/validate-namespaced-deletion,groups=tenancy.cluster.x-k8s.io,versions=v1alpha1,resources=namespacedtenantprofiles,verbs=delete,mutating=false,failurePolicy=ignore,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1

func (d Deps) deleteNamespacedProfile(ctx context.Context, req request[v1.NamespacedTenantProfile]) (review.Verdict, error) {
	verdict, err := d.reviewer(req.user).DeleteNamespaced(ctx, req.old)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot tell what a delete costs")
		verdict.Warnings = []string{"this may replace machines, which could not be counted: " + err.Error()}
	}
	return verdict, nil
}
