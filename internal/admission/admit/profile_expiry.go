package admit

import (
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// SetsExpiry reports whether an update gives a version an expiry, or moves one. That makes no revision.
func (req ProfileRequest) SetsExpiry() bool {
	return req.Old != nil && !req.lastNewExpiry().IsZero()
}

func (req ProfileRequest) lastNewExpiry() (last time.Time) {
	for _, offer := range req.Profile.Spec.Versions {
		was := blueprint.Offer(&req.Old.Spec, version.Normalize(offer.Version))
		if (was == nil || !was.Expires.Equal(&offer.Expires)) && offer.Expires.After(last) {
			last = offer.Expires.Time
		}
	}
	return last
}

// warnOfExpiry counts the upgrades that are due once the new expiries have come, and would not have been by then.
func (req ProfileRequest) warnOfExpiry(v *verdict) {
	cost := newFleetImpact(req.Groups, req.Revisions)
	cost.comesLater = true
	then := req.lastNewExpiry()
	for _, tenant := range req.Tenants {
		in := turns.Inputs{Tenant: tenant, Profile: req.Profile, Namespaced: req.Namespaced[tenant.Namespace], Now: then}
		after := in.Latest()
		after.Asleep = false // A cluster that sleeps at that time is upgraded when it wakes.
		before := after
		in.Profile = req.Old
		before.Upgrades = in.Latest().Upgrades
		// The expiry of a patch that a cluster has yet to take only keeps it where it is.
		stays := version.Compare(string(after.ResolvedTenant().Spec.Version), string(before.ResolvedTenant().Spec.Version)) < 0
		if !maps.Equal(before.Upgrades, after.Upgrades) && !stays && !req.cannotUpgrade(req.Profile, tenant, then) {
			cost.add(before, after)
		}
	}
	cost.report(v, specPath.Child("versions"), "the expiry")
}

// warnOfMissingMinor names the clusters that the edit leaves with no way off a version that expires.
func (req ProfileRequest) warnOfMissingMinor(v *verdict) {
	var then time.Time
	for _, offer := range req.Profile.Spec.Versions {
		if offer.Expires.After(then) {
			then = offer.Expires.Time
		}
	}
	if then.IsZero() {
		return
	}
	var names []string
	for _, tenant := range req.Tenants {
		if req.cannotUpgrade(req.Profile, tenant, then) && !req.cannotUpgrade(req.Old, tenant, then) {
			names = append(names, nameOf(tenant))
		}
	}
	if len(names) > 0 {
		v.warn(specPath.Child("versions"), "some clusters cannot be upgraded when their version expires, and are passed over (%s): offer each minor on the way", firstFew(names))
	}
}

// cannotUpgrade reports whether an upgrade is due by then that the cluster could not start.
func (req ProfileRequest) cannotUpgrade(profile *v1.TenantProfile, tenant *v1.TenantCluster, then time.Time) bool {
	groups, isRead := req.Groups[types.NamespacedName{Namespace: tenant.Namespace, Name: tenant.Name}]
	latest := turns.Inputs{Tenant: tenant, Profile: profile, Namespaced: req.Namespaced[tenant.Namespace], Now: then}.Latest()
	if !isRead || len(latest.Upgrades) == 0 {
		return false
	}
	bp, errs := blueprint.Resolve(latest)
	return len(errs) == 0 && pace.CheckReachable(bp, groups) != nil
}
