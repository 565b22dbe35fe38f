package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Params are values by param name. Each is at most 64 KiB of JSON.
// A string is at most 4096 bytes, unless its schema sets maxLength.
// +kubebuilder:validation:MaxProperties=256
type Params map[string]apiextensionsv1.JSON

// ParamType is the type of a param's value.
// +kubebuilder:validation:Enum=string;integer;boolean;number;array;object
type ParamType string

// The param types.
const (
	ParamTypeString  ParamType = "string"
	ParamTypeInteger ParamType = "integer"
	ParamTypeBoolean ParamType = "boolean"
	ParamTypeNumber  ParamType = "number"
	ParamTypeArray   ParamType = "array"
	ParamTypeObject  ParamType = "object"
)

// ParamSetter says who gives a param its value.
// +kubebuilder:validation:Enum=Tenant;Platform
type ParamSetter string

// The param setters.
const (
	SetByTenant   ParamSetter = "Tenant"
	SetByPlatform ParamSetter = "Platform"
)

// Param declares a value that templates take as $(params.NAME), and patches as .NAME.
//
// +kubebuilder:validation:XValidation:rule="!has(self.pattern) || (has(self.type) && self.type == 'string')",fieldPath=".pattern",message="only a string can have a pattern"
// +kubebuilder:validation:XValidation:rule="has(self.type) || has(self.schema)",fieldPath=".type",reason=FieldValueRequired,message="give the value's type"
type Param struct {
	// name is the param's name.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z][A-Za-z0-9_-]*$`
	Name string `json:"name"`

	// type is the type of the value. It is required, unless the schema sets x-kubernetes-int-or-string
	// or x-kubernetes-preserve-unknown-fields.
	// +optional
	Type ParamType `json:"type,omitempty"`

	// description tells a tenant what the param is for.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Description string `json:"description,omitempty"`

	// schema holds OpenAPI keywords, defaults and CEL rules for the value, as the openAPIV3Schema of a ClusterClass's
	// variable does. It is at most 64 KiB. An array or an object needs one.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Schema *runtime.RawExtension `json:"schema,omitempty"`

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

	// default is the value where nobody gives one. A param with no default is required, unless it is optional.
	// +optional
	Default *apiextensionsv1.JSON `json:"default,omitempty"`

	// optional lets the param stay unset. A placeholder that is a whole value then removes its key or list item.
	// +optional
	Optional bool `json:"optional,omitempty"`

	// perPool lets a pool and the control plane override the cluster's value.
	// +optional
	PerPool bool `json:"perPool,omitempty"`

	// unique refuses a value that another cluster of the profile has.
	// +optional
	Unique bool `json:"unique,omitempty"`

	// immutable keeps the value that a cluster was built with.
	// +optional
	Immutable bool `json:"immutable,omitempty"`

	// setBy is Platform for a param that only a NamespacedTenantProfile, a version or the default may set.
	// Omitted, it is Tenant, and then every string in the value needs enum, pattern or format.
	// +optional
	SetBy ParamSetter `json:"setBy,omitempty"`
}
