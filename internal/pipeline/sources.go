package pipeline

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
)

// Sources reads the ConfigMaps and Secrets that a profile names: the manager's watches, or the command line's reader.
type Sources interface {
	// For returns the manifests of some add-ons.
	For(context.Context, []v1.Addon) (observe.Manifests, error)
	// Secret returns a Secret's type and data, or nil if it does not exist.
	Secret(context.Context, addons.SourceKey) (*corev1.Secret, error)
	// Copy returns the version of a source that has a digest, from the Secret that copies it, or nil.
	Copy(ctx context.Context, of addons.SourceKey, digest string, at client.ObjectKey) (*addons.Source, error)
}

// ReadDependencies reads a blueprint's add-on manifests, and the Secrets that its resources copy.
func ReadDependencies(ctx context.Context, sources Sources, bp *blueprint.Blueprint) (render.Dependencies, error) {
	live, err := sources.For(ctx, bp.Addons)
	if err != nil {
		return render.Dependencies{}, fmt.Errorf("reading the add-ons' sources: %w", err)
	}
	dependencies := render.Dependencies{Secrets: map[addons.SourceKey]*corev1.Secret{}}
	if dependencies.Sources, err = withPinned(ctx, sources, bp, live); err != nil {
		return render.Dependencies{}, err
	}
	resources, _ := bp.Resources() // Rendering reports the error.
	for _, resource := range resources {
		if resource.CopyOf == nil {
			continue
		}
		if dependencies.Secrets[*resource.CopyOf], err = sources.Secret(ctx, *resource.CopyOf); err != nil {
			return render.Dependencies{}, fmt.Errorf("reading %s: %w", resource.CopyOf, err)
		}
	}
	return dependencies, nil
}

// withPinned puts the cluster's copy in the place of each source whose content is no longer what the revision pins.
func withPinned(ctx context.Context, sources Sources, bp *blueprint.Blueprint, live observe.Manifests) (observe.Manifests, error) {
	if len(bp.SourceDigests) == 0 {
		return live, nil
	}
	pinned := maps.Clone(live)
	for _, addon := range bp.Addons {
		for _, manifest := range addon.Manifests {
			key := addons.KeyOf(manifest)
			digest, isPinned := bp.SourceDigests[key.String()]
			if source := pinned[key]; !isPinned || (source != nil && source.Digest == digest) {
				continue
			}
			delete(pinned, key)
			if digest == "" {
				continue
			}
			at := client.ObjectKey{Namespace: bp.Tenant.Namespace, Name: render.SourceCopyName(bp.Tenant.Name, addon.Name, digest)}
			source, err := sources.Copy(ctx, key, digest, at)
			if err != nil {
				return nil, fmt.Errorf("reading the copy of %s: %w", key, err)
			}
			if source != nil {
				pinned[key] = source
			}
		}
	}
	return pinned, nil
}
