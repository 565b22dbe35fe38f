package webhooks

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/admission/review"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// infrastructure checks a delete of an infrastructure cluster that Tenantry built or adopted.
func (d Deps) infrastructure(ctx context.Context, req request[metav1.PartialObjectMetadata]) (review.Verdict, error) {
	namespace, err := observe.Get[corev1.Namespace](ctx, d.Cache, "", req.Namespace)
	if namespace == nil || namespace.DeletionTimestamp == nil {
		return review.Verdict{}, err
	}
	observed, err := observe.ReadMachines(ctx, d.Cache, req.Namespace, req.old.Labels[v1.BuiltForLabel])
	if err != nil {
		return review.Verdict{}, err
	}
	return review.Verdict{Errors: admit.DeleteInfrastructure(observed)}, nil
}
