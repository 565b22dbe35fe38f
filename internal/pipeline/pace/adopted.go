package pace

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// keepAdopted gives the target of an adopted cluster the names of its live objects. A template keeps its live name for
// as long as the blueprint gives the content that was compared at adoption: a new name would replace the machines.
func (t *Target) keepAdopted(adoption *snapshot.Adoption) {
	if adoption == nil {
		return
	}
	for _, template := range []*unstructured.Unstructured{t.Templates.Machine, t.Templates.Bootstrap} {
		for _, kept := range adoption.Templates {
			if template != nil && kept.Kind == template.GetKind() && kept.For == template.GetName() {
				template.SetName(kept.Name)
				break
			}
		}
	}
	if !t.ID.IsControlPlane() {
		t.Spec = snapshot.SpecFrom(t.Spec.Version, t.Templates)
		return
	}
	t.Name = adoption.ControlPlane
	t.ControlPlane.SetName(t.Name)
	if t.Templates.Machine != nil {
		t.Spec.Machine.Name = t.Templates.Machine.GetName()
		controlplane.MachineTemplateRef(t.ControlPlane)["name"] = t.Spec.Machine.Name
	}
}
