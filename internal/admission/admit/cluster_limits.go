package admit

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

func (j *clusterJudge) nodeLimit() {
	limit, spec := limits.InForce(j.Profile, j.Namespaced), &j.Tenant.Spec
	if limit.Nodes == nil {
		return
	}
	onMachines := controlplane.OnMachines(j.Profile.Spec.ControlPlane)
	if need := limits.Minimum(spec, onMachines); !limit.Allows(need) {
		if j.Old != nil && need <= limits.Minimum(&j.Old.Spec, onMachines) {
			j.warn(specPath, "the cluster needs %d nodes, but %s: it cannot grow", need, limit)
			return
		}
		path, own := j.raisedCount()
		j.refuse(ReasonLimit, path, "the cluster would need %d nodes, but %s: lower the counts by %d, or ask for a higher limit (there is room for %d here)",
			need, limit, need-int64(*limit.Nodes), limit.Room(need-own))
		return
	}

	forPools := limit.Room(limits.Minimum(&v1.TenantClusterSpec{ControlPlane: spec.ControlPlane}, onMachines))
	for i, pool := range spec.Workers {
		if pool.Autoscaling != nil && int64(pool.Autoscaling.Max) > forPools {
			j.warn(workersPath.Index(i).Child("autoscaling", "max"), "the pool can never reach %d: %s, which leaves %d for all pools",
				pool.Autoscaling.Max, limit, forPools)
		}
	}
}

// raisedCount returns the last count that the request raises, and its part of the minimum.
func (j *clusterJudge) raisedCount() (*field.Path, int64) {
	spec := &j.Tenant.Spec
	for i := len(spec.Workers) - 1; i >= 0; i-- {
		pool, path := &spec.Workers[i], workersPath.Index(i)
		own := limits.PoolMinimum(pool)
		if old := j.oldPool(pool.Name); own == 0 || old != nil && own <= limits.PoolMinimum(old) {
			continue
		}
		if pool.Autoscaling != nil {
			return path.Child("autoscaling", "min"), own
		}
		return path.Child("replicas"), own
	}
	return specPath.Child("controlPlane", "replicas"), int64(ptr.Deref(spec.ControlPlane.Replicas, 1))
}

func (j *clusterJudge) surgeLimit() {
	limit := limits.InForce(j.Profile, j.Namespaced)
	if limit.Surge == nil {
		return
	}
	for i := range j.Tenant.Spec.Workers {
		pool := &j.Tenant.Spec.Workers[i]
		surge := limits.PoolSurge(pool, limit)
		if old := j.oldPool(pool.Name); surge <= int64(*limit.Surge) || old != nil && surge <= limits.PoolSurge(old, limit) {
			continue
		}
		j.refuse(ReasonLimit, workersPath.Index(i).Child("rollout", "maxSurge"), "a rollout could add %d machines, but TenantProfile %s allows a surge of %d: use %[3]d or less",
			surge, j.Profile.Name, *limit.Surge)
	}
}

// boundsAroundLiveCounts warns where a hand-over to the autoscaler, which moves no count, leaves one out of bounds.
func (j *clusterJudge) boundsAroundLiveCounts() {
	for i := range j.Tenant.Spec.Workers {
		pool := &j.Tenant.Spec.Workers[i]
		if old := j.oldPool(pool.Name); pool.Autoscaling == nil || old == nil || old.Autoscaling != nil {
			continue
		}
		live := j.deployments(pool)
		var count int64
		for _, md := range live {
			count += int64(ptr.Deref(md.Spec.Replicas, 1))
		}
		if bounds := pool.Autoscaling; len(live) > 0 && (count < int64(bounds.Min) || count > int64(bounds.Max)) {
			j.warn(workersPath.Index(i).Child("autoscaling"), "the pool stays at %d, outside its bounds of %d to %d: scale it, or leave that to the autoscaler",
				count, bounds.Min, bounds.Max)
		}
	}
}
