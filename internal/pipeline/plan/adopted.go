package plan

import (
	"fmt"

	jsonpatch "gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// mayWrite reports whether the live object is Tenantry's, or is one that the adoption takes over.
func (p *planner) mayWrite(object render.Object, live *unstructured.Unstructured) bool {
	return snapshot.IsManaged(live, p.Blueprint.Tenant.Name) || p.isAdopted(object)
}

func (p *planner) isAdopted(object render.Object) bool {
	adoption := p.Step.Adoption
	if object.Role == render.RoleProviderPool {
		return adoption.HasProviderPool(object.GetName())
	}
	return adoption != nil && (object.IsRoot() || adoption.Group(object.Key()) != nil)
}

// takesOver reports whether the step is the first write to an adopted object.
func (p *planner) takesOver(object render.Object, live *unstructured.Unstructured) bool {
	return p.isAdopted(object) && !snapshot.IsManaged(live, p.Blueprint.Tenant.Name)
}

// takeOver completes the first step for an adopted object. Its earlier field managers keep only what Tenantry does not
// declare: a field that they shared would outlast its removal from the profile.
func takeOver(step *Step) error {
	step.Adopts = true
	step.Repair = nil
	if step.Role == render.RoleProviderPool || (step.Group != nil && step.Group.Spec == step.Group.Live.Spec) {
		step.Effect = impact.InPlace // The adoption has compared the rest, with the API server's defaults.
	}
	if _, orphaned := step.Live.GetAnnotations()[v1.OrphanedAnnotation]; orphaned {
		step.PatchAfter = []jsonpatch.Operation{jsonpatch.NewOperation("remove", pointerTo("metadata", "annotations", v1.OrphanedAnnotation), nil)}
	}
	for _, entry := range step.Live.GetManagedFields() {
		if entry.FieldsV1 == nil || entry.Subresource == "status" || entry.APIVersion != step.Object.GetAPIVersion() || entry.Manager == v1.HandOverFieldManager {
			continue
		}
		owned := &fieldpath.Set{}
		if err := owned.FromJSON(entry.FieldsV1.GetRawReader()); err != nil {
			return fmt.Errorf("%s: reading managedFields: %w", step.Key(), err)
		}
		if rest := undeclared(owned, step.Object); len(rest) > 0 {
			text, err := fieldpath.NewSet(rest...).ToJSON()
			if err != nil {
				return fmt.Errorf("%s: encoding managedFields: %w", step.Key(), err)
			}
			entry.FieldsV1 = metav1.NewFieldsV1(string(text))
			step.KeptManagers = append(step.KeptManagers, entry)
		}
	}
	return nil
}
