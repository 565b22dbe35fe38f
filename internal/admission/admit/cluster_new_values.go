package admit

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
)

// newValues applies the rules that only a value being set or changed must pass. before may be nil.
func (c *clusterValidator) newValues(before, after *blueprint.Blueprint) {
	refusals := impact.Refuse(before, after)
	c.tolerate(refusals.Stored...)
	c.tolerate(refusals.Patches.Exponent...)
	switch {
	case c.isRestored():
		c.tolerate(refusals.Errors()...)
	case c.isAdopting():
		c.errs = append(c.errs, refusals.Values...)
		c.tolerate(refusals.Patches.Blank...)
	default:
		c.errs = append(c.errs, refusals.Errors()...)
	}
}

// isRestored reports whether a move or a restore creates the TenantCluster beside its Cluster.
func (c *clusterValidator) isRestored() bool { return c.Old == nil && c.Cluster != nil }

// withdrawn refuses a cluster on an older revision a machine type or an override that the live profile no longer offers.
func (c *clusterValidator) withdrawn() {
	if !c.NeedsApproval() && (c.Old == nil || !c.Behind()) {
		return
	}
	live := c.AsIfApproved().Latest()
	inUse := sets.New[string]()
	if c.Old != nil {
		for _, err := range blueprint.CheckOffered(withTenant(live, c.Old)) {
			inUse.Insert(impact.Identity(c.Old, err))
		}
	}
	for _, err := range blueprint.CheckOffered(live) {
		if !inUse.Has(impact.Identity(c.Tenant, err)) && !c.isRestored() {
			c.errs = append(c.errs, err)
		}
	}
}
