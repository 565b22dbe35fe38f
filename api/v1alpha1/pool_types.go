package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Pool is a set of like worker machines.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.replicas) && has(self.autoscaling))",fieldPath=".replicas",message="set replicas or autoscaling, or neither, but not both"
// +kubebuilder:validation:XValidation:rule="!has(self.autoscaling) || !has(self.failureDomains) || self.autoscaling.max >= size(self.failureDomains)",fieldPath=".autoscaling.max",message="must be at least the number of failureDomains, so that each can hold a machine"
// +kubebuilder:validation:XValidation:rule="has(self.failureDomains) && has(oldSelf.failureDomains) ? self.failureDomains == oldSelf.failureDomains : size(self.?failureDomains.orValue([])) == size(oldSelf.?failureDomains.orValue([]))",fieldPath=".failureDomains",message="cannot be changed: add a pool with the new failure domains and remove this one"
type Pool struct {
	// name is unique in the cluster. Changing it replaces the pool.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// machineType names one of the profile's machine types. Omitted, it is the first that workers may use.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	MachineType string `json:"machineType,omitempty"`

	// replicas is the count, over all failure domains. Omitted, others may scale the pool.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`

	// autoscaling leaves the count to cluster-autoscaler, or to the cloud if the machine type says so, within these
	// bounds over all failure domains.
	// +optional
	Autoscaling *Autoscaling `json:"autoscaling,omitempty"`

	// failureDomains get one MachineDeployment each, with the counts split evenly in name order. A MachinePool spans them
	// all. They cannot be changed.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=128
	FailureDomains []string `json:"failureDomains,omitempty"`

	// params override the cluster's values of params that are marked perPool.
	// +optional
	Params Params `json:"params,omitempty"`

	// machineDeployments are the existing MachineDeployments that an adoption takes over as this pool, one for each
	// failure domain.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=63
	MachineDeployments []string `json:"machineDeployments,omitempty"`

	// machinePool is the existing MachinePool that an adoption takes over as this pool.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	MachinePool string `json:"machinePool,omitempty"`

	// version pins the pool to a version older than the control plane's.
	// +optional
	Version Version `json:"version,omitempty"`

	// labels reach the Nodes.
	// +optional
	Labels Labels `json:"labels,omitempty"`

	// taints reach the Nodes.
	// +optional
	// +listType=map
	// +listMapKey=key
	// +listMapKey=effect
	// +kubebuilder:validation:MaxItems=32
	Taints []Taint `json:"taints,omitempty"`

	// rollout paces the replacement of machines, in each MachineDeployment.
	// +optional
	Rollout PoolRollout `json:"rollout,omitempty,omitzero"`

	// deletion tunes how machines are removed.
	// +optional
	Deletion PoolDeletion `json:"deletion,omitempty,omitzero"`

	// minReadySeconds is how long a machine must be Ready before it counts as available.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MinReadySeconds *int32 `json:"minReadySeconds,omitempty"`
}

// Autoscaling are the bounds within which cluster-autoscaler sizes a pool.
// +kubebuilder:validation:XValidation:rule="self.min <= self.max",fieldPath=".min",messageExpression="'must be between 0 and max, which is %d'.format([self.max])"
type Autoscaling struct {
	// min is the smallest count.
	// +required
	// +kubebuilder:validation:Minimum=0
	Min int32 `json:"min"`

	// max is the largest count.
	// +required
	// +kubebuilder:validation:Minimum=1
	Max int32 `json:"max"`
}

// Taint is a taint of a pool's Nodes.
type Taint struct {
	// key is the taint's key.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Key string `json:"key"`

	// value is the taint's value.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Value string `json:"value,omitempty"`

	// effect is what happens to pods that do not tolerate the taint.
	// +required
	// +kubebuilder:validation:Enum=NoSchedule;PreferNoSchedule;NoExecute
	Effect corev1.TaintEffect `json:"effect"`
}

// Kubernetes 1.33 takes an int-or-string to be as long as a request, and refuses a CRD whose rule uses matches or == on one.

// PoolRollout paces the replacement of a MachineDeployment's machines.
type PoolRollout struct {
	// maxSurge is how many machines may exist above the count, as a number or a percentage. Cluster API's default is 1.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:Pattern=`^(100|[1-9]?[0-9])%$`
	// +kubebuilder:validation:XValidation:rule="type(self) in [string] || (self >= 0 && self <= 2147483647)",message="must be a number from 0 up, or a percentage from 0% to 100%"
	MaxSurge *intstr.IntOrString `json:"maxSurge,omitempty"`

	// maxUnavailable is how many machines may be missing, as a number or a percentage. Cluster API's default is 0.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:Pattern=`^(100|[1-9]?[0-9])%$`
	// +kubebuilder:validation:XValidation:rule="type(self) in [string] || (self >= 0 && self <= 2147483647)",message="must be a number from 0 up, or a percentage from 0% to 100%"
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// after replaces the pool's machines once, when that time has come. Only a pool can set it, not a profile.
	// +optional
	After metav1.Time `json:"after,omitempty,omitzero"`
}

// PoolDeletion tunes how a pool's machines are removed.
type PoolDeletion struct {
	// nodeDrainTimeoutSeconds is how long a Node may take to drain. Omitted or 0, there is no end to it.
	// +optional
	// +kubebuilder:validation:Minimum=0
	NodeDrainTimeoutSeconds *int32 `json:"nodeDrainTimeoutSeconds,omitempty"`

	// nodeVolumeDetachTimeoutSeconds is how long volumes may take to detach. Omitted or 0, there is no end to it.
	// +optional
	// +kubebuilder:validation:Minimum=0
	NodeVolumeDetachTimeoutSeconds *int32 `json:"nodeVolumeDetachTimeoutSeconds,omitempty"`

	// nodeDeletionTimeoutSeconds is how long Cluster API tries to delete the Node. Omitted, it is 10; 0 has no end.
	// +optional
	// +kubebuilder:validation:Minimum=0
	NodeDeletionTimeoutSeconds *int32 `json:"nodeDeletionTimeoutSeconds,omitempty"`

	// order says which machines are removed first when the pool shrinks. Omitted, it is Random.
	// +optional
	Order clusterv1.MachineSetDeletionOrder `json:"order,omitempty"`
}
