package v1alpha1

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Template is an object of a provider's kind, with placeholders and without a name.
type Template struct {
	// apiVersion is the provider's group and version.
	// +required
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*\.)+[-a-z0-9]+/[a-z][a-z0-9]*$`
	APIVersion string `json:"apiVersion"`

	// kind is the provider's kind.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Z][A-Za-z0-9]*$`
	Kind string `json:"kind"`

	// metadata goes on the built object.
	// +optional
	Metadata Metadata `json:"metadata,omitempty,omitzero"`

	// spec is the built object's spec, of at most 256 KiB.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec runtime.RawExtension `json:"spec,omitempty,omitzero"`
}

// GroupVersionKind is the kind that the template builds.
func (t Template) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)
}

// TemplateHolder is a part of a profile that is only a template.
type TemplateHolder struct {
	// template is the object to build.
	// +required
	Template Template `json:"template"`
}

// Metadata are labels and annotations. They change in place.
type Metadata struct {
	// labels go on the built object.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]MetadataValue `json:"labels,omitempty"`

	// annotations go on the built object.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]MetadataValue `json:"annotations,omitempty"`
}

// MetadataValue is the value of a label or an annotation. In a profile it may hold placeholders.
// +kubebuilder:validation:MaxLength=16384
type MetadataValue string
