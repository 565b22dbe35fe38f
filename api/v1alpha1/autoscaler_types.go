package v1alpha1

// ProfileAutoscaler says what cluster-autoscaler is told, and whether Tenantry runs it.
type ProfileAutoscaler struct {
	// balancingIgnoreLabels are Node labels that differ between equal pools, beside those that Tenantry knows.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=317
	BalancingIgnoreLabels []string `json:"balancingIgnoreLabels,omitempty"`

	// nodeLabels are the labels that the cloud puts on a Node, which the autoscaler is told of a pool at zero. They take
	// a pool's placeholders, and one whose value is empty is left out. Unless it is set here, topology.kubernetes.io/zone
	// is the failure domain.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	NodeLabels map[string]MetadataValue `json:"nodeLabels,omitempty"`

	// deploy has Tenantry run cluster-autoscaler for each cluster that has an autoscaled pool. Omitted, it runs none.
	// +optional
	Deploy *AutoscalerDeploy `json:"deploy,omitempty"`
}

// AutoscalerDeploy is how Tenantry runs cluster-autoscaler, in each cluster's namespace of the management cluster.
type AutoscalerDeploy struct {
	// balanceBy says which pools count as alike. Omitted, it is Shape: those of equal machine type, labels and taints.
	// Under Labels the autoscaler compares their Nodes, but for the ignored labels.
	// +optional
	BalanceBy BalanceBy `json:"balanceBy,omitempty"`

	// images take the place of the releases that Tenantry knows, and add others.
	// +optional
	// +listType=map
	// +listMapKey=version
	// +kubebuilder:validation:MaxItems=32
	Images []AutoscalerImage `json:"images,omitempty"`

	// scheduling places the autoscaler's pod.
	// +optional
	Scheduling Scheduling `json:"scheduling,omitempty,omitzero"`

	// resources are the autoscaler's requests and limits. Omitted, it requests 100m of CPU and 300Mi of memory.
	// +optional
	Resources Resources `json:"resources,omitempty,omitzero"`

	// args are more flags, which replace Tenantry's of the same name. A name may be repeated.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Args []Arg `json:"args,omitempty"`
}

// BalanceBy says which pools cluster-autoscaler treats as alike.
// +kubebuilder:validation:Enum=Shape;Labels
type BalanceBy string

// The ways to compare pools.
const (
	BalanceByShape  BalanceBy = "Shape"
	BalanceByLabels BalanceBy = "Labels"
)

// AutoscalerImage is the image of cluster-autoscaler for one minor release of Kubernetes.
type AutoscalerImage struct {
	// version is the minor release that the control plane runs, such as v1.35.
	// +required
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Pattern=`^v[1-9][0-9]*\.(0|[1-9][0-9]*)$`
	Version string `json:"version"`

	// image is the container image. It must have the program at /cluster-autoscaler.
	// +required
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9._:/@-]*$`
	Image string `json:"image"`
}
