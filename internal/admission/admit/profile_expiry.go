package admit

import (
	"maps"
	"time"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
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
	cost, then := fleetCost{groups: req.Groups}, req.lastNewExpiry()
	for _, tenant := range req.Tenants {
		in := turns.Inputs{Tenant: tenant, Profile: req.Profile, Namespaced: req.Namespaced[tenant.Namespace], Now: then}
		after := in.Latest()
		after.Asleep = false // A cluster that sleeps at that time is upgraded when it wakes.
		before := after
		in.Profile = req.Old
		if before.Upgrades = in.Latest().Upgrades; !maps.Equal(before.Upgrades, after.Upgrades) {
			cost.add(before, after)
		}
	}
	cost.report(v, specPath.Child("versions"), "the expiry")
}
