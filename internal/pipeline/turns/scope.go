package turns

import (
	"reflect"
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
)

// PinsSources reports whether a profile's revisions include the content of its add-ons' sources.
func PinsSources(profile *v1.TenantProfile) bool {
	return profile.Spec.Rollout.Scope == v1.RolloutScopeAllChanges && len(profile.Spec.Addons) > 0
}

// PinnedRevision is Revision for a profile that PinsSources, given those of its sources that exist.
func PinnedRevision(profile *v1.TenantProfile, sources map[addons.SourceKey]*addons.Source) *v1.TenantProfileRevision {
	revision := Revision(profile)
	revision.Sources = map[string]string{}
	for _, addon := range profile.Spec.Addons {
		for _, manifest := range addon.Manifests {
			key := addons.KeyOf(manifest)
			if revision.Sources[key.String()] = ""; sources[key] != nil {
				revision.Sources[key.String()] = sources[key].Digest
			}
		}
	}
	revision.Name = NameOf(profile.Name, revision)
	return revision
}

// NameOf is the name that a revision with this spec and these sources must have.
func NameOf(profile string, revision *v1.TenantProfileRevision) string {
	if len(revision.Sources) == 0 {
		return RevisionName(profile, &revision.Spec)
	}
	return profile + "-" + hashJSON([]any{revision.Spec, revision.Sources})
}

// compare says what going from one revision to another does, within the profile's scope.
func (in Inputs) compare(current, latest *blueprint.Blueprint) revisionChange {
	current, latest = awake(current), awake(latest)
	change := compareRevisions(current, latest, in.Groups)
	if change.needsTurn {
		return change
	}
	// No machine is replaced, so it does not matter whether one could be.
	change.needsTurn = changesNetwork(current, latest) ||
		(in.Profile.Spec.Rollout.Scope == v1.RolloutScopeAllChanges && (changesAddons(current, latest) || !reflect.DeepEqual(in.built(current), in.built(latest))))
	change.obstacle = ""
	return change
}

func changesNetwork(current, latest *blueprint.Blueprint) bool {
	before, errBefore := current.Cluster()
	after, errAfter := latest.Cluster()
	return errBefore != nil || errAfter != nil || !reflect.DeepEqual(before.Spec.ClusterNetwork, after.Spec.ClusterNetwork)
}

// changesAddons goes by what add-ons are built from. A revision from before the scope was set follows its sources already.
func changesAddons(current, latest *blueprint.Blueprint) bool {
	return !reflect.DeepEqual(current.Addons, latest.Addons) || slices.ContainsFunc(latest.Addons, func(addon v1.Addon) bool {
		changesValues := addon.Substitute && !reflect.DeepEqual(current.AddonInput().Values, latest.AddonInput().Values)
		return changesValues || slices.ContainsFunc(addon.Manifests, func(manifest v1.ManifestSource) bool {
			key := addons.KeyOf(manifest).String()
			was, isPinned := current.SourceDigests[key]
			return isPinned && was != latest.SourceDigests[key]
		})
	})
}

// built is all that a blueprint builds but its add-ons, without the annotations that say which revision it is of.
func (in Inputs) built(bp *blueprint.Blueprint) []any {
	var desired *render.Desired
	end, err := pace.End(bp, in.Groups)
	if err == nil {
		desired, err = render.Objects(bp, end)
	}
	if err != nil {
		return []any{err.Error()}
	}
	resources, _ := bp.Resources() // Rendering has built them. They also say which Secrets are copied.
	built := []any{resources}
	if bp.DeploysAutoscaler() {
		built = append(built, bp.Profile.Autoscaler.Deploy) // Its objects are not in the end state, which reads no kubeconfig.
	}
	for _, object := range desired.Objects {
		annotations := object.GetAnnotations()
		for _, key := range []string{v1.RevisionAnnotation, v1.NamespaceParamsAnnotation, v1.AppliedHashAnnotation} {
			delete(annotations, key)
		}
		object.SetAnnotations(annotations)
		built = append(built, object.Object)
	}
	return built
}
