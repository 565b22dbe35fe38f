package admit

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/adoption"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

var adoptPath = specPath.Child("adopt")

// adoption validates spec.adopt and the groups that the pools name. The controller compares the content.
func (c *clusterValidator) adoption() {
	asks := c.Tenant.Spec.Adopt && (c.Old == nil || !c.Old.Spec.Adopt)
	isPending := c.isAdopting()
	addsNames := false
	for i, pool := range c.Tenant.Spec.Workers {
		var stored []namedGroup
		if old := c.oldPool(pool.Name); old != nil {
			stored = namedGroups(workersPath.Index(i), old)
		}
		for _, named := range namedGroups(workersPath.Index(i), &pool) {
			if slices.ContainsFunc(stored, func(old namedGroup) bool { return old.key == named.key }) {
				continue
			}
			switch recorded := c.Groups.Adoption.Group(named.key); {
			case isPending:
				addsNames = true
			case recorded != nil && recorded.Pool == pool.Name:
			case c.Tenant.Spec.Adopt || c.Groups.Adoption != nil:
				c.refuse(ReasonInvalid, named.path, "the cluster has been adopted, and this pool did not take over %s then: remove it", named.key.Name)
			default:
				c.refuse(ReasonInvalid, named.path, "only an adoption takes over a %s: set spec.adopt, or remove it", named.key.Kind)
			}
		}
	}
	if (asks || addsNames) && c.User.isForbidden(v1.VerbManageMachines) {
		c.refuse(ReasonVerb, adoptPath, "taking over a running cluster needs the verb %s on tenantclusters: ask the platform team to adopt it", v1.VerbManageMachines)
		return
	}
	switch {
	case !isPending:
	case !c.hasClusterToAdopt():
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

func (c *clusterValidator) hasClusterToAdopt() bool {
	return c.Observed != nil && c.Observed.Cluster != nil
}

// adoptedBehind warns of a rollout that has yet to reach the cluster's stage. The adoption itself replaces nothing, but the
// profile's edit could not count these machines.
func (c *clusterValidator) adoptedBehind(chosen *blueprint.Blueprint) {
	if c.hasClusterToAdopt() && c.Revision != "" && chosen.Revision != c.Revision {
		c.warn(adoptPath, "the cluster is adopted on revision %s of its stage, and takes %s in a later turn, which may replace machines", chosen.Revision, c.Revision)
	}
}

// namedGroup is one that a pool asks to take over.
type namedGroup struct {
	path *field.Path
	key  snapshot.Key
}

func namedGroups(path *field.Path, pool *v1.Pool) []namedGroup {
	var all []namedGroup
	for i, name := range pool.MachineDeployments {
		all = append(all, namedGroup{path.Child("machineDeployments").Index(i), snapshot.GroupID{}.Key(name)})
	}
	if pool.MachinePool != "" {
		all = append(all, namedGroup{path.Child("machinePool"), snapshot.GroupID{IsMachinePool: true}.Key(pool.MachinePool)})
	}
	return all
}

// isAdopting reports whether the TenantCluster asks to adopt a cluster, and has not yet.
func (c *clusterValidator) isAdopting() bool {
	return c.Tenant.Spec.Adopt && (c.Groups.Adoption == nil || c.Groups.Adoption.Pending)
}
