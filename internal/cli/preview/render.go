package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/schema"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Render returns the objects of each TenantCluster of the files, as they are first sent. The Preview must be offline.
func (p *Preview) Render(ctx context.Context, showSecrets bool) ([]map[string]any, error) {
	if !slices.ContainsFunc(p.files, func(d declared) bool { return schema.Kinds()[d.from.Kind] != nil }) {
		return nil, errNothingOfOurs
	}
	type outcome struct {
		rendered
		err error
	}
	outcomes, failed := InParallel(ctx, p.files, func(d declared) (o outcome) {
		if tenant, ok := d.object.(*v1.TenantCluster); ok {
			o.rendered, o.err = p.renderCluster(ctx, d, tenant, showSecrets)
		}
		return o
	})
	var objects []map[string]any
	for i, o := range outcomes {
		objects = append(objects, o.objects...)
		p.warn(p.files[i].from, o.warnings...)
		failed = errors.Join(failed, o.err)
	}
	return objects, failed
}

// rendered is one cluster.
type rendered struct {
	objects  []map[string]any
	warnings []string
}

func (p *Preview) renderCluster(ctx context.Context, d declared, tenant *v1.TenantCluster, showSecrets bool) (rendered, error) {
	var out rendered
	read, err := observe.ReadInputs(ctx, p.world, tenant, nil)
	if err != nil {
		return out, err
	}
	in := turns.Inputs(read)
	if in.Profile == nil {
		return out, fmt.Errorf("%s: spec.profile: TenantProfile %s is not in the input: add it with -f", d.from, tenant.Spec.Profile)
	}
	if !showSecrets && len(in.SourceDigests) > 0 && slices.ContainsFunc(in.Profile.Spec.Addons, comesFromSecret) {
		// The digests, which are in the names of the revision and of the copies, would let a reader test guesses at a Secret.
		in.Revision = revisions.Of(in.Profile).Name
		in.SourceDigests = nil
		out.warnings = append(out.warnings, "an add-on comes from a Secret, so the sources are printed as if they were not pinned: pass --show-secrets for the true revision and their copies")
	}
	bp, errs := blueprint.Resolve(in.Latest())
	if len(errs) > 0 {
		return out, d.refuse(errs)
	}
	dependencies, err := pipeline.ReadDependencies(ctx, p.world, bp)
	if err != nil {
		return out, err
	}
	desired, err := render.NewCluster(bp, dependencies)
	if err != nil {
		return out, fmt.Errorf("%s: %w", d.from, err)
	}
	out.warnings = append(out.warnings, leftOut(desired)...)

	hidden := map[string]bool{}
	for _, addon := range bp.Addons {
		hidden[addon.Name] = !showSecrets && comesFromSecret(addon)
	}
	for _, object := range desired.Objects {
		isCopy := object.Role == render.RoleResource && object.GetKind() == "Secret"
		if (isCopy && !showSecrets) || (object.Role == render.RoleAddonSecret && hidden[object.GetLabels()[v1.AddonLabel]]) {
			// The hash would let a reader test guesses at the data.
			unstructured.RemoveNestedField(object.Object, "metadata", "annotations")
			unstructured.RemoveNestedField(object.Object, "data")
			out.warnings = append(out.warnings, fmt.Sprintf("Secret %s is printed without its data, which came from a Secret: pass --show-secrets for it", object.GetName()))
		}
		out.objects = append(out.objects, object.Object)
	}
	return out, nil
}

func comesFromSecret(addon v1.Addon) bool {
	return slices.ContainsFunc(addon.Manifests, func(source v1.ManifestSource) bool { return source.Secret != nil })
}

// leftOut says which add-ons have no objects, and why.
func leftOut(desired *render.Desired) []string {
	var out []string
	for _, addon := range desired.Addons {
		if why := addon.Blocked + addon.Waiting; why != "" {
			out = append(out, fmt.Sprintf("add-on %s is left out: %s", addon.Name, why))
		}
	}
	return out
}
