package blueprint

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// version is the one that the control plane is to end up on. It is a minor alone if no patch of that is known.
func (in Inputs) version() string {
	named := version.Normalize(in.Tenant.Spec.Version)
	named = cmp.Or(in.Upgrades[named], named)
	if !version.IsMinor(named) {
		return named
	}
	patch := PreferredPatch(in.Profile.Versions, version.Minor(named))
	runsNewer := version.Compare(in.Running, patch) > 0 && !version.Reached(in.Running, patch)
	// A deprecated patch is no reason to leave one that is still offered.
	hasNoBetter := patch != "" && Offer(in.Profile, patch).Deprecated && Offer(in.Profile, in.Running) != nil
	if version.Minor(in.Running) == version.Minor(named) && (runsNewer || hasNoBetter) {
		return in.Running
	}
	return cmp.Or(patch, named)
}

// ResolvedTenant is the TenantCluster with the versions that it is to end up on, in place of a minor or an expired version.
// A pool that was pinned to an expired version follows the control plane.
func (in Inputs) ResolvedTenant() *v1.TenantCluster {
	if len(in.Upgrades) == 0 && !version.IsMinor(string(in.Tenant.Spec.Version)) {
		return in.Tenant
	}
	return withVersion(in.Tenant, in.version(), func(pinned string) bool { return in.Upgrades[pinned] != "" })
}

// AtVersion returns the TenantCluster on its way to a later version: no pool is ahead of the control plane.
func AtVersion(tenant *v1.TenantCluster, to string) *v1.TenantCluster {
	return withVersion(tenant, to, func(pinned string) bool { return version.Compare(pinned, to) > 0 })
}

func withVersion(tenant *v1.TenantCluster, to string, unpins func(pinned string) bool) *v1.TenantCluster {
	out := *tenant
	out.Spec.Version = v1.Version(to)
	out.Spec.Workers = slices.Clone(out.Spec.Workers)
	for i, pool := range out.Spec.Workers {
		if pool.Version != "" && unpins(version.Normalize(pool.Version)) {
			out.Spec.Workers[i].Version = ""
		}
	}
	return &out
}

// NamedVersions are the versions that a TenantCluster names: its own, then those of its pinned pools.
func NamedVersions(tenant *v1.TenantCluster) []string {
	versions := []string{version.Normalize(tenant.Spec.Version)}
	for _, pool := range tenant.Spec.Workers {
		if pool.Version != "" {
			versions = append(versions, version.Normalize(pool.Version))
		}
	}
	return versions
}

// NewestPatch is the newest version of a minor among the offers, or empty.
func NewestPatch(offers []v1.ProfileVersion, minor int) (newest string) {
	for _, offer := range offers {
		if v := version.Normalize(offer.Version); version.Minor(v) == minor && version.Compare(v, newest) > 0 {
			newest = v
		}
	}
	return newest
}

// PreferredPatch is NewestPatch, but a deprecated one only if the minor has no other.
func PreferredPatch(offers []v1.ProfileVersion, minor int) string {
	current := slices.DeleteFunc(slices.Clone(offers), func(offer v1.ProfileVersion) bool { return offer.Deprecated })
	return cmp.Or(NewestPatch(current, minor), NewestPatch(offers, minor))
}

// HasExpired reports whether an offer, which may be nil, has expired.
func HasExpired(offer *v1.ProfileVersion, now time.Time) bool {
	return offer != nil && !offer.Expires.IsZero() && !now.Before(offer.Expires.Time)
}

// Unexpired are the offers that have not expired.
func Unexpired(offers []v1.ProfileVersion, now time.Time) []v1.ProfileVersion {
	return slices.DeleteFunc(slices.Clone(offers), func(offer v1.ProfileVersion) bool { return HasExpired(&offer, now) })
}

// Successor is the version that a cluster leaves an expired one for: the preferred patch of the nearest minor that has
// a later version which has not expired. It is empty if there is none.
func Successor(profile *v1.TenantProfileSpec, expired string, now time.Time) string {
	later := slices.DeleteFunc(Unexpired(profile.Versions, now), func(offer v1.ProfileVersion) bool {
		return version.Compare(version.Normalize(offer.Version), expired) <= 0
	})
	if len(later) == 0 {
		return ""
	}
	nearest := slices.MinFunc(later, func(a, b v1.ProfileVersion) int { return version.Compare(string(a.Version), string(b.Version)) })
	return PreferredPatch(later, version.Minor(string(nearest.Version)))
}

// Offer returns the profile's entry for a version, or nil.
func Offer(profile *v1.TenantProfileSpec, normalized string) *v1.ProfileVersion {
	for i := range profile.Versions {
		if version.Normalize(profile.Versions[i].Version) == normalized {
			return &profile.Versions[i]
		}
	}
	return nil
}

func offered(path *field.Path, profile *v1.TenantProfileSpec, normalized string) field.ErrorList {
	if len(profile.Versions) == 0 && version.IsMinor(normalized) {
		return field.ErrorList{field.Invalid(path, normalized, "the profile lists no versions, so there is no patch to follow: name one, such as "+normalized+".0")}
	}
	if len(profile.Versions) == 0 {
		return validateVersion(path, normalized)
	}
	if Offer(profile, normalized) != nil {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, normalized, CurrentVersions(profile))}
}

// CurrentVersions are the versions that the profile offers for new use.
func CurrentVersions(profile *v1.TenantProfileSpec) []string {
	var out []string
	for _, offer := range profile.Versions {
		if !offer.Deprecated {
			out = append(out, version.Normalize(offer.Version))
		}
	}
	return out
}

func validateVersion(path *field.Path, normalized string) field.ErrorList {
	if err := version.Validate(normalized); err != nil {
		return field.ErrorList{field.Invalid(path, normalized, "must be a semantic version such as v1.35.0: "+err.Error())}
	}
	return nil
}
