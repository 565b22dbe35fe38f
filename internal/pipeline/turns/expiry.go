package turns

import (
	"cmp"
	"maps"
	"slices"
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// ExpiryWarning is how long before a version expires its clusters are warned.
const ExpiryWarning = 30 * 24 * time.Hour

// runningVersion is the newest that has joined the control plane.
func (in Inputs) runningVersion() string {
	switch g := in.Groups.ControlPlane; {
	case g == nil:
		return in.Tenant.Status.Version
	case len(g.Joined) > 0:
		return g.Joined[len(g.Joined)-1]
	}
	return ""
}

// recordedUpgrades are those that the cluster has been given, of the versions that it still names. Without the Cluster,
// as in a profile's admission, what the status says runs tells.
func (in Inputs) recordedUpgrades() map[string]string {
	upgrades := map[string]string{}
	named := blueprint.NamedVersions(in.Tenant)
	if in.Cluster != nil {
		maps.Copy(upgrades, in.record().Upgrades)
		maps.DeleteFunc(upgrades, func(from, _ string) bool { return !slices.Contains(named, from) })
		return upgrades
	}
	if in.Tenant.Status.ObservedGeneration < in.Tenant.Generation {
		return upgrades // The Cluster may have no record yet of a version that has just been named.
	}
	infer := func(named, running string) {
		// A managed service may run a newer patch by itself.
		if in.Profile != nil && blueprint.Offer(&in.Profile.Spec, running) != nil {
			addUpgrade(upgrades, named, running)
		}
	}
	infer(named[0], in.Tenant.Status.Version)
	for _, pool := range in.Tenant.Spec.Workers {
		if i := slices.IndexFunc(in.Tenant.Status.Workers, func(p v1.PoolStatus) bool { return p.Name == pool.Name }); i >= 0 && pool.Version != "" {
			infer(version.Normalize(pool.Version), in.Tenant.Status.Workers[i].Version)
		}
	}
	return upgrades
}

// addUpgrade leaves a cluster that follows a minor following the new one.
func addUpgrade(upgrades map[string]string, named, to string) {
	if version.IsMinor(named) {
		to = version.MinorName(to)
	}
	if version.Compare(to, named) > 0 && !version.Reached(to, named) {
		upgrades[named] = to
	}
}

// hasExpired goes by the live profile, which must exist.
func (in Inputs) hasExpired(normalized string) bool {
	return blueprint.HasExpired(blueprint.Offer(&in.Profile.Spec, normalized), in.Now)
}

// withDueUpgrades adds an upgrade for each version that has expired.
func (in Inputs) withDueUpgrades(from blueprint.Inputs) blueprint.Inputs {
	from = in.WithUnexpiredPatch(from)
	named := blueprint.NamedVersions(in.Tenant)
	resolved := version.Normalize(from.ResolvedTenant().Spec.Version)
	upgrades := map[string]string{}
	maps.Copy(upgrades, from.Upgrades)
	for i, name := range named {
		uses := name
		if i == 0 {
			uses = resolved
		} else if upgrades[name] != "" {
			continue // The pool follows the control plane.
		}
		if !in.hasExpired(uses) {
			continue
		}
		// A cluster whose successor is yet to be approved waits for that one, and takes no later version in its place.
		if successor := blueprint.Successor(&in.Profile.Spec, uses, in.Now); blueprint.Offer(from.Profile, successor) != nil {
			addUpgrade(upgrades, name, successor)
		}
	}
	from.Upgrades = upgrades
	return in.WithUnexpiredPatch(from)
}

// WithUnexpiredPatch keeps a cluster that follows a minor off a patch that expired before the cluster was given it. A
// revision has no expiries, so the other patch is recorded among the upgrades, and leaving it later takes a turn.
func (in Inputs) WithUnexpiredPatch(from blueprint.Inputs) blueprint.Inputs {
	named := version.Normalize(in.Tenant.Spec.Version)
	if !version.IsMinor(named) || in.Profile == nil {
		return from
	}

	// Forget the patch that was recorded, and keep the minor.
	followed := cmp.Or(from.Upgrades[named], named)
	upgrades := map[string]string{}
	maps.Copy(upgrades, from.Upgrades)
	delete(upgrades, named)
	addUpgrade(upgrades, named, followed)
	from.Upgrades = upgrades
	if !in.hasExpired(version.Normalize(from.ResolvedTenant().Spec.Version)) {
		return from
	}

	candidates := slices.DeleteFunc(slices.Clone(from.Profile.Versions), func(offer v1.ProfileVersion) bool {
		patch := version.Normalize(offer.Version)
		return in.hasExpired(patch) || version.Compare(patch, in.givenVersion()) < 0
	})
	if patch := blueprint.PreferredPatch(candidates, version.Minor(followed)); patch != "" {
		upgrades[named] = patch
	}
	return from
}

// isHeadedForExpiredPatch reports whether a cluster that follows a minor would be upgraded to a patch that has expired.
func (in Inputs) isHeadedForExpiredPatch(from blueprint.Inputs) bool {
	given := in.givenVersion()
	if given == "" || in.Profile == nil || !version.IsMinor(version.Normalize(in.Tenant.Spec.Version)) {
		return false
	}
	patch := version.Normalize(from.ResolvedTenant().Spec.Version)
	return version.Compare(patch, given) > 0 && in.hasExpired(patch)
}

// withoutUpgrade keeps a cluster on the versions that it is built with. The patch of one that follows a minor is
// recorded, so that the cluster stays behind, and takes the newer patch in a later turn.
func (in Inputs) withoutUpgrade(from blueprint.Inputs, current *blueprint.Blueprint) blueprint.Inputs {
	from.Upgrades = in.recordedUpgrades()
	named := version.Normalize(in.Tenant.Spec.Version)
	if version.IsMinor(named) {
		from.Upgrades[named] = current.Version
	}
	return from
}

// givenVersion is the newest that the control plane runs or has in its spec.
func (in Inputs) givenVersion() string {
	if g := in.Groups.ControlPlane; g != nil && version.Compare(g.Spec.Version, in.runningVersion()) > 0 {
		return g.Spec.Version
	}
	return in.runningVersion()
}

// reportsUpgrades is false while the status is from before an upgrade that the Cluster records, which makes no revision.
func (in Inputs) reportsUpgrades() bool {
	current := in.Current()
	if len(current.Upgrades) == 0 {
		return true
	}
	spec := &current.ResolvedTenant().Spec
	status := &in.Tenant.Status
	return version.Compare(status.Version, string(spec.Version)) >= 0 && !slices.ContainsFunc(status.Workers, func(reported v1.PoolStatus) bool {
		i := slices.IndexFunc(spec.Workers, func(pool v1.Pool) bool { return pool.Name == reported.Name })
		return i >= 0 && version.Compare(reported.Version, blueprint.PoolVersion(spec, &spec.Workers[i])) < 0
	})
}

// expirySuffix makes another target of each expiry, so that every cluster reports on it before turns are given, and
// the stages are gone through again.
func expirySuffix(profile *v1.TenantProfile, now time.Time) string {
	var expired []v1.Version
	for i, offer := range profile.Spec.Versions {
		if blueprint.HasExpired(&profile.Spec.Versions[i], now) {
			expired = append(expired, offer.Version)
		}
	}
	if len(expired) == 0 {
		return ""
	}
	return "+expired-" + revisions.Hash(expired)
}

// nextExpiry is the next moment that is this long before a version expires, or zero.
func nextExpiry(profile *v1.TenantProfile, now time.Time, before time.Duration) (next time.Time) {
	for _, offer := range profile.Spec.Versions {
		if at := offer.Expires.Add(-before); at.After(now) {
			next = Earliest(next, at)
		}
	}
	return next
}
