package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ResourceNodes is the name under which a TenantQuota bounds the number of machines.
const ResourceNodes corev1.ResourceName = "nodes"

// TenantQuota bounds the machines of all TenantClusters in its namespace together, whatever their profiles.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=tenantquotas,shortName=tq,categories=cluster-api
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move="
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Used",type=string,JSONPath=`.status.summary`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TenantQuota struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec holds the bounds.
	// +required
	Spec TenantQuotaSpec `json:"spec"`

	// status holds the use.
	// +optional
	Status TenantQuotaStatus `json:"status,omitempty,omitzero"`
}

// TenantQuotaList is a list of TenantQuotas.
// +kubebuilder:object:root=true
type TenantQuotaList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TenantQuota `json:"items"`
}

// TenantQuotaSpec holds a team's bounds.
type TenantQuotaSpec struct {
	// hard is the most that the clusters may ask for together: nodes, and any resource of a machine type's capacity.
	// +required
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=16
	Hard corev1.ResourceList `json:"hard"`
}

// TenantQuotaStatus holds a team's use.
type TenantQuotaStatus struct {
	// observedGeneration is the most recent generation observed by the controller.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions are Ready, which is true once the quota cannot be passed, and WithinLimits.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// hard repeats the bounds of observedGeneration.
	// +optional
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:MaxProperties=16
	Hard corev1.ResourceList `json:"hard,omitempty"`

	// used is what the clusters ask for, of each resource in hard.
	// +optional
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:MaxProperties=16
	Used corev1.ResourceList `json:"used,omitempty"`

	// summary is used and hard on one line.
	// +optional
	// +kubebuilder:validation:MaxLength=8192
	Summary string `json:"summary,omitempty"`

	// nodesWithoutCapacity are the nodes that count toward no other resource, since their capacity is not known.
	// +optional
	NodesWithoutCapacity int64 `json:"nodesWithoutCapacity,omitempty"`

	// waiting names the first clusters that a quota keeps from growing as they are declared.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	Waiting []string `json:"waiting,omitempty"`
}
