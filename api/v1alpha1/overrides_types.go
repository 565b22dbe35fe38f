package v1alpha1

import corev1 "k8s.io/api/core/v1"

// LabelValue is the value of a Kubernetes label.
// +kubebuilder:validation:MaxLength=63
type LabelValue string

// Labels is a set of Kubernetes labels.
// +kubebuilder:validation:MaxProperties=64
type Labels map[string]LabelValue

// Strings returns the labels in the form that Kubernetes objects hold them, or nil if there are none.
func (l Labels) Strings() map[string]string {
	if len(l) == 0 {
		return nil
	}
	out := make(map[string]string, len(l))
	for key, value := range l {
		out[key] = string(value)
	}
	return out
}

// Scheduling places pods. Each field works without the others.
type Scheduling struct {
	// nodeSelector is added to what is there, by key.
	// +optional
	NodeSelector Labels `json:"nodeSelector,omitempty"`

	// tolerations are appended to those that are there.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// affinity replaces what is there.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// topologySpreadConstraints replace those that are there.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
}

// Arg is one command-line flag.
type Arg struct {
	// name is the flag without its dashes.
	// +required
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9._-]*$`
	Name string `json:"name"`

	// value is the flag's value, as literal text.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Value string `json:"value,omitempty"`
}

// EnvVar is one environment variable. It cannot refer to a Secret or a ConfigMap.
type EnvVar struct {
	// name is the variable's name.
	// +required
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9._-]*$`
	Name string `json:"name"`

	// value is the variable's value, as literal text.
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Value string `json:"value,omitempty"`
}

// Resources are a container's requests and limits.
type Resources struct {
	// requests replace those that are there, resource by resource.
	// +optional
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:MaxProperties=16
	Requests corev1.ResourceList `json:"requests,omitempty"`

	// limits replace those that are there, resource by resource.
	// +optional
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:MaxProperties=16
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// ContainerOverrides change one program's container.
type ContainerOverrides struct {
	// args are added to those that are there, by name.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Args []Arg `json:"args,omitempty"`

	// env is added to what is there, by name.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Env []EnvVar `json:"env,omitempty"`

	// resources are the container's requests and limits.
	// +optional
	Resources Resources `json:"resources,omitempty,omitzero"`
}

// ComponentOverrides change one workload of an add-on. Each field works without the others.
type ComponentOverrides struct {
	// name is the name of a Deployment, StatefulSet, DaemonSet, Job or CronJob in the manifest.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// scheduling places the workload's pods.
	// +optional
	Scheduling Scheduling `json:"scheduling,omitempty,omitzero"`

	// replicas is the count of a Deployment or StatefulSet.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`

	// labels go on the workload and its pods. They never change a selector.
	// +optional
	Labels Labels `json:"labels,omitempty"`

	ContainerOverrides `json:",inline"`
}

// AllowedOverride names what a tenant may override: scheduling, labels, resources, replicas, args or env,
// and for a control plane machineType.
// args.NAME and env.NAME allow one name, and a trailing * allows every name that starts so.
// +kubebuilder:validation:MaxLength=140
// +kubebuilder:validation:Pattern=`^(scheduling|labels|resources|replicas|machineType|(args|env)(\.([A-Za-z0-9._-]+\*?|\*))?)$`
type AllowedOverride string

// AllowMachineType lets a TenantCluster set controlPlane.machineType.
const AllowMachineType AllowedOverride = "machineType"
