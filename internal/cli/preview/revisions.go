package preview

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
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
	if revision.Name != profile.Status.Revision {
		w.revised.Insert(profile.Name)
	}
	profile.Status.Revision = revision.Name
	profile.Status.ObservedGeneration = profile.Generation
	w.applied.put(profile)
	w.applied.put(revision)
	return nil
}

// newRevisions are those that storeRevision has made.
func (w *world) newRevisions() (made []Revision) {
	for _, name := range sets.List(w.revised) {
		profile := w.applied.get(keyOf(&v1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: name}})).(*v1.TenantProfile)
		revision := Revision{Profile: name, Name: profile.Status.Revision}
		for _, stage := range profile.Spec.Rollout.Stages {
			if turns.AwaitsApproval(profile, stage.Name, revision.Name) {
				revision.Unapproved = append(revision.Unapproved, stage.Name)
			}
		}
		made = append(made, revision)
	}
	return made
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
