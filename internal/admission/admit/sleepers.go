package admit

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// A hibernated pool gives up its room, and wakes with what fits then. These rules warn of an edit that takes that room.

const wakesWithinLimit = "the cluster needs %d nodes when it is awake, but %s: it wakes with no more than that"

// awake are the machines that a cluster has or asks for once it has woken.
func (t Team) awake(tenant *v1.TenantCluster) []machines {
	all := t.declared(tenant)
	for i, m := range all {
		if m.pool < 0 {
			all[i].count = awakeControlPlane(tenant)
		} else {
			all[i].count = awakeReplicas(tenant, &tenant.Spec.Workers[m.pool], m.machineType)
		}
	}
	return all
}

func awakeControlPlane(tenant *v1.TenantCluster) int64 {
	declared := tenant.Spec.ControlPlane.Replicas
	if declared != nil || tenant.Status.Nodes == nil {
		return int64(ptr.Deref(declared, 1))
	}
	replicas := tenant.Status.Nodes.Desired
	for _, pool := range tenant.Status.Workers {
		replicas -= pool.Desired
	}
	return max(0, replicas)
}

func awakeReplicas(tenant *v1.TenantCluster, pool *v1.Pool, machineType *v1.MachineType) int64 {
	i := slices.IndexFunc(tenant.Status.Workers, func(reported v1.PoolStatus) bool { return reported.Name == pool.Name })
	if pool.Replicas != nil || i < 0 {
		return limits.PoolMinimum(pool, machineType)
	}
	replicas := tenant.Status.Workers[i].Desired + tenant.Status.Workers[i].Hibernated
	if bounds := pool.Autoscaling; bounds != nil {
		return min(max(replicas, limits.PoolMinimum(pool, machineType)), int64(bounds.Max))
	}
	return replicas
}

// awakeNodes is what counts toward the node limit once the cluster has woken.
func awakeNodes(tenant *v1.TenantCluster, profile *v1.TenantProfileSpec) int64 {
	var nodes int64
	if controlplane.OnMachines(profile.ControlPlane) {
		nodes = awakeControlPlane(tenant)
	}
	for i := range tenant.Spec.Workers {
		pool := &tenant.Spec.Workers[i]
		nodes += awakeReplicas(tenant, pool, blueprint.PoolMachineType(profile, pool))
	}
	return nodes
}

// hasYetToWake is true of a cluster that is hibernated now, or whose pools are not back yet.
func hasYetToWake(tenant *v1.TenantCluster, now time.Time) bool {
	isOwed := slices.ContainsFunc(tenant.Status.Workers, func(pool v1.PoolStatus) bool { return pool.Hibernated > 0 })
	return isOwed || schedule.Asleep(tenant.Spec.Hibernation, now)
}

// sleepers are the team's clusters that have yet to wake.
func (t Team) sleepers() []*v1.TenantCluster {
	return slices.DeleteFunc(Living(t.Tenants), func(tenant *v1.TenantCluster) bool { return !hasYetToWake(tenant, t.Now) })
}

// shortfall is how much of a resource the quota lacks for all sleepers to wake. Under a bound on capacity, no machine
// of an unknown capacity can come back.
func (t Team) shortfall(name corev1.ResourceName) int64 {
	i := slices.IndexFunc(t.Quota, func(b limits.Bound) bool { return b.Resource == name })
	sleepers := t.sleepers()
	if i < 0 || len(sleepers) == 0 {
		return 0
	}
	for _, tenant := range sleepers {
		isUnknown := func(m machines) bool { return m.pool >= 0 && m.count > 0 && len(m.machineType.Capacity) == 0 }
		if name != v1.ResourceNodes && slices.ContainsFunc(t.awake(tenant), isUnknown) {
			return limits.MaxAmount
		}
	}
	return max(0, limits.Sum(t.use(name, t.awake))-t.Quota[i].Max)
}

// warnOfSleepersInQuota compares a team before and after an edit.
func (v *verdict) warnOfSleepersInQuota(path *field.Path, before, after Team) {
	for _, b := range after.Quota {
		if after.shortfall(b.Resource) > before.shortfall(b.Resource) {
			v.warn(path, "%s, which leaves too little for the hibernated clusters (%s): each wakes with only what fits", b, namesOf(after.sleepers()))
			return
		}
	}
}

// roomToWake warns of an edit of a TenantCluster after which it, or a neighbour, would wake smaller.
func (c *clusterValidator) roomToWake() {
	if c.Profile == nil {
		return
	}
	others := slices.DeleteFunc(slices.Clone(c.Team.Tenants), func(other *v1.TenantCluster) bool { return other.Name == c.Tenant.Name })
	before := c.Team
	before.Tenants = others
	// An edit that asks for hibernation gives up the cluster's room, so it answers for what was short before it, too.
	if c.Old != nil && !c.asksForHibernation() {
		before.Tenants = append(slices.Clip(others), c.Old)
	}
	after := c.Team
	after.Tenants = append(slices.Clip(others), c.Tenant)
	c.warnOfSleepersInQuota(specPath, before, after)

	if c.Old == nil || (!hasYetToWake(c.Old, c.Now) && !hasYetToWake(c.Tenant, c.Now)) {
		return
	}
	limit := limits.InForce(c.Profile, c.Namespaced)
	nodes := awakeNodes(c.Tenant, &c.Profile.Spec)
	if !limit.Allows(nodes) && (c.ChangesProfile() || nodes > awakeNodes(c.Old, &c.Profile.Spec)) {
		c.warn(specPath, wakesWithinLimit, nodes, limit)
	}
}

// warnOfSleepers is for an edit of a machine type's capacity.
func (req ProfileRequest) warnOfSleepers(v *verdict) {
	for _, before := range req.Teams {
		after := before
		after.Profiles = maps.Clone(before.Profiles)
		after.Profiles[req.Profile.Name] = req.Profile
		v.warnOfSleepersInQuota(machineTypesPath, before, after)
	}
}
