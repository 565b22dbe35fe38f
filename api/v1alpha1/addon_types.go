package v1alpha1

// Addon is a plain manifest that is delivered to every cluster of a profile.
type Addon struct {
	// name is what a TenantCluster calls the add-on.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// enabledIf is a Go template over the params and builtin.cluster. Unless it gives true, the add-on is not delivered.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	EnabledIf string `json:"enabledIf,omitempty"`

	// manifests are the sources, in order. Every key of a source is read, in name order.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	Manifests []ManifestSource `json:"manifests"`

	// substitute replaces placeholders in the manifests.
	// +optional
	Substitute bool `json:"substitute,omitempty"`

	// beforePodNetwork makes the add-on run in bootstrap mode.
	// +optional
	BeforePodNetwork bool `json:"beforePodNetwork,omitempty"`

	// allowedOverrides are what a tenant may override. Omitted, nothing.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	AllowedOverrides []AllowedOverride `json:"allowedOverrides,omitempty"`

	// components are the platform's overrides, and how each port can be moved.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Components []AddonComponent `json:"components,omitempty"`
}

// ManifestSource is a ConfigMap or a Secret that holds manifests.
// +kubebuilder:validation:XValidation:rule="has(self.configMap) != has(self.secret)",message="set configMap or secret, but not both"
type ManifestSource struct {
	// enabledIf is a Go template over the params and builtin.cluster. Unless it gives true, the source is not read.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	EnabledIf string `json:"enabledIf,omitempty"`

	// configMap names a ConfigMap.
	// +optional
	ConfigMap *ObjectRef `json:"configMap,omitempty"`

	// secret names a Secret. Its content is copied into each tenant's namespace.
	// +optional
	Secret *ObjectRef `json:"secret,omitempty"`
}

// ObjectRef names an object of the management cluster. Both fields take the placeholders that a tenant cannot choose
// freely: $(cluster.namespace), versions, and params that are the platform's or have an enum.
type ObjectRef struct {
	// namespace is the object's namespace.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?|([-a-z0-9]*\$\([A-Za-z0-9._-]+\))+[-a-z0-9]*)$`
	Namespace string `json:"namespace"`

	// name is the object's name.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?|([-a-z0-9.]*\$\([A-Za-z0-9._-]+\))+[-a-z0-9.]*)$`
	Name string `json:"name"`
}

// AddonComponent is what a profile says of one workload of an add-on.
type AddonComponent struct {
	ComponentOverrides `json:",inline"`

	// ports say how each port can be moved when it clashes in bootstrap mode.
	// +optional
	// +listType=map
	// +listMapKey=port
	// +kubebuilder:validation:MaxItems=32
	Ports []MovablePort `json:"ports,omitempty"`
}

// MovablePort says how to make a program listen elsewhere.
// +kubebuilder:validation:XValidation:rule="has(self.arg) != has(self.env)",message="set arg or env, but not both"
type MovablePort struct {
	// port is the port in the manifest.
	// +required
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`

	// arg is the flag that sets the port, with $(port) where the number goes.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^-[^=\s]+=.*\$\(port\).*$`
	Arg string `json:"arg,omitempty"`

	// env is the name of the environment variable that sets the port.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9._-]*$`
	Env string `json:"env,omitempty"`
}

// AddonOverrides are a tenant's changes to one of the profile's add-ons.
type AddonOverrides struct {
	// name is the add-on's name in the profile.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// components are applied after the profile's, within its allowedOverrides.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Components []ComponentOverrides `json:"components,omitempty"`
}
