package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantProfileStatus is how far a profile has reached its clusters.
type TenantProfileStatus struct {
	// observedGeneration is the most recent generation observed by the controller.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions has UpToDate, which counts the clusters that are rolling or were passed over, and Stalled.
	// Every user may read a profile, so neither names a cluster.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// revision is the TenantProfileRevision of the present spec.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Revision string `json:"revision,omitempty"`

	// clusters counts the profile's clusters by their place in the rollout.
	// +optional
	Clusters *ClusterCounts `json:"clusters,omitempty"`

	// stages are the rollout's stages in order, if it has any.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=17
	Stages []StageStatus `json:"stages,omitempty"`

	// turns are the clusters that may take a change now.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5000
	Turns []Turn `json:"turns,omitempty"`
}

// ClusterCounts counts a profile's clusters.
type ClusterCounts struct {
	// total is the number of TenantClusters that name the profile.
	// +required
	Total int32 `json:"total"`

	// upToDate is the number that are on the present revision and have no turn.
	// +required
	UpToDate int32 `json:"upToDate"`

	// rolling is the number that have a turn.
	// +required
	Rolling int32 `json:"rolling"`

	// waiting is the number that wait for a turn.
	// +required
	Waiting int32 `json:"waiting"`

	// passedOver is the number that need a turn and cannot take one now.
	// +required
	PassedOver int32 `json:"passedOver"`
}

// Turn lets one cluster take a change.
type Turn struct {
	// cluster is a hash of the TenantCluster's namespace, name and UID. Only those who may read it can tell which it is.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	Cluster string `json:"cluster,omitempty"`

	// namespace is the TenantCluster's namespace, in a status that v0.1 wrote.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`

	// name is the TenantCluster's name, in a status that v0.1 wrote.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// target names the revision and namespaced params that the turn was given for.
	// +required
	// +kubebuilder:validation:MaxLength=253
	Target string `json:"target"`
}
