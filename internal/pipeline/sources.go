package pipeline

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// Sources reads the ConfigMaps and Secrets that a profile names: the manager's watches, or the command line's reader.
type Sources interface {
	// For returns the manifests of some add-ons.
	For(context.Context, []v1.Addon) (observe.Manifests, error)
	// Secret returns a Secret's type and data, or nil if it does not exist.
	Secret(context.Context, addons.SourceKey) (*corev1.Secret, error)
}

// ReadSources gives a blueprint its add-ons' manifests, and the Secrets that its resources copy.
func ReadSources(ctx context.Context, sources Sources, bp *blueprint.Blueprint) (err error) {
	if bp.Sources, err = sources.For(ctx, bp.Addons); err != nil {
		return fmt.Errorf("reading the add-ons' sources: %w", err)
	}
	resources, _ := bp.Resources() // Rendering reports the error.
	bp.Secrets = map[addons.SourceKey]*corev1.Secret{}
	for _, resource := range resources {
		if resource.CopyOf == nil {
			continue
		}
		if bp.Secrets[*resource.CopyOf], err = sources.Secret(ctx, *resource.CopyOf); err != nil {
			return fmt.Errorf("reading %s: %w", resource.CopyOf, err)
		}
	}
	return nil
}
