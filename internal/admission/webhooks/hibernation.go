package webhooks

import (
	"context"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// isAsleep reads live before it says yes: another replica's cache may have seen the cluster wake, and this one's not yet.
func (d Deps) isAsleep(ctx context.Context, cached *v1.TenantCluster) (bool, error) {
	if !schedule.Asleep(cached.Spec.Hibernation, d.Clock.Now()) {
		return false, nil
	}
	live, err := observe.Get[v1.TenantCluster](ctx, d.Live, cached.Namespace, cached.Name)
	return live != nil && schedule.Asleep(live.Spec.Hibernation, d.Clock.Now()), err
}
