package admit

import (
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/adoption"
)

var adoptPath = specPath.Child("adopt")

// adoption validates spec.adopt and the MachineDeployments that the pools name. The controller compares the content.
func (c *clusterValidator) adoption() {
	asks := c.Tenant.Spec.Adopt && (c.Old == nil || !c.Old.Spec.Adopt)
	isPending := c.isAdopting()
	addsNames := false
	for i, pool := range c.Tenant.Spec.Workers {
		old := c.oldPool(pool.Name)
		for j, name := range pool.MachineDeployments {
			if old != nil && slices.Contains(old.MachineDeployments, name) {
				continue
			}
			path := workersPath.Index(i).Child("machineDeployments").Index(j)
			switch recorded := c.Groups.Adoption.Group(name); {
			case isPending:
				addsNames = true
			case recorded != nil && recorded.Pool == pool.Name:
			case c.Tenant.Spec.Adopt || c.Groups.Adoption != nil:
				c.refuse(ReasonInvalid, path, "the cluster has been adopted, and this pool did not take over %s then: remove it from the list", name)
			default:
				c.refuse(ReasonInvalid, path, "only an adoption takes over a MachineDeployment: set spec.adopt, or remove the list")
			}
		}
	}
	if (asks || addsNames) && c.User.isForbidden(v1.VerbManageMachines) {
		c.refuse(ReasonVerb, adoptPath, "taking over a running cluster needs the verb %s on tenantclusters: ask the platform team to adopt it", v1.VerbManageMachines)
		return
	}
	switch {
	case !isPending:
	case c.Observed == nil || c.Observed.Cluster == nil:
		c.warn(adoptPath, "nothing is built: this waits for a Cluster %s to adopt", c.Tenant.Name)
	default:
		if adoption.HasClass(c.Observed) {
			c.warn(adoptPath, "%s", adoption.RunDetach(c.Observed.Cluster))
		}
		// A move or a restore may bring the MachineDeployments later, but never to a Cluster that is yet to be adopted.
		if asks || addsNames {
			c.errs = append(c.errs, adoption.CheckNames(c.Tenant, c.Observed)...)
		}
	}
}

// isAdopting reports whether the TenantCluster asks to adopt a cluster, and has not yet.
func (c *clusterValidator) isAdopting() bool {
	return c.Tenant.Spec.Adopt && (c.Groups.Adoption == nil || c.Groups.Adoption.Pending)
}
