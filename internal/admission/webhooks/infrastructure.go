package webhooks

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// infrastructure judges a delete of an infrastructure cluster that Tenantry built, which has its cluster's name.
func (d Deps) infrastructure(ctx context.Context, req request[metav1.PartialObjectMetadata]) (verdict, error) {
	namespace, err := observe.Get[corev1.Namespace](ctx, d.Cache, "", req.Namespace)
	if namespace == nil || namespace.DeletionTimestamp == nil {
		return verdict{}, err
	}
	observed, err := observe.Scalables(ctx, d.Cache, req.Namespace, req.old.Name)
	if err != nil {
		return verdict{}, err
	}
	return verdict{errs: admit.DeleteInfrastructure(observed)}, nil
}
