package observe

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
)

// ListQuotas are the TenantQuotas of one namespace, or of all if it is empty. They must not be changed.
func ListQuotas(ctx context.Context, reader client.Reader, namespace string) ([]v1.TenantQuota, error) {
	list := &v1.TenantQuotaList{}
	if err := reader.List(ctx, list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing TenantQuotas: %w", err)
	}
	return list.Items, nil
}

// ReadQuota reads the bounds of a namespace.
func ReadQuota(ctx context.Context, reader client.Reader, namespace string) (limits.Quota, error) {
	quotas, err := ListQuotas(ctx, reader, namespace)
	return limits.QuotaOf(quotas...), err
}

// ReadAllowance reads a namespace's quota and, if it has one, what a cluster's neighbours use of it.
func ReadAllowance(ctx context.Context, reader Reader, cluster client.ObjectKey, now time.Time) (limits.Allowance, error) {
	quota, err := ReadQuota(ctx, reader, cluster.Namespace)
	if err != nil || len(quota) == 0 {
		return limits.Allowance{}, err
	}
	view, err := ReadView(ctx, reader, cluster.Namespace)
	if err != nil {
		return limits.Allowance{}, err
	}
	allowance := view.Allowance(quota, cluster.Name)
	var lingering []limits.Scalable
	for _, objects := range view.Clusters {
		lingering = append(lingering, limits.Lingering(objects, now)...)
	}
	if len(lingering) > 0 {
		allowance.Lingering = quota.Use(lingering)
	}
	return allowance, nil
}
