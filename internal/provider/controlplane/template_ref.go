package controlplane

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// MachineTemplateRef returns a control plane's reference to its machine template, in either contract, or nil.
// It shares the object's memory.
func MachineTemplateRef(object *unstructured.Unstructured) map[string]any {
	for _, at := range infrastructureRefs {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, slices.Concat([]string{"spec"}, at)...)
		if ref, isSet := value.(map[string]any); isSet {
			return ref
		}
	}
	return nil
}
