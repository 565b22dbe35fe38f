package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// Params are values by param name. Each is a string of at most 4096 bytes, an integer or a boolean.
// +kubebuilder:validation:MaxProperties=64
type Params map[string]apiextensionsv1.JSON

// ParamType is the type of a param's value.
// +kubebuilder:validation:Enum=string;integer;boolean
type ParamType string

// The param types.
const (
	ParamTypeString  ParamType = "string"
	ParamTypeInteger ParamType = "integer"
	ParamTypeBoolean ParamType = "boolean"
)

// ParamSetter says who gives a param its value.
// +kubebuilder:validation:Enum=Tenant;Platform
type ParamSetter string

// The param setters.
const (
	SetByTenant   ParamSetter = "Tenant"
	SetByPlatform ParamSetter = "Platform"
)

// Param declares a value that templates take as $(params.NAME).
//
// +kubebuilder:validation:XValidation:rule="!has(self.pattern) || self.type == 'string'",fieldPath=".pattern",message="only a string can have a pattern"
type Param struct {
	// name is the param's name.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z][A-Za-z0-9_-]*$`
	Name string `json:"name"`

	// type is the type of the value.
	// +required
	Type ParamType `json:"type"`

	// enum lists the values that are allowed.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Enum []apiextensionsv1.JSON `json:"enum,omitempty"`

	// pattern is an RE2 expression that the whole of a string must match.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Pattern string `json:"pattern,omitempty"`

	// default is the value where nobody gives one. A param with no default is required.
	// +optional
	Default *apiextensionsv1.JSON `json:"default,omitempty"`

	// immutable keeps the value that a cluster was built with.
	// +optional
	Immutable bool `json:"immutable,omitempty"`

	// setBy is Platform for a param that only a NamespacedTenantProfile, a version or the default may set.
	// Omitted, it is Tenant, and then a string needs enum or pattern.
	// +optional
	SetBy ParamSetter `json:"setBy,omitempty"`
}
