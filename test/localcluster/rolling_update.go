package localcluster

import (
	"context"

	"github.com/tenantry-io/tenantry/test/programs"
)

// BeginRollingUpdate installs another release's config/default, and starts its manager beside the one that runs, as a
// Deployment's rolling update does. It returns once the new manager is ready, which is when the old one would be stopped.
func (c *Cluster) BeginRollingUpdate(ctx context.Context, to programs.Release) (*Manager, error) {
	c.options.Source = to.Source
	c.options.ManagerPath = to.Manager
	if err := c.installTenantry(ctx); err != nil {
		return nil, err
	}
	return c.AddManager(ctx, "updated")
}
