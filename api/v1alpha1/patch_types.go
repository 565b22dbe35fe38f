package v1alpha1

import clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

// Patch changes a profile's templates for each cluster, as an inline patch of a ClusterClass does.
type Patch struct {
	// name is unique in the profile. Errors give it.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`

	// description says what the patch is for.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Description string `json:"description,omitempty"`

	// enabledIf is a Go template over the params and builtin variables of each target.
	// Unless it gives true, the patch is skipped for that target.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	EnabledIf string `json:"enabledIf,omitempty"`

	// definitions are applied in order.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	Definitions []PatchDefinition `json:"definitions"`
}

// PatchTarget is the template that a patch changes.
// +kubebuilder:validation:Enum=Infrastructure;ControlPlane;ControlPlaneMachine;Machine;Bootstrap
type PatchTarget string

// The patch targets.
const (
	PatchTargetInfrastructure      PatchTarget = "Infrastructure"
	PatchTargetControlPlane        PatchTarget = "ControlPlane"
	PatchTargetControlPlaneMachine PatchTarget = "ControlPlaneMachine"
	PatchTargetMachine             PatchTarget = "Machine"
	PatchTargetBootstrap           PatchTarget = "Bootstrap"
)

// PatchDefinition is a list of JSON patches for one target.
type PatchDefinition struct {
	// target is the template to change. Machine and Bootstrap are those of the pools.
	// +required
	Target PatchTarget `json:"target"`

	// machineTypes restricts the definition to machines of these types. A name may start or end with *.
	// Omitted, it applies to all.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=64
	MachineTypes []string `json:"machineTypes,omitempty"`

	// jsonPatches are applied in order. As in a ClusterClass, every target's spec is at /spec/template/spec.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	JSONPatches []clusterv1.JSONPatch `json:"jsonPatches"`
}
