package blueprint

import (
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// MinimumNodes is the fewest nodes that a TenantCluster can count as.
func MinimumNodes(profile *v1.TenantProfileSpec, spec *v1.TenantClusterSpec) int64 {
	var sum int64
	if controlplane.OnMachines(profile.ControlPlane) {
		sum = int64(ptr.Deref(spec.ControlPlane.Replicas, 1))
	}
	for i := range spec.Workers {
		sum += PoolMinimum(profile, &spec.Workers[i])
	}
	return sum
}

// PoolMinimum is one pool's part of MinimumNodes.
func PoolMinimum(profile *v1.TenantProfileSpec, pool *v1.Pool) int64 {
	return limits.PoolMinimum(pool, PoolMachineType(profile, pool))
}
