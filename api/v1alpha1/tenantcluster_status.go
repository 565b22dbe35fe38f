package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// TenantClusterStatus is the observed state of a cluster.
type TenantClusterStatus struct {
	// observedGeneration is the most recent generation observed by the controller.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions are Ready, Reconciling, Stalled, Paused, InSync, WithinLimits, PoolsBalanceable, AddonsApplied,
	// ProfileUpToDate and VersionSupported, AutoscalerReady where Tenantry runs one, and Drainable unless the cluster is at rest.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// provisioning is true for a new cluster until it is first Ready.
	// +optional
	Provisioning bool `json:"provisioning,omitempty"`

	// revision is the TenantProfileRevision that the cluster is built from.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Revision string `json:"revision,omitempty"`

	// version is the oldest version that the control plane runs.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Version string `json:"version,omitempty"`

	// namespaceParams are the NamespacedTenantProfile's params that the cluster is built from.
	// +optional
	NamespaceParams Params `json:"namespaceParams,omitempty"`

	// rollout is the cluster's place in its profile's rollout.
	// +optional
	Rollout ClusterRolloutStatus `json:"rollout,omitempty,omitzero"`

	// nextChange is set while the cluster waits for a change of its profile.
	// +optional
	NextChange NextChange `json:"nextChange,omitempty,omitzero"`

	// controlPlaneEndpoint is where the cluster's API server listens.
	// +optional
	ControlPlaneEndpoint clusterv1.APIEndpoint `json:"controlPlaneEndpoint,omitempty,omitzero"`

	// kubeconfigSecretRef names the Secret, in this namespace, that holds the cluster's kubeconfig.
	// +optional
	KubeconfigSecretRef SecretKeyRef `json:"kubeconfigSecretRef,omitempty,omitzero"`

	// nodes are the cluster's counts against its limit.
	// +optional
	Nodes *NodesStatus `json:"nodes,omitempty"`

	// workers are the pools' counts.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=50
	Workers []PoolStatus `json:"workers,omitempty"`

	// hibernation is set if the spec has any.
	// +optional
	Hibernation *HibernationStatus `json:"hibernation,omitempty"`

	// findings are the first few of what the condition Drainable names. They stand until a check shows that they have ended.
	// +optional
	Findings Findings `json:"findings,omitempty,omitzero"`

	// autoscaler says how to run cluster-autoscaler for this cluster.
	// +optional
	Autoscaler AutoscalerStatus `json:"autoscaler,omitempty,omitzero"`
}

// Findings are what a check inside the workload cluster has found, each as a sentence.
type Findings struct {
	// budgets are the PodDisruptionBudgets under which a pod can never be evicted.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:items:MaxLength=1024
	Budgets []string `json:"budgets,omitempty"`

	// webhooks are those that would keep the cluster from waking.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:items:MaxLength=1024
	Webhooks []string `json:"webhooks,omitempty"`
}

// RolloutState is a cluster's place in its profile's rollout.
// +kubebuilder:validation:Enum=UpToDate;Waiting;Rolling;PassedOver
type RolloutState string

// The rollout states.
const (
	RolloutUpToDate   RolloutState = "UpToDate"
	RolloutWaiting    RolloutState = "Waiting"
	RolloutRolling    RolloutState = "Rolling"
	RolloutPassedOver RolloutState = "PassedOver"
)

// ClusterRolloutStatus is what a cluster reports to its profile, which hands out the turns.
type ClusterRolloutStatus struct {
	// target names the newest revision that the cluster has seen and may have, and the namespaced params.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Target string `json:"target,omitempty"`

	// state is where the cluster stands toward the target.
	// +optional
	State RolloutState `json:"state,omitempty"`

	// stage is the stage that the cluster is in, if its profile has stages.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Stage string `json:"stage,omitempty"`

	// since is when the cluster fell behind the target, began its turn or reached the target.
	// It is set under stages or a progress deadline.
	// +optional
	Since metav1.Time `json:"since,omitempty,omitzero"`

	// deadline is when the cluster's turn is overdue, unless it has ended by then.
	// +optional
	Deadline metav1.Time `json:"deadline,omitempty,omitzero"`

	// overdue is true of a cluster that keeps its turn past the deadline, since the change may be what delays it.
	// +optional
	Overdue bool `json:"overdue,omitempty"`

	// failed is true while the cluster has a turn in which a machine or its control plane has not come up.
	// +optional
	Failed bool `json:"failed,omitempty"`

	// healthySince is when the cluster's soak on the target began.
	// +optional
	HealthySince metav1.Time `json:"healthySince,omitempty,omitzero"`

	// unhealthySince is set while a cluster that has reached the target is unhealthy.
	// +optional
	UnhealthySince metav1.Time `json:"unhealthySince,omitempty,omitzero"`

	// asleepSince is set while hibernation interrupts the cluster's soak.
	// +optional
	AsleepSince metav1.Time `json:"asleepSince,omitempty,omitzero"`

	// proof is Proved once the cluster has run the change in a turn, and Pending while it could.
	// +optional
	Proof Proof `json:"proof,omitempty"`
}

// SecretKeyRef names one key of a Secret.
type SecretKeyRef struct {
	// name is the Secret's name.
	// +required
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// key is the key in the Secret's data.
	// +required
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key"`
}

// NodesStatus are a cluster's counts against its limit.
type NodesStatus struct {
	// limit is the limit in force. Omitted, there is none.
	// +optional
	Limit *int32 `json:"limit,omitempty"`

	// desired is the sum that is compared with the limit.
	// +required
	Desired int64 `json:"desired"`

	// current is the number of Machines that exist, also those of a surge and those that are being deleted.
	// +optional
	Current int64 `json:"current"`

	// ready is the number of ready machines, in pools and in a control plane that runs on machines.
	// +required
	Ready int64 `json:"ready"`
}

// PoolStatus are one pool's counts, over all its failure domains.
type PoolStatus struct {
	// name is the pool's name.
	// +required
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// desired is the sum of the MachineDeployments' replicas.
	// +required
	Desired int64 `json:"desired"`

	// ready is the number of ready machines.
	// +required
	Ready int64 `json:"ready"`

	// upToDate is the number of machines that need no replacing.
	// +required
	UpToDate int64 `json:"upToDate"`

	// hibernated is the number of replicas that the pool is yet to get back after hibernation.
	// +optional
	Hibernated int64 `json:"hibernated,omitempty"`

	// version is the oldest version that the pool runs.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Version string `json:"version,omitempty"`
}

// AutoscalerStatus says how to run cluster-autoscaler for a cluster.
type AutoscalerStatus struct {
	// args are the flags, ready to paste.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=512
	Args []string `json:"args,omitempty"`
}
