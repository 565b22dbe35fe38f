package admit

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
)

// ProfileRequest is a create or an update of a TenantProfile. Only Profile is required.
type ProfileRequest struct {
	Profile *v1.TenantProfile
	// Old is nil for a create.
	Old *v1.TenantProfile
	// Existing is the stored profile that has the name of one which IsRestored, if any.
	Existing *v1.TenantProfile
	// Tenants are the clusters that name the profile.
	Tenants []*v1.TenantCluster
	// Namespaced are the NamespacedTenantProfiles of that name, by namespace.
	Namespaced map[string]*v1.NamespacedTenantProfile
	// Sources are the add-ons' manifests. They are read only if the request MakesRevision.
	Sources map[addons.SourceKey]*addons.Source
	// SameNameRevision is the stored revision that has the name of the new one, if any. It is read only then too.
	SameNameRevision *v1.TenantProfileRevision
	// Groups and Revisions are read only if the request MakesRevision or SetsExpiry.
	Groups    FleetGroups
	Revisions Revisions
	// Teams are the clusters' namespaces that have a quota. They are read only if the request ChangesCapacity.
	Teams []Team
	Now   time.Time
}

// MakesRevision reports whether the request changes what clusters are built from, and not only their limits or pace.
func (req ProfileRequest) MakesRevision() bool {
	return req.Old == nil || !buildTheSame(req.Old, req.Profile)
}

func buildTheSame(a, b *v1.TenantProfile) bool {
	return revisions.SameSpec(&revisions.Of(a).Spec, &revisions.Of(b).Spec)
}

// IsRestored reports whether a move or a restore creates the profile, which then has the finalizer that its manager gave it.
func (req ProfileRequest) IsRestored() bool {
	return req.Old == nil && slices.Contains(req.Profile.Finalizers, v1.Finalizer)
}

// Profile validates a create or an update of a TenantProfile.
func Profile(req ProfileRequest) (field.ErrorList, []string) {
	v := verdict{errs: append(blueprint.ValidateProfile(req.Profile), validateRollout(req.Profile)...)}
	v.errs = append(v.errs, validateNamePattern(req.Profile)...)
	makesRevision := req.MakesRevision()
	if makesRevision {
		errs, warnings := addons.ValidateProfile(specPath.Child("addons"), req.Profile.Spec.Addons, req.Sources)
		v.errs = append(v.errs, errs...)
		v.warnings = append(warnings, blueprint.ProfileWarnings(req.Profile)...)
		req.halfOIDCSet(&v)
	}
	req.windows(&v)
	req.minReadySeconds(&v)
	v.errs = append(v.errs, validateHostedLimits(req.Profile)...)
	if req.SameNameRevision != nil && !revisions.SameSpec(&req.SameNameRevision.Spec, &revisions.Of(req.Profile).Spec) {
		v.refuse(ReasonInvalid, specPath, "its hash is that of another spec, in TenantProfileRevision %s: change anything in it, such as an annotation in clusterMetadata", req.SameNameRevision.Name)
	}
	// clusterctl takes AlreadyExists for success, and would bring the clusters to a profile that replaces their machines.
	if req.Existing != nil && !buildTheSame(req.Existing, req.Profile) {
		v.refuse(ReasonInvalid, specPath, "TenantProfile %s exists here with another spec, to which the moved clusters would roll: "+
			"give the profile the same spec on both management clusters, unpause the source's Clusters, and move again", req.Profile.Name)
	}
	if len(v.errs) > 0 {
		return v.errs, v.warnings
	}

	req.Tenants = Living(req.Tenants)
	req.lowerLimits(&v)
	if req.Old == nil {
		// Git and a move bring objects in any order, and those that came first must not keep their profile out.
		v.tolerate(v.errs...)
		return nil, v.warnings
	}
	if makesRevision {
		req.protectClusters(&v)
	}
	if req.SetsExpiry() && len(v.errs) == 0 {
		req.warnOfExpiry(&v)
	}
	if len(v.errs) == 0 {
		req.warnOfMissingMinor(&v)
		req.warnOfSleepers(&v)
		req.warnOfWindowsInSleep(&v)
	}
	return v.errs, v.warnings
}

func (req ProfileRequest) lowerLimits(v *verdict) {
	nodes := lowering{now: req.Now, profile: &req.Profile.Spec}
	var surging []string
	for _, tenant := range req.Tenants {
		namespaced := req.Namespaced[tenant.Namespace]
		before := limits.InForce(req.Old, namespaced)
		after := limits.InForce(req.Profile, namespaced)
		nodes.add(tenant, before, after)
		for i := 0; after.Surge != nil && i < len(tenant.Spec.Workers); i++ {
			pool := &tenant.Spec.Workers[i]
			surge := poolSurge(req.Profile, pool, after)
			wasAbove := before.Surge != nil && *after.Surge >= *before.Surge && surge <= poolSurge(req.Old, pool, after)
			if surge > int64(*after.Surge) && !wasAbove {
				surging = append(surging, fmt.Sprintf("%s asks for %d in pool %s", nameOf(tenant), surge, pool.Name))
			}
		}
	}
	nodes.report(v)
	if len(surging) > 0 {
		v.refuse(ReasonLimit, specPath.Child("limits", "maxSurge"),
			"some pools ask for more surge than this allows (%s): lower their rollout.maxSurge first, or choose a higher limit", firstFew(surging))
	}
}

// DeleteProfile validates a delete of a TenantProfile. Its finalizer keeps it for the clusters that are being deleted.
func DeleteProfile(tenants []*v1.TenantCluster) field.ErrorList {
	var v verdict
	if living := Living(tenants); len(living) > 0 {
		v.refuse(ReasonInUse, namePath, "the profile is in use (%s): delete those clusters first, then the profile", namesOf(living))
	}
	return v.errs
}

// minReadySeconds refuses a default that is too long, unless it is stored, moved or restored.
func (req ProfileRequest) minReadySeconds(v *verdict) {
	check := func(profile *v1.TenantProfile) field.ErrorList {
		errs := impact.CheckMinReadySeconds(specPath.Child("poolDefaults"), profile.Spec.PoolDefaults.MinReadySeconds)
		for _, machineType := range profile.Spec.MachineTypes {
			errs = append(errs, impact.CheckMinReadySeconds(machineTypesPath.Key(machineType.Name).Child("poolDefaults"), machineType.PoolDefaults.MinReadySeconds)...)
		}
		return errs
	}
	for _, err := range check(req.Profile) {
		isStored := req.Old != nil && slices.ContainsFunc(check(req.Old), func(old *field.Error) bool { return old.Error() == err.Error() })
		if isStored || req.IsRestored() {
			v.tolerate(err)
		} else {
			v.errs = append(v.errs, err)
		}
	}
}

// ChangesCapacity reports whether an update changes what a machine type counts toward a quota.
func (req ProfileRequest) ChangesCapacity() bool {
	return req.Old != nil && !slices.EqualFunc(req.Old.Spec.MachineTypes, req.Profile.Spec.MachineTypes, func(a, b v1.MachineType) bool {
		return equality.Semantic.DeepEqual(a.Capacity, b.Capacity)
	})
}
