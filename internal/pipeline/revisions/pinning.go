package revisions

import (
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// Present is what a profile's spec and sources come to now.
type Present struct {
	Revision *v1.TenantProfileRevision
	// DeferredRevision is the value of the profile's DeferredRevisionAnnotation, or empty if it is to have none.
	DeferredRevision string
}

// PresentRevision gives the revision of a profile's spec, and of those of its sources that exist.
//
// Earlier releases pinned no source where the scope was omitted. Such a profile keeps its revision until its spec or a
// source changes, so that an upgrade makes none. The name of the revision that it would have had tells when that is.
func PresentRevision(profile *v1.TenantProfile, sources map[addons.SourceKey]*addons.Source) Present {
	unpinned := Of(profile)
	if !PinsSources(profile) {
		return Present{Revision: unpinned}
	}
	pinned := Of(profile)
	pinned.Sources = map[string]string{}
	for _, key := range pinnableSources(profile) {
		pinned.Sources[key.String()] = ""
		if source := sources[key]; source != nil {
			pinned.Sources[key.String()] = source.Digest
		}
	}
	pinned.Name = NameOf(profile.Name, pinned)

	deferred, isRecorded := profile.Annotations[v1.DeferredRevisionAnnotation]
	leftUnpinned := profile.Status.Revision == unpinned.Name && profile.Status.ObservedGeneration == profile.Generation
	isUnchanged := deferred == pinned.Name || (!isRecorded && leftUnpinned)
	if profile.Spec.Rollout.Scope == "" && isUnchanged {
		return Present{Revision: unpinned, DeferredRevision: pinned.Name}
	}
	return Present{Revision: pinned}
}

// PinsSources reports whether a profile's revisions include the content of its add-ons' sources.
func PinsSources(profile *v1.TenantProfile) bool {
	return profile.Spec.Rollout.GetScope() == v1.RolloutScopeAllChanges && len(pinnableSources(profile)) > 0
}

// DefersPinning reports whether a profile that PinsSources is still on a revision of an earlier release, which pins none.
func DefersPinning(profile *v1.TenantProfile) bool {
	return profile.Spec.Rollout.Scope == "" && profile.Annotations[v1.DeferredRevisionAnnotation] != ""
}

// pinnableSources leaves out each source with a placeholder, which is another object for each cluster.
func pinnableSources(profile *v1.TenantProfile) []addons.SourceKey {
	var keys []addons.SourceKey
	for _, addon := range profile.Spec.Addons {
		for _, manifest := range addon.Manifests {
			keys = append(keys, addons.KeyOf(manifest))
		}
	}
	return slices.DeleteFunc(keys, blueprint.HasPlaceholders)
}
