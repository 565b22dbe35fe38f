package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// TenantProfile is the platform team's recipe for clusters. Tenants may read it, so it holds no secret.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=tp,categories=cluster-api
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move="
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Limit",type=integer,JSONPath=`.spec.limits.maxNodesTotal`
// +kubebuilder:printcolumn:name="Clusters",type=integer,JSONPath=`.status.clusters.total`
// +kubebuilder:printcolumn:name="Up-to-date",type=integer,JSONPath=`.status.clusters.upToDate`
// +kubebuilder:printcolumn:name="Rolling",type=integer,JSONPath=`.status.clusters.rolling`
// +kubebuilder:printcolumn:name="Waiting",type=integer,JSONPath=`.status.clusters.waiting`
// +kubebuilder:printcolumn:name="Passed-over",type=integer,JSONPath=`.status.clusters.passedOver`
// +kubebuilder:printcolumn:name="Revision",type=string,priority=1,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TenantProfile struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the recipe.
	// +required
	Spec TenantProfileSpec `json:"spec"`

	// status is how far the recipe has reached its clusters.
	// +optional
	Status TenantProfileStatus `json:"status,omitempty,omitzero"`
}

// TenantProfileList is a list of TenantProfiles.
// +kubebuilder:object:root=true
type TenantProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TenantProfile `json:"items"`
}

