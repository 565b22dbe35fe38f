package preview

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// storeRevision does for a profile what its controller would.
func (w *world) storeRevision(ctx context.Context, profile *v1.TenantProfile) error {
	revision, err := observe.PresentRevision(ctx, w.For, profile)
	if err != nil {
		return err
	}
	profile.Status.Revision, profile.Status.ObservedGeneration = revision.Name, profile.Generation
	w.applied[keyOf(profile)], w.applied[keyOf(revision)] = profile, revision
	return nil
}

// sourceChanged gives a profile that pins its sources the revision that their new content makes.
func (w *world) sourceChanged(ctx context.Context, name string) error {
	profile, err := observe.Get[v1.TenantProfile](ctx, w, "", name)
	if profile == nil || !turns.PinsSources(profile) {
		return err
	}
	return w.storeRevision(ctx, profile)
}

// Copy implements pipeline.Sources.
func (w *world) Copy(ctx context.Context, of addons.SourceKey, digest string, at client.ObjectKey) (*addons.Source, error) {
	secret, err := observe.Get[corev1.Secret](ctx, w, at.Namespace, at.Name)
	return observe.ParseCopy(of, digest, secret), err
}
