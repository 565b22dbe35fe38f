package status

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

func nodes(observed *snapshot.Observed, limit limits.Limit) *v1.NodesStatus {
	out := &v1.NodesStatus{Limit: limit.Nodes, Desired: limits.Desired(observed.Scalables()), Current: observed.CurrentNodes()}
	if controlPlane := observed.ControlPlane; controlPlane != nil && controlPlane.OnMachines {
		out.Ready = int64(controlPlane.Ready)
	}
	for _, workers := range observed.Workers() {
		out.Ready += workers.Ready
	}
	return out
}

func workers(tenant *v1.TenantCluster, groups snapshot.Groups, isAsleep bool) []v1.PoolStatus {
	var out []v1.PoolStatus
	for _, pool := range tenant.Spec.Workers {
		status := v1.PoolStatus{Name: pool.Name}
		for _, g := range groups.OfPool(&pool) {
			status.Desired = status.Desired + g.Counted()
			status.Ready = status.Ready + g.Ready
			status.UpToDate = status.UpToDate + g.UpToDate
			status.Hibernated += max(0, g.Awake(isAsleep).Replicas-g.Replicas)
			if oldest := g.OldestVersion(); status.Version == "" || version.Compare(oldest, status.Version) < 0 {
				status.Version = oldest
			}
		}
		out = append(out, status)
	}
	return out
}

func endpointOf(observed *snapshot.Observed) clusterv1.APIEndpoint {
	if observed.Cluster == nil || !observed.Cluster.Spec.ControlPlaneEndpoint.IsValid() {
		return clusterv1.APIEndpoint{}
	}
	return observed.Cluster.Spec.ControlPlaneEndpoint
}
