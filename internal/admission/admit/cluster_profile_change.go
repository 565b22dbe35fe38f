package admit

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// ChangesProfile reports whether the request is an update that names another profile.
func (req ClusterRequest) ChangesProfile() bool {
	return req.Old != nil && req.Old.Spec.Profile != req.Tenant.Spec.Profile
}

// profileChange checks a cluster against all of its new profile's rules. What the old one tolerated does not carry over.
func (c *clusterValidator) profileChange() {
	if c.Profile == nil || c.Profile.DeletionTimestamp != nil {
		c.refuse(ReasonInvalid, profilePath, "there is no TenantProfile %s, or it is being deleted: create it first", c.Tenant.Spec.Profile)
		return
	}
	if c.Cluster != nil && c.Recorded == nil {
		c.refuse(ReasonInvalid, profilePath, "the revision that the cluster is built from is missing, so the two profiles cannot be compared: restore it first")
		return
	}
	if err := c.CheckApproved(); err != nil {
		c.refuse(ReasonInvalid, profilePath, "%s", err)
		return
	}
	defer c.explainApproval()
	fresh := &clusterValidator{ClusterRequest: c.ClusterRequest}
	fresh.Old = nil
	if fresh.Placement != nil {
		fresh.placement()
	}
	fresh.report(c.Latest(), c.validationErrors(c.Latest()))
	fresh.errs = append(fresh.errs, blueprint.ValidateChange(c.Latest(), nil)...)
	fresh.params()
	fresh.nodeLimit()
	fresh.surgeLimit()
	fresh.hostedLimits(v1.ControlPlane{})
	fresh.Cluster = nil
	fresh.withdrawn()
	fresh.uniqueParams()
	c.errs = append(c.errs, fresh.errs...)
	c.warnings = append(c.warnings, fresh.warnings...)
	c.versionsOnOffer()
	after, _ := blueprint.Resolve(c.Latest())
	if len(c.errs) > 0 || after == nil {
		return
	}
	c.newValues(nil, after)
	if c.Cluster != nil {
		c.leaveProfile(after)
	}
}

// leaveProfile checks what a running cluster could not take along.
func (c *clusterValidator) leaveProfile(after *blueprint.Blueprint) {
	from := withTenant(c.Current(), c.Old)
	if err := turns.CheckCompatible(from, c.Latest()); err != nil {
		c.refuse(ReasonInvalid, profilePath, "%s", err)
	}
	limit := limits.InForce(c.Profile, c.Namespaced)
	if has := limits.Desired(c.Groups.Scalables); !limit.Allows(has) {
		c.refuse(ReasonLimit, profilePath, "the cluster has %d nodes, but %s: scale it down first", has, limit)
	}
	before, _ := blueprint.Resolve(from)
	if before != nil && asksForOtherNetwork(before, after) {
		c.refuse(ReasonInvalid, profilePath, "this profile gives another clusterNetwork, which a running cluster cannot take: use one with the same")
	}
	if stale := impact.FindStaleFlags(before, after); stale != nil {
		c.errs = append(c.errs, stale.FieldError())
	}
	// An upgrade that the new profile cannot take further would stall the cluster, which could then not be scaled.
	isUpgrading := c.Groups.ControlPlane != nil && c.Groups.ControlPlane.Spec.Version != after.Version
	if err := pace.CheckReachable(after, c.Groups); err != nil && isUpgrading && len(c.errs) == 0 {
		c.refuse(ReasonUpgrade, profilePath, "%s: finish the upgrade first, or use a profile that offers each minor on the way", err)
	}
	if len(c.errs) == 0 {
		c.removals(before, after)
		c.machines(before, after)
	}
}

// DeleteLeftProfile validates a delete of a TenantProfile from whose revisions the named clusters are still built.
func DeleteLeftProfile(clusters []string) field.ErrorList {
	var v verdict
	if len(clusters) > 0 {
		v.refuse(ReasonInUse, namePath, "some clusters have changed to another profile, and are still built from this one (%s): wait until they have left it", firstFew(clusters))
	}
	return v.errs
}
