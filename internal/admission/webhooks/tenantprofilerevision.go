package webhooks

import (
	"context"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

func revision(_ context.Context, req request[v1.TenantProfileRevision]) (verdict, error) {
	return verdict{errs: admit.Revision(req.object, req.old)}, nil
}
