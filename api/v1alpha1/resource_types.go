package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// ProfileResource is an object that is built for each cluster, in the cluster's namespace.
// +kubebuilder:validation:XValidation:rule="has(self.object) != has(self.copyOf)",message="set object or copyOf, but not both"
type ProfileResource struct {
	// name is what the profile and the status call the resource.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// enabledIf is a Go template over the params and builtin.cluster. Unless it gives true, the resource is not built.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	EnabledIf string `json:"enabledIf,omitempty"`

	// objectName is the built object's name, with placeholders. Omitted, it is $(cluster.name)-NAME.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ObjectName string `json:"objectName,omitempty"`

	// object is a namespaced object of any kind but Secret, with placeholders and without a name or a namespace.
	// It is at most 256 KiB.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Object *runtime.RawExtension `json:"object,omitempty"`

	// copyOf names an object to copy. The copy follows its source at once.
	// +optional
	CopyOf *CopySource `json:"copyOf,omitempty"`

	// waitForReady keeps the cluster from being Ready until the object is, by kstatus and its Ready condition.
	// +optional
	WaitForReady bool `json:"waitForReady,omitempty"`
}

// CopySource is what a resource is a copy of.
type CopySource struct {
	// secret names a Secret. Its type and data are copied into each tenant's namespace.
	// +required
	Secret ObjectRef `json:"secret"`
}
