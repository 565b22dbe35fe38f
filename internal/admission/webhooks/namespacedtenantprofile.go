package webhooks

import (
	"context"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

func (d Deps) namespacedProfile(ctx context.Context, req request[v1.NamespacedTenantProfile]) (verdict, error) {
	parent, err := observe.Get[v1.TenantProfile](ctx, d.Live, "", req.Name)
	if err != nil {
		return verdict{}, err
	}
	tenants, _, err := d.fleet(ctx, req.Name, req.Namespace)
	if err != nil {
		return verdict{}, err
	}
	return verdictOf(admit.Namespaced(admit.NamespacedRequest{Namespaced: req.object, Old: req.old, Parent: parent, Tenants: tenants, User: req.user})), nil
}
