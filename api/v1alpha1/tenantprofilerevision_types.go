package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantProfileRevision is an immutable copy of a profile's spec, named by its hash. Only Tenantry writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=tpr,categories=cluster-api
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move="
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Profile",type=string,JSONPath=`.metadata.labels.tenancy\.cluster\.x-k8s\.io/profile`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TenantProfileRevision struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the profile's spec without namespaceSelector, clusterNames, limits, rollout, access and the versions' expires,
	// which always come from the live profile.
	// +required
	Spec TenantProfileSpec `json:"spec"`

	// sources has, under the scope AllChanges, the digest of each add-on source's content. It is empty for one that does not exist.
	// +optional
	// +kubebuilder:validation:MaxProperties=4096
	Sources map[string]string `json:"sources,omitempty"`
}

// TenantProfileRevisionList is a list of TenantProfileRevisions.
// +kubebuilder:object:root=true
type TenantProfileRevisionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TenantProfileRevision `json:"items"`
}
