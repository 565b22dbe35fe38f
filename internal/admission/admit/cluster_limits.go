package admit

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

func (c *clusterValidator) nodeLimit() {
	limit := limits.InForce(c.Profile, c.Namespaced)
	spec := c.startingSpec()
	if limit.Nodes == nil {
		return
	}
	profile := &c.Profile.Spec
	if need := blueprint.MinimumNodes(profile, spec); !limit.Allows(need) {
		if c.isAdopting() || (c.Old != nil && need <= blueprint.MinimumNodes(profile, &c.Old.Spec)) {
			c.warn(specPath, "the cluster needs %d nodes, but %s: it cannot grow", need, limit)
			return
		}
		path, own := c.raisedCount()
		c.refuse(ReasonLimit, path, "the cluster would need %d nodes, but %s: lower the counts by %d, or ask for a higher limit (there is room for %d here)",
			need, limit, need-int64(*limit.Nodes), limit.Room(need-own))
		return
	}

	forPools := limit.Room(blueprint.MinimumNodes(profile, &v1.TenantClusterSpec{ControlPlane: spec.ControlPlane}))
	for i, pool := range spec.Workers {
		if pool.Autoscaling != nil && int64(pool.Autoscaling.Max) > forPools {
			c.warn(workersPath.Index(i).Child("autoscaling", "max"), "the pool can never reach %d: %s, which leaves %d for all pools",
				pool.Autoscaling.Max, limit, forPools)
		}
	}
}

// startingSpec has the profile's initialReplicas in it, for a new cluster that gives no count.
func (c *clusterValidator) startingSpec() *v1.TenantClusterSpec {
	spec := c.Tenant.Spec
	if c.Old == nil && c.Cluster == nil && spec.ControlPlane.Replicas == nil {
		spec.ControlPlane.Replicas = c.Profile.Spec.ControlPlane.InitialReplicas
	}
	return &spec
}

// raisedCount returns the last count that the request raises, and its part of the minimum.
func (c *clusterValidator) raisedCount() (*field.Path, int64) {
	spec := &c.Tenant.Spec
	for i := len(spec.Workers) - 1; i >= 0; i-- {
		pool := &spec.Workers[i]
		path := workersPath.Index(i)
		own := blueprint.PoolMinimum(&c.Profile.Spec, pool)
		if old := c.oldPool(pool.Name); own == 0 || (old != nil && own <= blueprint.PoolMinimum(&c.Profile.Spec, old)) {
			continue
		}
		if pool.Autoscaling != nil && own > int64(pool.Autoscaling.Min) {
			return path.Child("autoscaling", "max"), own // A pool that its cloud scales counts as that.
		}
		if pool.Autoscaling != nil {
			return path.Child("autoscaling", "min"), own
		}
		return path.Child("replicas"), own
	}
	return specPath.Child("controlPlane", "replicas"), int64(ptr.Deref(spec.ControlPlane.Replicas, 1))
}

func (c *clusterValidator) surgeLimit() {
	limit := limits.InForce(c.Profile, c.Namespaced)
	if limit.Surge == nil {
		return
	}
	for i := range c.Tenant.Spec.Workers {
		pool := &c.Tenant.Spec.Workers[i]
		surge := poolSurge(c.Profile, pool, limit)
		if old := c.oldPool(pool.Name); surge <= int64(*limit.Surge) || (old != nil && surge <= poolSurge(c.Profile, old, limit)) {
			continue
		}
		c.refuse(ReasonLimit, workersPath.Index(i).Child("rollout", "maxSurge"), "a rollout could add %d machines, but TenantProfile %s allows a surge of %d: use %[3]d or less",
			surge, c.Profile.Name, *limit.Surge)
	}
}

// poolSurge counts the profile's default too.
func poolSurge(profile *v1.TenantProfile, pool *v1.Pool, limit limits.Limit) int64 {
	if machineType := blueprint.PoolMachineType(&profile.Spec, pool); machineType != nil && machineType.MachinePool != nil {
		return 0 // Its provider's object sets the pace.
	}
	return limits.PoolSurge(new(blueprint.WithDefaults(&profile.Spec, *pool)), limit)
}
