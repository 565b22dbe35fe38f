package admit

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// ClusterRequest is a create or an update of a TenantCluster. Only Tenant is required.
type ClusterRequest struct {
	// Inputs are the TenantCluster as requested, what it is built from, and its live groups of machines.
	turns.Inputs
	// Old is nil for a create.
	Old *v1.TenantCluster
	// Sources are the manifests of the add-ons, of both the live profile and the recorded revision.
	Sources map[addons.SourceKey]*addons.Source
	User    User
	// Siblings are needed only if the profile HasUniqueParams.
	Siblings Siblings
	// Observed is needed only for an adoption.
	Observed *snapshot.Observed
	// Placement is needed only for a create, and for a change of the profile.
	Placement *snapshot.Placement
	// Team is needed only under a quota.
	Team Team
}

type clusterValidator struct {
	ClusterRequest
	verdict
}

var (
	namePath    = field.NewPath("metadata", "name")
	profilePath = specPath.Child("profile")
	versionPath = specPath.Child("version")
	paramsPath  = specPath.Child("params")
	workersPath = specPath.Child("workers")
)

// Cluster validates a create or an update of a TenantCluster.
func Cluster(req ClusterRequest) (field.ErrorList, []string) {
	c := &clusterValidator{ClusterRequest: req}
	c.orphaning()
	if c.Tenant.DeletionTimestamp != nil {
		// Nothing more is built from the spec. But a tenant can hold the deletion, and the profile still says who may log in.
		if c.ChangesProfile() {
			c.refuse(ReasonInvalid, profilePath, "a cluster that is being deleted cannot change its profile: keep %s", c.Old.Spec.Profile)
		}
		return c.errs, c.warnings
	}
	c.adoption()
	if c.isAdopting() {
		c.Cluster = nil
		c.Recorded = nil // It takes the revision that a new cluster would.
	}
	if c.Cluster != nil && !snapshot.IsManaged(c.Cluster, c.Tenant.Name) {
		c.warn(namePath, "Cluster %s exists and is not Tenantry's, so nothing is built: use another name, or set spec.adopt", c.Cluster.Name)
		c.Cluster = nil
		c.Recorded = nil
		c.Groups = snapshot.Groups{}
		c.Machines = nil
	}

	if c.Old == nil && c.Placement != nil {
		c.placement()
	}
	c.nameWithinBounds()
	c.rollout()
	c.hibernationWindows()
	c.machineToReplace()
	c.versions()
	if c.Profile != nil {
		c.quota()
	}
	switch {
	case c.ChangesProfile():
		c.profileChange()
	case c.Profile == nil:
		c.withoutProfile()
	default:
		c.withinProfile()
	}
	if len(c.errs) == 0 {
		c.roomToWake()
	}

	// A move or a restore brings a cluster that already runs: refusing it would not make it go away.
	if len(c.errs) > 0 && c.Old == nil && snapshot.WasInitialized(c.Tenant) && c.User.isAuthorized(v1.VerbManageMachines) {
		c.tolerate(c.errs...)
		c.errs = nil
	}
	return c.errs, c.warnings
}

func (c *clusterValidator) withoutProfile() {
	c.warn(profilePath, "there is no TenantProfile %s: nothing is built until it arrives", c.Tenant.Spec.Profile)
	if c.Old == nil {
		c.errs = append(c.errs, blueprint.ValidateName(c.Tenant.Name)...)
	}
}

// withinProfile validates a create, or an edit that keeps the profile.
func (c *clusterValidator) withinProfile() {
	c.fit()
	if len(c.errs) == 0 {
		c.withdrawn()
	}
	c.versionsOnOffer()
	c.params()
	c.uniqueParams()
	c.nodeLimit()
	c.surgeLimit()
	c.hostedLimits(c.withLiveReplicas(c.oldSpec().ControlPlane))
	if len(c.errs) > 0 {
		return
	}

	before := c.chosen(c.Old)
	after := c.chosen(c.Tenant)
	if after == nil {
		return
	}
	if !c.isRestored() {
		c.errs = append(c.errs, blueprint.ValidateChange(after.Inputs, c.Old)...)
	}
	if c.needsNewerRevision(c.Tenant) && !c.needsNewerRevision(c.Old) {
		c.newValues(nil, after) // The controller will have no blueprint of the present revision to tell stored values by.
	} else {
		c.newValues(before, after)
	}
	c.network(before, after)
	c.removals(before, after)
	if c.isAdopting() {
		c.adoptedBehind(after)
	} else {
		c.machines(before, after)
	}
}

// needsNewerRevision reports whether a TenantCluster, which may be nil, does not fit the revision that is built.
func (c *clusterValidator) needsNewerRevision(tenant *v1.TenantCluster) bool {
	if tenant == nil || !c.Behind() {
		return false
	}
	_, errs := blueprint.Resolve(withTenant(c.Current(), tenant))
	return len(errs) > 0
}

// chosen is the blueprint that the controller would build a TenantCluster from. It is nil if there is none.
func (c *clusterValidator) chosen(tenant *v1.TenantCluster) *blueprint.Blueprint {
	if tenant == nil {
		return nil
	}
	in := c.Inputs
	in.Tenant = tenant
	if choice, err := turns.Choose(in); err == nil {
		return choice.Blueprint
	}
	bp, _ := blueprint.Resolve(in.Latest()) // Its revision may be yet to be stored.
	return bp
}

// oldPool returns the pool of that name before the edit, or nil.
func (req ClusterRequest) oldPool(name string) *v1.Pool { return blueprint.PoolNamed(req.Old, name) }

func poolIndex(tenant *v1.TenantCluster, name string) int {
	return slices.IndexFunc(tenant.Spec.Workers, func(p v1.Pool) bool { return p.Name == name })
}