// TenantProfileSpec is a recipe for clusters.
type TenantProfileSpec struct {
	// namespaceSelector selects the namespaces that may create clusters from the profile. Omitted, all may.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`

	// clusterNames says where a cluster's name must be unique. Omitted, it is Unique:
	// across namespaces, among clusters of one infrastructure kind.
	// +optional
	ClusterNames ClusterNames `json:"clusterNames,omitempty"`

	// limits bound each cluster.
	// +optional
	Limits ProfileLimits `json:"limits,omitempty,omitzero"`

	// rollout says how an edit reaches the clusters.
	// +optional
	Rollout ProfileRollout `json:"rollout,omitempty,omitzero"`

	// access lets people log in to the clusters with tenantry login. Omitted, nobody can.
	// It is read from the live profile, and makes no revision.
	// +optional
	Access *ProfileAccess `json:"access,omitempty"`

	// versions are the Kubernetes versions on offer. Omitted, any will do.
	// +optional
	// +listType=map
	// +listMapKey=version
	// +kubebuilder:validation:MaxItems=100
	Versions []ProfileVersion `json:"versions,omitempty"`

	// params declare the values that templates take.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	Params []Param `json:"params,omitempty"`

	// patches change the templates, in order, after placeholders and before a tenant's overrides.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Patches []Patch `json:"patches,omitempty"`

	// clusterMetadata goes on the Cluster, for add-on tools to select by.
	// +optional
	ClusterMetadata Metadata `json:"clusterMetadata,omitempty,omitzero"`

	// allowedClusterMetadata are the keys of the labels and annotations that a TenantCluster may put on its Cluster.
	// A trailing * allows every key that starts so. Omitted, none. Cluster API's, Tenantry's and GitOps tools' are never allowed.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=317
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9._/-]*\*?$`
	AllowedClusterMetadata []string `json:"allowedClusterMetadata,omitempty"`

	// clusterNetwork goes on each new Cluster. A cluster that has come up keeps the network that it has.
	// +optional
	ClusterNetwork clusterv1.ClusterNetwork `json:"clusterNetwork,omitempty,omitzero"`

	// availabilityGates are more conditions that the Cluster needs to be Available.
	// +optional
	// +listType=map
	// +listMapKey=conditionType
	// +kubebuilder:validation:MaxItems=32
	AvailabilityGates []clusterv1.ClusterAvailabilityGate `json:"availabilityGates,omitempty"`

	// infrastructure is the infrastructure cluster.
	// +required
	Infrastructure TemplateHolder `json:"infrastructure"`

	// controlPlane is the control plane.
	// +required
	ControlPlane ProfileControlPlane `json:"controlPlane"`

	// bootstrap is the bootstrap config template of every pool whose machine type has none, and needs one.
	// +optional
	Bootstrap TemplateHolder `json:"bootstrap,omitempty,omitzero"`

	// machineTypes are the machines on offer. The first that workers may use is the default.
	// A profile with none builds only control planes that need no machines.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	MachineTypes []MachineType `json:"machineTypes,omitempty"`

	// poolDefaults apply, field by field, where neither a pool nor its machine type sets a value.
	// +optional
	PoolDefaults PoolDefaults `json:"poolDefaults,omitempty,omitzero"`

	// healthCheck becomes one MachineHealthCheck for each pool whose machine type has none. Omitted, none is built.
	// +optional
	HealthCheck *HealthCheck `json:"healthCheck,omitempty"`

	// autoscaler says what cluster-autoscaler is told, and whether Tenantry runs it.
	// +optional
	Autoscaler ProfileAutoscaler `json:"autoscaler,omitempty,omitzero"`

	// addons are delivered to every cluster.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Addons []Addon `json:"addons,omitempty"`

	// resources are more objects for each cluster, in its namespace of the management cluster.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	Resources []ProfileResource `json:"resources,omitempty"`
}

// ClusterNames says where a cluster's name must be unique.
// +kubebuilder:validation:Enum=Unique;PerNamespace
type ClusterNames string

// The scopes of a cluster's name.
const (
	ClusterNamesUnique       ClusterNames = "Unique"
	ClusterNamesPerNamespace ClusterNames = "PerNamespace"
)

// ProfileLimits bound each cluster of a profile.
type ProfileLimits struct {
	// maxNodesTotal is the most nodes that one cluster may ask for. Omitted, there is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxNodesTotal *int32 `json:"maxNodesTotal,omitempty"`

	// maxSurge is the most surge that one MachineDeployment may ask for. Omitted, there is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxSurge *int32 `json:"maxSurge,omitempty"`

	// maxControlPlaneReplicas is the most replicas that a hosted control plane may be given.
	// Omitted, it is 7, or controlPlane.initialReplicas if that is more.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxControlPlaneReplicas *int32 `json:"maxControlPlaneReplicas,omitempty"`

	// maxControlPlaneResources is the most that a tenant may give one component of a hosted control plane, as a request
	// or as a limit. Unless they are set here, cpu is 8 and memory is 32Gi.
	// +optional
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:MaxProperties=16
	MaxControlPlaneResources corev1.ResourceList `json:"maxControlPlaneResources,omitempty"`

	// maxClusterNameLength is the most characters in the name of a new cluster. Omitted, it is 63.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=63
	MaxClusterNameLength *int32 `json:"maxClusterNameLength,omitempty"`

	// clusterNamePattern is a regular expression, in RE2's syntax, that the name of a new cluster must match. Omitted, any will do.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	ClusterNamePattern string `json:"clusterNamePattern,omitempty"`
}

// ProfileVersion is one Kubernetes version on offer.
type ProfileVersion struct {
	// version is the Kubernetes version.
	// +required
	Version Version `json:"version"`

	// params are values that go with the version, such as a machine image. They need no declaration.
	// +optional
	Params Params `json:"params,omitempty"`

	// deprecated refuses the version for new use. Clusters on it get a warning and go on scaling.
	// +optional
	Deprecated bool `json:"deprecated,omitempty"`

	// expires is when clusters on the version start being upgraded to the next on offer, each in its turn and window.
	// It is read from the live profile, and makes no revision.
	// +optional
	Expires metav1.Time `json:"expires,omitempty,omitzero"`
}

// ProfileControlPlane is a profile's control plane.
type ProfileControlPlane struct {
	// template is the control plane to build. It sets neither replicas nor version: those are the tenant's.
	// +required
	Template Template `json:"template"`

	// machineType names the machine type of a control plane that runs on machines.
	// For KubeadmControlPlane it defaults to the first that a control plane may use.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	MachineType string `json:"machineType,omitempty"`

	// initialReplicas is where a new cluster starts if its tenant sets no replicas. Others may scale it from there.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=99
	InitialReplicas *int32 `json:"initialReplicas,omitempty"`

	// healthCheck becomes a MachineHealthCheck for the control plane's machines.
	// +optional
	HealthCheck *HealthCheck `json:"healthCheck,omitempty"`

	// allowedOverrides are what a tenant may override. Omitted, nothing.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	AllowedOverrides []AllowedOverride `json:"allowedOverrides,omitempty"`
}
