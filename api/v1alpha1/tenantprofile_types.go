package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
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

	// rollout paces edits that replace machines.
	// +optional
	Rollout ProfileRollout `json:"rollout,omitempty,omitzero"`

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

	// clusterNetwork goes on the Cluster.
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

	// bootstrap is the bootstrap config template of every pool whose machine type has none.
	// +required
	Bootstrap TemplateHolder `json:"bootstrap"`

	// machineTypes are the machines on offer. The first that workers may use is the default.
	// +required
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	MachineTypes []MachineType `json:"machineTypes"`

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
}

// ProfileRollout paces edits that replace machines.
type ProfileRollout struct {
	// maxConcurrentClusters is how many clusters replace machines at a time. Omitted, it is 1; 0 pauses the rollout.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	MaxConcurrentClusters *int32 `json:"maxConcurrentClusters,omitempty"`

	// scope says which changes take a turn. Omitted, it is Machines: those that replace machines or change clusterNetwork.
	// Under AllChanges every change of what is built does, as does one of the content of an add-on's source.
	// +optional
	Scope RolloutScope `json:"scope,omitempty"`

	// progressDeadline is how long a turn may last before the profile is Stalled, such as 1h. Omitted, there is none.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}[hms])+$`
	ProgressDeadline *metav1.Duration `json:"progressDeadline,omitempty"`

	// stages take a change one after another. A cluster is in the first that selects it, and the rest come last.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Stages *[]RolloutStage `json:"stages,omitempty"`

	// windows are when a turn may start, for clusters with no maintenanceWindows. Omitted, at any time.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	Windows *[]Window `json:"windows,omitempty"`
}

// GetStages returns the stages. The lists are pointers so that a ProfileRollout stays comparable.
func (r ProfileRollout) GetStages() []RolloutStage { return ptr.Deref(r.Stages, nil) }

// GetWindows returns the windows.
func (r ProfileRollout) GetWindows() []Window { return ptr.Deref(r.Windows, nil) }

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

// MetadataValue is the value of a label or an annotation. It may hold placeholders.
// +kubebuilder:validation:MaxLength=16384
type MetadataValue string

// Metadata are labels and annotations. They change in place.
type Metadata struct {
	// labels go on the built object.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]MetadataValue `json:"labels,omitempty"`

	// annotations go on the built object.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]MetadataValue `json:"annotations,omitempty"`
}

// Template is an object of a provider's kind, with placeholders and without a name.
type Template struct {
	// apiVersion is the provider's group and version.
	// +required
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*\.)+[-a-z0-9]+/[a-z][a-z0-9]*$`
	APIVersion string `json:"apiVersion"`

	// kind is the provider's kind.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Z][A-Za-z0-9]*$`
	Kind string `json:"kind"`

	// metadata goes on the built object.
	// +optional
	Metadata Metadata `json:"metadata,omitempty,omitzero"`

	// spec is the built object's spec, of at most 256 KiB.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec runtime.RawExtension `json:"spec,omitempty,omitzero"`
}

// GroupVersionKind is the kind that the template builds.
func (t Template) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)
}

// TemplateHolder is a part of a profile that is only a template.
type TemplateHolder struct {
	// template is the object to build.
	// +required
	Template Template `json:"template"`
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

	// template is the infrastructure machine template to build.
	// +required
	Template Template `json:"template"`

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
