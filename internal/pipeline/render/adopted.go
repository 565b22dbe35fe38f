package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// KeptTemplatePolicy is that of a template from before an adoption. Other clusters may use it, so it is created if it
// is missing, and never updated.
var KeptTemplatePolicy = Policy{Role: RoleKeptTemplate, Phase: PhaseTemplates, Owner: OwnedByCluster}

func (r *renderer) infrastructureName() string {
	if r.step.Adoption != nil {
		return r.step.Adoption.Infrastructure
	}
	return r.bp.Tenant.Name
}

func (r *renderer) selector(machineDeployment snapshot.Key) map[string]string {
	if adopted := r.step.Adoption.Group(machineDeployment); adopted != nil && adopted.Selector != nil {
		return adopted.Selector
	}
	return snapshot.Selector(r.bp.Tenant.Name, machineDeployment.Name)
}

func (r *renderer) recordAdoption(object Object) {
	if r.step.Adoption != nil && object.IsRoot() {
		object.SetAnnotations(merged(object.GetAnnotations(), map[string]string{v1.AdoptionAnnotation: r.step.Adoption.String()}))
	}
}

// addTemplate adds a kept template once, though several groups may share it.
func (r *renderer) addTemplate(template *unstructured.Unstructured) {
	switch key := snapshot.KeyOf(template); {
	case !r.step.Adoption.Keeps(key):
		r.add(Object{Unstructured: editable(template), Policy: TemplatePolicy})
	case !slices.ContainsFunc(r.desired.Objects, func(other Object) bool { return other.Key() == key }):
		r.add(Object{Unstructured: editable(template), Policy: KeptTemplatePolicy})
	}
}
