package admit

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
)

// quota is nodeLimit for the sum of the namespace's minimums.
func (c *clusterValidator) quota() {
	quota := c.Groups.Quota.Quota
	if len(quota) == 0 {
		return
	}
	tenant := *c.Tenant
	tenant.Spec = *c.startingSpec()
	now := c.Team.declared(&tenant)
	was := c.Team.declared(c.Old)
	if b := quota.OnCapacity(); b != nil {
		c.typesWithoutCapacity(*b, now, was)
	}
	for _, b := range quota {
		needs := c.Team.use(b.Resource, c.Team.minimum)
		own := amountOf(b.Resource, now)
		needs[tenant.Name] = own
		switch need := limits.Sum(needs); {
		case need <= b.Max || own == 0:
			c.unreachableMaximums(b, now)
		case c.isAdopting() || own <= amountOf(b.Resource, was):
			c.warn(specPath, "the namespace's clusters need %s, but %s: they cannot grow", b.Amount(need), b)
		default:
			c.refuse(ReasonLimit, c.raisedIn(b, now, was), "the namespace's clusters would need %s (%s), but %s: there is room for %s in this cluster. Lower a count, or ask for a higher quota",
				b.Amount(need), largestUsers(b, needs), b, b.Number(max(0, b.Max-(need-own))))
			return
		}
	}
}

func (c *clusterValidator) typesWithoutCapacity(b limits.Bound, now, was []machines) {
	for _, m := range now {
		if len(m.machineType.Capacity) > 0 {
			continue
		}
		const fact = "the machine type %s gives no capacity, and %s, so no machine of it can be added"
		old, had := c.before(m, was)
		if m.count == 0 || c.isAdopting() || (had && len(old.machineType.Capacity) == 0 && m.count <= old.count) {
			c.warn(m.path().Child("machineType"), fact, m.machineType.Name, b)
		} else {
			c.refuse(ReasonLimit, m.path().Child("machineType"), fact+": use another type, or ask for its capacity in TenantProfile %s", m.machineType.Name, b, c.Profile.Name)
		}
	}
}

// before returns the same control plane or pool as it was before the edit.
func (c *clusterValidator) before(m machines, was []machines) (machines, bool) {
	i := slices.IndexFunc(was, func(old machines) bool {
		if m.pool < 0 || old.pool < 0 {
			return m.pool == old.pool
		}
		return c.Old.Spec.Workers[old.pool].Name == c.Tenant.Spec.Workers[m.pool].Name
	})
	if i < 0 {
		return machines{}, false
	}
	return was[i], true
}

// raisedIn is the last pool, or else the control plane, whose use of the resource the request raises.
func (c *clusterValidator) raisedIn(b limits.Bound, now, was []machines) *field.Path {
	for _, m := range slices.Backward(now) {
		var before int64
		if old, had := c.before(m, was); had {
			before = old.capacity().Of(b.Resource, old.count)
		}
		if m.capacity().Of(b.Resource, m.count) > before {
			return m.path()
		}
	}
	return specPath
}

func (m machines) path() *field.Path {
	if m.pool < 0 {
		return specPath.Child("controlPlane")
	}
	return workersPath.Index(m.pool)
}

func (c *clusterValidator) unreachableMaximums(b limits.Bound, now []machines) {
	forPools := b.Max
	for _, m := range now {
		if m.pool < 0 {
			forPools = max(0, forPools-m.capacity().Of(b.Resource, m.count))
		} else if bounds := c.Tenant.Spec.Workers[m.pool].Autoscaling; bounds != nil && m.capacity().Of(b.Resource, int64(bounds.Max)) > forPools {
			c.warn(m.path().Child("autoscaling", "max"), "the pool can never reach %d: %s, which leaves %s for all pools", bounds.Max, b, b.Number(forPools))
		}
	}
}

// roomInQuota warns of what fits the quota, and has to wait because other pools have been scaled up.
func (c *clusterValidator) roomInQuota(end *pace.Decision) {
	warned := map[string]bool{"": true}
	for _, t := range end.Targets {
		if shortage := t.Quota.Shortage; !warned[shortage] {
			warned[shortage] = true
			c.warn(machines{pool: poolIndex(c.Tenant, t.ID.Pool)}.path(), "this waits for room, since %s", shortage)
		}
	}
}
