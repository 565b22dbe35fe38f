package preview

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
)

// storeRevision does for a profile what its controller would.
func (w *world) storeRevision(ctx context.Context, profile *v1.TenantProfile) error {
	present, err := observe.PresentRevision(ctx, w.For, profile)
	if err != nil {
		return err
	}
	revision, err := w.withHiddenSources(ctx, profile, present.Revision)
	if err != nil {
		return err
	}
	profile.Status.Revision = revision.Name
	profile.Status.ObservedGeneration = profile.Generation
	w.applied[keyOf(profile)] = profile
	w.applied[keyOf(revision)] = revision
	return nil
}

// withHiddenSources takes each source that the user may not read to be unchanged, and not to be missing.
func (w *world) withHiddenSources(ctx context.Context, profile *v1.TenantProfile, revision *v1.TenantProfileRevision) (*v1.TenantProfileRevision, error) {
	if len(revision.Sources) == 0 || profile.Status.Revision == "" || !w.hidden.HasAny("ConfigMap", "Secret") {
		return revision, nil
	}
	stored, err := observe.Get[v1.TenantProfileRevision](ctx, w, "", profile.Status.Revision)
	if stored == nil {
		return revision, err
	}
	if revisions.DefersPinning(profile) && revisions.SameSpec(&stored.Spec, &revision.Spec) {
		return stored, nil
	}
	for source, digest := range revision.Sources {
		revision.Sources[source] = cmp.Or(digest, stored.Sources[source])
	}
	revision.Name = revisions.NameOf(profile.Name, revision)
	return revision, nil
}

// sourceChanged gives a profile that pins its sources the revision that their new content makes.
func (w *world) sourceChanged(ctx context.Context, name string) error {
	profile, err := observe.Get[v1.TenantProfile](ctx, w, "", name)
	if profile == nil || !revisions.PinsSources(profile) {
		return err
	}
	return w.storeRevision(ctx, profile)
}

// Copy implements pipeline.Sources.
func (w *world) Copy(ctx context.Context, of addons.SourceKey, digest string, at client.ObjectKey) (*addons.Source, error) {
	secret, err := observe.Get[corev1.Secret](ctx, w, at.Namespace, at.Name)
	return observe.ParseCopy(of, digest, secret), err
}
