package localcluster

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// TenantryObjects are the objects of config/default that the cluster was given.
func (c *Cluster) TenantryObjects() []unstructured.Unstructured {
	return c.tenantry.installable()
}

// Reinstall installs Tenantry again after a test has removed it, and restarts the first manager.
func (c *Cluster) Reinstall(ctx context.Context) error {
	if err := c.Manager.Stop(); err != nil {
		return err
	}
	if err := c.applyTenantry(ctx, c.tenantry.installable()); err != nil {
		return err
	}
	account, err := c.tenantry.account()
	if err != nil {
		return err
	}
	// A token ends with its ServiceAccount.
	if _, err := c.ServiceAccountKubeconfig(ctx, account.Namespace, account.Name); err != nil {
		return err
	}
	return c.Manager.Start(ctx)
}
