package controllers

import (
	"context"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/apply"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// updateCopies keeps the copied Secrets of a Cluster that is being deleted equal to their sources, since a wrong
// credential holds up the deletion. Any other Cluster's copies are part of its plan.
func (r *TenantCluster) updateCopies(ctx context.Context, tenant *v1.TenantCluster, cluster *clusterv1.Cluster) error {
	isDeleting := cluster != nil && cluster.DeletionTimestamp != nil
	if !isDeleting || !snapshot.IsManaged(cluster, tenant.Name) || snapshot.PauseReason(tenant, cluster) != "" {
		return nil
	}
	terminating, err := r.isTerminating(ctx, tenant.Namespace)
	if err != nil {
		return err
	}
	f, err := r.observe(ctx, tenant)
	if err != nil {
		return err
	}
	steps, err := f.PlanCopies(ctx, r.Cache, r.Sources.ReadBy(tenant), !terminating)
	if err != nil {
		return err
	}
	result, err := apply.Run(ctx, r.Client, r.Cache, tenant, cluster, steps)
	switch {
	case result.Stale:
		return errStale
	case len(result.Failures) > 0:
		return writeError{result.Failures[0]}
	}
	return err
}
