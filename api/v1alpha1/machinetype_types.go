package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// MachineType is one kind of machine on offer.
type MachineType struct {
	// name is what a pool calls it.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`

	// capacity lets cluster-autoscaler grow a pool from zero: cpu, memory, ephemeral-storage, pods and one kind of GPU.
	// +optional
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:MaxProperties=16
	Capacity corev1.ResourceList `json:"capacity,omitempty"`

	// template is the infrastructure machine template to build. With machinePool, it is the provider's pool object.
	// +required
	Template Template `json:"template"`

	// machinePool makes each pool of this type one MachinePool, in place of a MachineDeployment in each failure domain.
	// +optional
	MachinePool *MachinePoolSettings `json:"machinePool,omitempty"`

	// use restricts the type to Workers or to the ControlPlane. Omitted, both may use it.
	// +optional
	Use MachineTypeUse `json:"use,omitempty"`

	// bootstrap is the bootstrap config template of this type's pools, in place of the profile's.
	// +optional
	Bootstrap *TemplateHolder `json:"bootstrap,omitempty"`

	// labels reach the Nodes of this type's pools. A pool cannot change them.
	// +optional
	Labels Labels `json:"labels,omitempty"`

	// taints reach the Nodes of this type's pools. A pool cannot change them.
	// +optional
	// +listType=map
	// +listMapKey=key
	// +listMapKey=effect
	// +kubebuilder:validation:MaxItems=32
	Taints []Taint `json:"taints,omitempty"`

	// poolDefaults apply, field by field, where a pool of this type sets no value. They come before the profile's.
	// +optional
	PoolDefaults PoolDefaults `json:"poolDefaults,omitempty,omitzero"`

	// healthCheck is that of this type's pools, in place of the profile's.
	// +optional
	HealthCheck *HealthCheck `json:"healthCheck,omitempty"`

	// os is the operating system that cluster-autoscaler is told of a pool at zero. Omitted, it is what the provider
	// reports on the machine template, or else linux.
	// +optional
	// +kubebuilder:validation:Enum=linux;windows
	OS string `json:"os,omitempty"`

	// architecture is the one that cluster-autoscaler is told of a pool at zero. Omitted, it is what the provider reports
	// on the machine template, or else amd64.
	// +optional
	// +kubebuilder:validation:Enum=amd64;arm64;ppc64le;s390x
	Architecture string `json:"architecture,omitempty"`
}

// MachinePoolSettings describe a provider's kind of MachinePool.
type MachinePoolSettings struct {
	// cloudAutoscaling leaves a pool's autoscaling to the cloud. The pool then counts as its max toward limits and quotas.
	// The template must pass on $(pool.max) or $(pool.autoscaling.max).
	// +optional
	CloudAutoscaling bool `json:"cloudAutoscaling,omitempty"`

	// noBootstrap is for a managed service that joins its own Nodes, such as AKS and GKE.
	// +optional
	NoBootstrap bool `json:"noBootstrap,omitempty"`

	// minReplicas is the smallest size that the provider accepts. Hibernation stops there.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MinReplicas int32 `json:"minReplicas,omitempty"`

	// settleSeconds is how long a changed pool must be ready, with the same Nodes, before it counts as rolled out. It must
	// be longer than the pauses in the cloud's own rollout. Omitted, it is 360.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=3000
	SettleSeconds int32 `json:"settleSeconds,omitempty"`
}

// MachineTypeUse says which machines may be of a type.
// +kubebuilder:validation:Enum=Workers;ControlPlane
type MachineTypeUse string

// The uses of a machine type.
const (
	MachineTypeUseWorkers      MachineTypeUse = "Workers"
	MachineTypeUseControlPlane MachineTypeUse = "ControlPlane"
)

// PoolDefaults are values for the fields that a pool omits, and settings of its MachineDeployments that a pool does not have.
type PoolDefaults struct {
	// rollout paces the replacement of machines, in each MachineDeployment.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!has(self.after)",message="after is for a TenantCluster's pool: leave it out"
	Rollout PoolRollout `json:"rollout,omitempty,omitzero"`

	// deletion tunes how machines are removed.
	// +optional
	Deletion PoolDeletion `json:"deletion,omitempty,omitzero"`

	// minReadySeconds is how long a machine must be Ready before it counts as available.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MinReadySeconds *int32 `json:"minReadySeconds,omitempty"`

	// metadata goes on the MachineDeployments and their Machines. A machine type's is merged over the profile's, by key.
	// +optional
	Metadata Metadata `json:"metadata,omitempty,omitzero"`

	// readinessGates are more conditions that a Machine needs to be Ready.
	// +optional
	// +listType=map
	// +listMapKey=conditionType
	// +kubebuilder:validation:MaxItems=32
	ReadinessGates []clusterv1.MachineReadinessGate `json:"readinessGates,omitempty"`

	// machineTaints are taints that Cluster API puts on the Nodes in place. They need its feature gate MachineTaintPropagation.
	// +optional
	// +listType=map
	// +listMapKey=key
	// +listMapKey=effect
	// +kubebuilder:validation:MaxItems=64
	MachineTaints []clusterv1.MachineTaint `json:"machineTaints,omitempty"`

	// remediation says how many unhealthy machines of a MachineDeployment are replaced at a time.
	// +optional
	Remediation clusterv1.MachineDeploymentRemediationSpec `json:"remediation,omitempty,omitzero"`
}

// HealthCheck is the part of a MachineHealthCheck that does not depend on the cluster.
type HealthCheck struct {
	// checks say when a machine is unhealthy.
	// +optional
	Checks clusterv1.MachineHealthCheckChecks `json:"checks,omitempty,omitzero"`

	// remediation says when and how an unhealthy machine is replaced.
	// +optional
	Remediation clusterv1.MachineHealthCheckRemediation `json:"remediation,omitempty,omitzero"`
}
