package admit

import (
	"fmt"
	"maps"
	"slices"
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
)

// machines warns of every machine that the edit costs, and refuses to replace one whose successor could not join.
func (c *clusterValidator) machines(before, after *blueprint.Blueprint) {
	assessment, err := impact.Assess(before, after, c.Groups)
	if err != nil {
		return
	}
	if pool := assessment.After.BlockingCloudPool(); pool != "" && c.oldPool(pool) != nil && poolIndex(c.Tenant, pool) < 0 {
		c.refuse(ReasonLimit, workersPath, "pool %s counts as its autoscaling.max until it has gone, which leaves no room for the machines that take its place: "+
			"lower that max, or give the pool replicas, in an edit before this one", pool)
	}
	c.roomInQuota(assessment.After)
	c.hibernation(assessment.Before, assessment.After)
	c.bounds(assessment.After)
	for _, pool := range slices.Sorted(maps.Keys(assessment.Costs)) {
		c.reportCost(assessment, pool)
	}
	c.laterTurn(before, after)
}

// laterTurn warns if the edit adds to the machines that the cluster loses when it catches up with its profile, or lets
// it catch up at all. The profile's edit could not count those.
func (c *clusterValidator) laterTurn(before, after *blueprint.Blueprint) {
	if c.Old == nil || c.Recorded == nil || (after.Revision == c.Revision && !c.Behind()) {
		return
	}
	cost, canTake := c.costOfCatchingUp(c.Tenant, after)
	if cost == 0 {
		return
	}
	if !c.ChangesProfile() {
		if formerCost, couldTake := c.costOfCatchingUp(c.Old, before); cost <= formerCost && (couldTake || !canTake) {
			return
		}
	}
	c.warn(profilePath, "after this edit, catching up with TenantProfile %s may replace %s, in the cluster's turn", c.Profile.Name, machineCount(cost))
}

// costOfCatchingUp counts machines. They are 0 if there is no blueprint, or if the cluster does not fit the newest revision.
// canTake is worked out only if there are some.
func (c *clusterValidator) costOfCatchingUp(tenant *v1.TenantCluster, built *blueprint.Blueprint) (machines int64, canTake bool) {
	if built == nil {
		return 0, false
	}
	in := c.AsIfApproved()
	in.Tenant = tenant
	newest, _ := blueprint.Resolve(in.Latest())
	if newest == nil {
		return 0, false
	}
	assessment, err := impact.Assess(built, newest, c.Groups)
	if err != nil {
		return 0, false
	}
	total := assessment.Total()
	machines = total.Replaced + total.AtRisk
	return machines, machines > 0 && in.CanTake(built, newest)
}

func (c *clusterValidator) reportCost(assessment *impact.Assessment, pool string) {
	path := specPath.Child("controlPlane")
	of := "the control plane"
	if pool != "" {
		path = workersPath
		of = "pool " + pool
	}
	if i := poolIndex(c.Tenant, pool); i >= 0 {
		path = workersPath.Index(i)
	}

	const tooOld = "kubeadm cannot add machines to a pool on an older minor than its control plane"
	cost := assessment.Costs[pool]
	switch {
	case assessment.Has(impact.ChangesProviderKind, pool):
		c.refuse(ReasonInvalid, path.Child("machineType"), "%s is a MachinePool of another of the provider's kinds: rename the pool in the same edit, to replace it", of)
		return
	case assessment.Has(impact.StrandsMachines, pool) && c.Old != nil:
		c.refuse(ReasonUpgrade, path, "this would replace %s of %s, but %s: upgrade the pool, in this edit or before it", machineCount(cost.Replaced+cost.AtRisk), of, tooOld)
		return
	case assessment.Has(impact.StrandsRollout, pool):
		c.refuse(ReasonUpgrade, path, "%s is still replacing its machines, and %s: wait until it has finished, or upgrade it too", of, tooOld)
		return
	case assessment.Has(impact.CannotGrow, pool):
		c.warn(path.Child("version"), "%s cannot grow, since %s: upgrade the pool", of, tooOld)
	}
	if cost.Replaced > 0 {
		c.warn(path, "this replaces %s of %s", machineCount(cost.Replaced), of)
	}
	if cost.Scheduled > 0 {
		c.warn(path, "this replaces %s of %s at %s", machineCount(cost.Scheduled), of, cost.At.UTC().Format(time.RFC3339))
	}
	if cost.AtRisk > 0 {
		c.warn(path, "this may replace up to %s of %s", machineCount(cost.AtRisk), of)
	}
	if cost.Removed > 0 {
		c.warn(path, "this removes %s of %s", machineCount(cost.Removed), of)
	}
}

func machineCount(n int64) string { return plural(n, "machine") }

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
