package webhooks

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

func (d Deps) namespace(ctx context.Context, req request[corev1.Namespace]) (verdict, error) {
	tenants, err := observe.ListTenants(ctx, d.Live, client.InNamespace(req.Name))
	if err != nil {
		return verdict{}, err
	}
	return verdict{errs: admit.Namespace(req.object, req.old, tenants)}, nil
}
