package observe

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// PresentRevision works out the revision of a profile's present spec, and of its sources' content if it pins that.
func PresentRevision(ctx context.Context, sources func(context.Context, []v1.Addon) (Manifests, error), profile *v1.TenantProfile) (revisions.Present, error) {
	if !revisions.PinsSources(profile) {
		return revisions.PresentRevision(profile, nil), nil
	}
	manifests, err := sources(ctx, profile.Spec.Addons)
	if err != nil {
		return revisions.Present{}, fmt.Errorf("reading the add-ons' sources: %w", err)
	}
	return revisions.PresentRevision(profile, manifests), nil
}

// storedRevision reads the revision of a profile's present spec, or gives nil if that is yet to be stored.
// known, which may be nil, is one that has been read already.
func storedRevision(ctx context.Context, reader client.Reader, profile *v1.TenantProfile, known *v1.TenantProfileRevision) (stored *v1.TenantProfileRevision, err error) {
	name := profile.Status.Revision
	pins := revisions.PinsSources(profile)
	isStale := name == "" || profile.Status.ObservedGeneration != profile.Generation
	if isStale && !pins {
		name = revisions.Of(profile).Name
	}
	stored = known
	if name != "" && (stored == nil || stored.Name != name) {
		stored, err = Get[v1.TenantProfileRevision](ctx, reader, "", name)
	}
	if name == "" || stored == nil {
		return nil, err
	}
	// Only the profile's controller names a pinned revision. Its last one stands if the edit made no other.
	if isStale && pins {
		startsPinning := len(stored.Sources) == 0 && !revisions.DefersPinning(profile)
		if startsPinning || !revisions.SameSpec(&stored.Spec, &revisions.Of(profile).Spec) {
			return nil, nil
		}
	}
	return stored, nil
}

// stageRevisions leaves out a revision that is missing, or that is another profile's.
func stageRevisions(ctx context.Context, reader client.Reader, in snapshot.Inputs) (map[string]*v1.TenantProfileRevision, error) {
	names := sets.New[string]()
	for _, stage := range in.Profile.Spec.Rollout.Stages {
		names.Insert(stage.ApprovedRevision)
	}
	if in.Cluster == nil {
		for _, stage := range in.Profile.Status.Stages {
			names.Insert(stage.Revision)
		}
	}
	found := map[string]*v1.TenantProfileRevision{}
	for name := range names.Delete("") {
		revision := in.Recorded
		if revision == nil || revision.Name != name {
			var err error
			if revision, err = Get[v1.TenantProfileRevision](ctx, reader, "", name); err != nil {
				return nil, err
			}
		}
		if revision != nil && revision.Labels[v1.ProfileLabel] == in.Profile.Name {
			found[name] = revision
		}
	}
	return found, nil
}
