package admit

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// A large fleet takes too long to assess within a request. So a sample is assessed, and each pool of the other clusters
// is taken to fare as the sample's pools of its class do.

// poolClass is what most decides whether an edit of a profile replaces the machines of a pool or a control plane.
type poolClass struct {
	revision, machineType     string
	namedVersion, runsVersion string
	// params are the names of those that the cluster sets. Their values are often its own.
	params, failureDomains string
	isControlPlane         bool
}

// reportedPool is a pool, or a control plane if it has no name, as its cluster's status has it.
type reportedPool struct {
	poolClass
	name     string
	machines int64
}

// reportedPools are those that have machines.
func reportedPools(tenant *v1.TenantCluster) []reportedPool {
	spec := &tenant.Spec
	status := &tenant.Status
	if status.Nodes == nil {
		return nil
	}
	class := poolClass{revision: status.Revision, namedVersion: string(spec.Version), params: fmt.Sprint(slices.Sorted(maps.Keys(spec.Params)))}

	controlPlane := reportedPool{poolClass: class, machines: status.Nodes.Desired}
	controlPlane.isControlPlane = true
	controlPlane.machineType = spec.ControlPlane.MachineType
	controlPlane.runsVersion = status.Version

	var pools []reportedPool
	for _, reported := range status.Workers {
		i := slices.IndexFunc(spec.Workers, func(pool v1.Pool) bool { return pool.Name == reported.Name })
		if i < 0 {
			continue
		}
		pool := reportedPool{poolClass: class, name: reported.Name, machines: reported.Desired}
		pool.machineType = spec.Workers[i].MachineType
		pool.runsVersion = reported.Version
		pool.failureDomains = fmt.Sprint(spec.Workers[i].FailureDomains)
		pools = append(pools, pool)
		controlPlane.machines -= pool.machines
	}
	return slices.DeleteFunc(append(pools, controlPlane), func(pool reportedPool) bool { return pool.machines <= 0 })
}

// SampleOrder puts first the clusters that have a class of pool which none before them has. Of those, the ones with the
// fewest groups of machines are chosen.
func SampleOrder(tenants []*v1.TenantCluster) []*v1.TenantCluster {
	bySize := slices.Clone(tenants)
	slices.SortStableFunc(bySize, func(a, b *v1.TenantCluster) int {
		return snapshot.MaxWorkerGroups(a) - snapshot.MaxWorkerGroups(b)
	})

	var first, rest []*v1.TenantCluster
	seen := sets.New[poolClass]()
	for _, tenant := range bySize {
		known := seen.Len()
		for _, pool := range reportedPools(tenant) {
			seen.Insert(pool.poolClass)
		}
		if seen.Len() > known {
			first = append(first, tenant)
		} else {
			rest = append(rest, tenant)
		}
	}
	return append(first, rest...)
}

// sampledEffects has, for each class, the worst that the edit does to a pool of the sample.
type sampledEffects map[poolClass]impact.Effect

// add takes the costs of one cluster, by pool.
func (s sampledEffects) add(tenant *v1.TenantCluster, costs map[string]impact.Cost) {
	for _, pool := range reportedPools(tenant) {
		effect := impact.InPlace
		if cost := costs[pool.name]; cost.Replaced > 0 {
			effect = impact.Replaces
		} else if cost.AtRisk > 0 {
			effect = impact.MayReplace
		}
		s[pool.poolClass] = max(s[pool.poolClass], effect)
	}
}

// estimate reports false if the cluster has no status yet, or has a class of pool that the sample lacks.
func (s sampledEffects) estimate(tenant *v1.TenantCluster) (cost impact.Cost, isKnown bool) {
	for _, pool := range reportedPools(tenant) {
		effect, isSampled := s[pool.poolClass]
		if !isSampled {
			return impact.Cost{}, false
		}
		switch effect {
		case impact.Replaces:
			cost.Replaced += pool.machines
		case impact.MayReplace:
			cost.AtRisk += pool.machines
		}
	}
	return cost, tenant.Status.Nodes != nil
}
