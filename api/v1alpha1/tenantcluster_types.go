package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantCluster is a tenant's cluster, built from a TenantProfile.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=tc,categories=cluster-api
// +kubebuilder:selectablefield:JSONPath=`.spec.profile`
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move="
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Profile",type=string,JSONPath=`.spec.profile`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Nodes",type=integer,JSONPath=`.status.nodes.ready`
// +kubebuilder:printcolumn:name="Limit",type=integer,JSONPath=`.status.nodes.limit`
// +kubebuilder:printcolumn:name="Reason",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Running",type=string,priority=1,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Revision",type=string,priority=1,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TenantCluster struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the cluster that the tenant wants.
	// +required
	Spec TenantClusterSpec `json:"spec"`

	// status is how the cluster stands. Until it is first written, observedGeneration is -1,
	// because kstatus takes an object with no status for one that is ready.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status TenantClusterStatus `json:"status,omitempty,omitzero"`
}

// TenantClusterList is a list of TenantClusters.
// +kubebuilder:object:root=true
type TenantClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TenantCluster `json:"items"`
}

// TenantClusterSpec is the cluster that a tenant wants.
type TenantClusterSpec struct {
	// profile names the TenantProfile to build from. It can be changed to one with the same provider kinds.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Profile string `json:"profile"`

	// version is the Kubernetes version of the control plane, and of every pool that names none.
	// A minor alone, such as v1.35, follows the profile's newest patch of it.
	// +required
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^v?[0-9]+\.[0-9]+(\.[0-9]+([-+][0-9A-Za-z.+-]+)?)?$`
	Version Version `json:"version"`

	// params are values for the params that the profile leaves to the tenant.
	// +optional
	Params Params `json:"params,omitempty"`

	// clusterMetadata goes on the Cluster, as literal text. The profile's allowedClusterMetadata must list each key.
	// +optional
	ClusterMetadata Metadata `json:"clusterMetadata,omitempty,omitzero"`

	// controlPlane sizes and tunes the control plane.
	// +optional
	ControlPlane ControlPlane `json:"controlPlane,omitempty,omitzero"`

	// workers are the pools of worker machines.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=50
	Workers []Pool `json:"workers,omitempty"`

	// addons override components of the profile's add-ons.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Addons []AddonOverrides `json:"addons,omitempty"`

	// maintenanceWindows are when the platform's changes may start, in place of the profile's windows.
	// The tenant's own edits do not wait for them.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	MaintenanceWindows []Window `json:"maintenanceWindows,omitempty"`

	// hibernation takes the workers to zero, now or in recurring windows, and brings them back afterwards.
	// +optional
	Hibernation Hibernation `json:"hibernation,omitempty,omitzero"`

	// bootstrapMode says when add-ons marked beforePodNetwork run on the host network.
	// Omitted, it is Auto: until the first Node is Ready.
	// +optional
	BootstrapMode BootstrapMode `json:"bootstrapMode,omitempty"`

	// adopt takes over the running Cluster of this name, if that replaces and removes no machine, and builds none.
	// Setting it needs the verb manage-machines.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// deletionPolicy says what deleting this object does. Omitted, it is Delete.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Version is a Kubernetes version such as v1.35.0, with a provider's suffix if it has one. The v is optional.
// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:Pattern=`^v?[0-9]+\.[0-9]+\.[0-9]+([-+][0-9A-Za-z.+-]+)?$`
type Version string

// BootstrapMode says when add-ons run in bootstrap mode.
// +kubebuilder:validation:Enum=Auto;Always;Never
type BootstrapMode string

// The bootstrap modes.
const (
	BootstrapModeAuto   BootstrapMode = "Auto"
	BootstrapModeAlways BootstrapMode = "Always"
	BootstrapModeNever  BootstrapMode = "Never"
)

// DeletionPolicy says what deleting a TenantCluster does: delete the cluster, leave it running, or be refused.
// +kubebuilder:validation:Enum=Delete;Orphan;Protect
type DeletionPolicy string

// The deletion policies.
const (
	DeletionPolicyDelete  DeletionPolicy = "Delete"
	DeletionPolicyOrphan  DeletionPolicy = "Orphan"
	DeletionPolicyProtect DeletionPolicy = "Protect"
)

// ControlPlane sizes and tunes a control plane, within the profile's allowedOverrides.
type ControlPlane struct {
	// replicas is the count. Omitted, it starts at the profile's initialReplicas or the provider's default,
	// and others may scale it.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Replicas *int32 `json:"replicas,omitempty"`

	// machineType names one of the profile's machine types, in place of the profile's choice. Changing it replaces machines.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	MachineType string `json:"machineType,omitempty"`

	// params override the cluster's values of params that are marked perPool.
	// +optional
	Params Params `json:"params,omitempty"`

	// rollout replaces the machines of a KubeadmControlPlane on request.
	// +optional
	Rollout ControlPlaneRollout `json:"rollout,omitempty,omitzero"`

	// deletion tunes how the control plane's machines are removed.
	// +optional
	Deletion ControlPlaneDeletion `json:"deletion,omitempty,omitzero"`

	// scheduling places the pods of a hosted control plane.
	// +optional
	Scheduling Scheduling `json:"scheduling,omitempty,omitzero"`

	// labels go on the control plane's pods, or on its Machines.
	// +optional
	Labels Labels `json:"labels,omitempty"`

	// apiServer tunes kube-apiserver.
	// +optional
	APIServer ContainerOverrides `json:"apiServer,omitempty,omitzero"`

	// controllerManager tunes kube-controller-manager.
	// +optional
	ControllerManager ContainerOverrides `json:"controllerManager,omitempty,omitzero"`

	// scheduler tunes kube-scheduler.
	// +optional
	Scheduler ContainerOverrides `json:"scheduler,omitempty,omitzero"`
}

// ControlPlaneDeletion tunes how a control plane's machines are removed. An omitted field is as the profile's template has it.
type ControlPlaneDeletion struct {
	// nodeDrainTimeoutSeconds is how long a Node may take to drain. 0 has no end.
	// +optional
	// +kubebuilder:validation:Minimum=0
	NodeDrainTimeoutSeconds *int32 `json:"nodeDrainTimeoutSeconds,omitempty"`

	// nodeVolumeDetachTimeoutSeconds is how long volumes may take to detach. 0 has no end.
	// +optional
	// +kubebuilder:validation:Minimum=0
	NodeVolumeDetachTimeoutSeconds *int32 `json:"nodeVolumeDetachTimeoutSeconds,omitempty"`

	// nodeDeletionTimeoutSeconds is how long Cluster API tries to delete the Node. 0 has no end.
	// +optional
	// +kubebuilder:validation:Minimum=0
	NodeDeletionTimeoutSeconds *int32 `json:"nodeDeletionTimeoutSeconds,omitempty"`
}
