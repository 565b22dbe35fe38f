package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// NamespacedTenantProfile has the name of a TenantProfile, and applies to every cluster of that profile in its namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=ntp,categories=cluster-api
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move="
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Limit",type=integer,JSONPath=`.status.limits.maxNodesTotal`
// +kubebuilder:printcolumn:name="Exceeds-parent",type=boolean,JSONPath=`.spec.exceedParent`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type NamespacedTenantProfile struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is this team's limit, params and machine types.
	// +optional
	Spec NamespacedTenantProfileSpec `json:"spec,omitempty,omitzero"`

	// status holds the limit in force.
	// +optional
	Status NamespacedTenantProfileStatus `json:"status,omitempty,omitzero"`
}

// NamespacedTenantProfileList is a list of NamespacedTenantProfiles.
// +kubebuilder:object:root=true
type NamespacedTenantProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []NamespacedTenantProfile `json:"items"`
}

// NamespacedTenantProfileSpec is one team's limit, params and machine types.
type NamespacedTenantProfileSpec struct {
	// limits bound each cluster in the namespace. The smaller of this and the parent's is in force.
	// +optional
	Limits NodeLimits `json:"limits,omitempty,omitzero"`

	// exceedParent lets the limit stand above the parent's. It needs the verb raise-limits.
	// +optional
	ExceedParent bool `json:"exceedParent,omitempty"`

	// params are this team's values. Its clusters cannot override them.
	// +optional
	Params Params `json:"params,omitempty"`

	// machineTypes are those of the parent's that this team may choose. Omitted, all.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=63
	MachineTypes []string `json:"machineTypes,omitempty"`
}

// NodeLimits bound a cluster's nodes.
type NodeLimits struct {
	// maxNodesTotal is the most nodes that one cluster may ask for.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxNodesTotal *int32 `json:"maxNodesTotal,omitempty"`
}

// NamespacedTenantProfileStatus holds the limit in force.
type NamespacedTenantProfileStatus struct {
	// observedGeneration is the most recent generation observed by the controller.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// limits are the limits in force in the namespace.
	// +optional
	Limits NodeLimits `json:"limits,omitempty,omitzero"`
}
