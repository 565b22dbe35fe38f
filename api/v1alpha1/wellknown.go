package v1alpha1

// Labels.
const (
	// BuiltForLabel marks an object that Tenantry built. Its value is the TenantCluster's name.
	BuiltForLabel = "tenancy.cluster.x-k8s.io/built-for"
	// PoolLabel names the pool of a MachineDeployment or a MachinePool, and of its Machines.
	PoolLabel = "tenancy.cluster.x-k8s.io/pool"
	// BootstrapConfigLabel marks the bootstrap config of a MachinePool, and names its pool.
	BootstrapConfigLabel = "tenancy.cluster.x-k8s.io/bootstrap-config-of"
	// AddonLabel names the add-on that a ClusterResourceSet or a Secret delivers.
	AddonLabel = "tenancy.cluster.x-k8s.io/addon"
	// ResourceLabel names the profile's resource that an object was built for.
	ResourceLabel = "tenancy.cluster.x-k8s.io/resource"
	// UniqueLabelPrefix begins a label, on a Cluster and its infrastructure cluster, that ends in the hash of the profile's
	// name, a unique param's name and its value.
	UniqueLabelPrefix = "unique.tenancy.cluster.x-k8s.io/"
	// ProfileLabel names the profile that a TenantProfileRevision is a copy of.
	ProfileLabel = "tenancy.cluster.x-k8s.io/profile"
	// ShapeLabel has one value on all Nodes of equal machine type, labels and taints.
	ShapeLabel = "node.cluster.x-k8s.io/shape"
	// ManagedLabel is on each Namespace that has a TenantCluster or an orphaned Cluster. The manager keeps it there.
	// The webhooks on Cluster API's kinds fail closed only in those namespaces.
	ManagedLabel = "tenancy.cluster.x-k8s.io/managed"
	// LimitsLabel, set to LimitsExempt on a Namespace, keeps the limit webhook out of it.
	LimitsLabel = "tenancy.cluster.x-k8s.io/limits"
	// LimitsExempt is the only value of LimitsLabel that has an effect.
	LimitsExempt = "exempt"
)

// Annotations on Tenantry's own kinds.
const (
	// InitializedAnnotation on a TenantCluster records that its control plane once came up.
	// While it is there, a missing Cluster, infrastructure cluster or control plane is not built again.
	InitializedAnnotation = "tenancy.cluster.x-k8s.io/initialized"
	// BootstrappedAnnotation on a TenantCluster records that it has left bootstrap mode.
	BootstrappedAnnotation = "tenancy.cluster.x-k8s.io/bootstrapped"
	// NamedPortsAnnotation on a TenantCluster records that it has been in bootstrap mode with ports that may move. Its
	// add-ons' Services then target those ports by name, also outside the mode.
	NamedPortsAnnotation = "tenancy.cluster.x-k8s.io/named-ports"
	// AllowMoveAnnotation with the value "true" on a TenantCluster lets clusterctl move a cluster with a hosted control plane.
	// clusterctl does not move that control plane's data, so Tenantry otherwise blocks the move.
	AllowMoveAnnotation = "tenancy.cluster.x-k8s.io/allow-move"
	// ReplaceMachineAnnotation on a TenantCluster names one of its workers, or a kubeadm control-plane Machine that never
	// got a Node. Tenantry deletes that Machine, which Cluster API then replaces, and removes the annotation.
	ReplaceMachineAnnotation = "tenancy.cluster.x-k8s.io/replace-machine"
	// CappedAnnotation is on a NamespacedTenantProfile whose parent's limit was lowered below its own.
	// It lets a move or a restore create the object again, and never changes the limit in force.
	CappedAnnotation = "tenancy.cluster.x-k8s.io/capped-by-parent"
	// DeferredRevisionAnnotation is on a TenantProfile whose revision is from an earlier release, and pins no add-on source.
	// It names the revision that would pin them as they were at the upgrade, and goes once the spec or a source changes.
	DeferredRevisionAnnotation = "tenancy.cluster.x-k8s.io/deferred-revision"
	// AdmittedAnnotation on a TenantAccessRequest is the webhook's proof of when it admitted that request.
	AdmittedAnnotation = "tenancy.cluster.x-k8s.io/admitted"
	// UnusedSinceAnnotation on a TenantProfileRevision is the time since which nothing has needed it.
	UnusedSinceAnnotation = "tenancy.cluster.x-k8s.io/unused-since"
)

// Annotations on a Cluster.
const (
	// RevisionAnnotation on a Cluster names the TenantProfileRevision that it is built from.
	RevisionAnnotation = "tenancy.cluster.x-k8s.io/revision"
	// NamespaceParamsAnnotation on a Cluster holds, as JSON, the namespaced params that it is built from.
	NamespaceParamsAnnotation = "tenancy.cluster.x-k8s.io/namespace-params"
	// PreviousRevisionsAnnotation on a Cluster lists, as JSON, the last few revisions that it has run. A return to one is a revert.
	PreviousRevisionsAnnotation = "tenancy.cluster.x-k8s.io/previous-revisions"
	// BeforeDeleteAnnotationPrefix begins the annotations, of a TenantCluster or its Cluster, that keep a deletion from starting.
	BeforeDeleteAnnotationPrefix = "before-delete.tenancy.cluster.x-k8s.io"
	// FormerProfilesAnnotation on a Cluster has, as JSON, the labels of the unique values that it keeps taken in profiles that it has left.
	FormerProfilesAnnotation = "tenancy.cluster.x-k8s.io/former-profiles"
	// TurnAnnotation is on a Cluster while it has a turn in its profile's rollout. A person may set it to TurnNow or
	// TurnSkip, there or on the TenantCluster.
	TurnAnnotation = "tenancy.cluster.x-k8s.io/turn"
	// TurnChecksAnnotation holds, as JSON, what must be seen to work before a turn ends. It stays on a Cluster that is passed
	// over in its turn, until that is Ready.
	TurnChecksAnnotation = "tenancy.cluster.x-k8s.io/turn-checks"
	// RolloutAnnotation on a Cluster is a copy of the TenantCluster's status.rollout, which a move or a restore drops.
	// It is there only under a profile with stages or a progress deadline.
	RolloutAnnotation = "tenancy.cluster.x-k8s.io/rollout"
	// RolloutAfterAnnotation on a Cluster holds, as JSON, the last rollout.after that has come, by pool. The control plane's key is empty.
	RolloutAfterAnnotation = "tenancy.cluster.x-k8s.io/rollout-after"
	// UpgradesAnnotation on a Cluster maps, as JSON, each expired version that its TenantCluster names to the one that took its place.
	UpgradesAnnotation = "tenancy.cluster.x-k8s.io/upgrades"
	// WaypointAnnotation on a Cluster holds, as JSON, the version that its control plane was given on the way to a later minor.
	WaypointAnnotation = "tenancy.cluster.x-k8s.io/waypoint"
	// RemovedSetsAnnotation on a ClusterResourceSet lists those of its cluster that are being removed.
	RemovedSetsAnnotation = "tenancy.cluster.x-k8s.io/removed-sets"
	// ClusterNetworkAnnotation on a Cluster holds, as JSON, the network that it keeps while its profile gives another.
	ClusterNetworkAnnotation = "tenancy.cluster.x-k8s.io/cluster-network"
	// BuiltKindsAnnotation on a Cluster lists the providers' kinds that were built for it, so that they are pruned
	// even after they have left the profile.
	BuiltKindsAnnotation = "tenancy.cluster.x-k8s.io/built-kinds"
	// AdoptionAnnotation is on the Cluster, the control plane and the infrastructure cluster of an adopted cluster.
	// It holds, as JSON, the names that the cluster's objects had, and keep.
	AdoptionAnnotation = "tenancy.cluster.x-k8s.io/adoption"
	// DetachingAnnotation is on a Cluster while tenantry detach takes it out of its ClusterClass, and for a moment on its
	// MachineDeployments and MachineSets.
	DetachingAnnotation = "tenancy.cluster.x-k8s.io/detaching"
	// AttachingAnnotation is on a Cluster while tenantry attach puts it back. It holds, as JSON, the topology that it is to get.
	AttachingAnnotation = "tenancy.cluster.x-k8s.io/attaching"
	// TopologyAnnotation on a Cluster holds, as JSON, the spec.topology that tenantry detach removed.
	TopologyAnnotation = "tenancy.cluster.x-k8s.io/topology"
	// OrphanedAnnotation on a Cluster records that Tenantry no longer manages it.
	OrphanedAnnotation = "tenancy.cluster.x-k8s.io/orphaned"
)

// The values of TurnAnnotation that a person sets.
const (
	// TurnNow gives the cluster a turn at once, whatever its stage and windows. Tenantry removes it once it is used.
	TurnNow = "now"
	// TurnSkip passes the cluster over for as long as it is there.
	TurnSkip = "skip"
)

// Annotations on the other objects that Tenantry builds.
const (
	// AllowDeleteAnnotation, with any value but "false", lets a guarded Cluster, control plane, infrastructure cluster or
	// pool be deleted directly.
	AllowDeleteAnnotation = "tenancy.cluster.x-k8s.io/allow-delete"
	// AppliedHashAnnotation on a built object is the hash of what Tenantry last declared for it.
	AppliedHashAnnotation = "tenancy.cluster.x-k8s.io/applied-hash"
	// ReplacesPoolAnnotation on a MachineDeployment names the removed pool whose place it takes, while that exists.
	ReplacesPoolAnnotation = "tenancy.cluster.x-k8s.io/replaces-pool"
	// InheritedReplicasAnnotation is beside ReplacesPoolAnnotation with the replicas that the MachineDeployment must
	// reach before the removed pool is deleted.
	InheritedReplicasAnnotation = "tenancy.cluster.x-k8s.io/inherited-replicas"
	// HibernatedAnnotation on a MachineDeployment holds, as JSON, the replicas and the autoscaling bounds that it is to get
	// back. It is written together with the replicas of 0, and stays until they are all back.
	HibernatedAnnotation = "tenancy.cluster.x-k8s.io/hibernated"
	// CapacityAnnotation holds, as JSON, what each machine of the annotated object counts toward a TenantQuota.
	// Tenantry sets it on pools and control planes while their namespace has a quota.
	CapacityAnnotation = "tenancy.cluster.x-k8s.io/capacity"
	// ResourceNameAnnotation is beside ResourceLabel, and repeats the object's name. Someone's copy of the object has
	// another, and so is not pruned.
	ResourceNameAnnotation = "tenancy.cluster.x-k8s.io/object-name"
	// KubeconfigHashAnnotation on the autoscaler's pod changes with the kubeconfig, which the program reads only once.
	KubeconfigHashAnnotation = "tenancy.cluster.x-k8s.io/kubeconfig-hash"
)

// Annotations on a MachinePool.
const (
	// PoolSpecAnnotation is the hash of the provider's pool object, whatever its size. That object has it too.
	PoolSpecAnnotation = "tenancy.cluster.x-k8s.io/pool-spec"
	// PoolTemplateAnnotation on the provider's pool object has, as JSON, that object for any size. A pool that waits for a
	// change is resized from it.
	PoolTemplateAnnotation = "tenancy.cluster.x-k8s.io/pool-template"
	// PoolRolloutAnnotation holds, as JSON, what has been seen of a new or changed pool until its Nodes show that it works.
	PoolRolloutAnnotation = "tenancy.cluster.x-k8s.io/pool-rollout"
	// CloudMaxAnnotation is the size to which the cloud may grow the pool, and so what the pool counts as at least.
	// On the provider's pool object, it is the size that the object was given.
	CloudMaxAnnotation = "tenancy.cluster.x-k8s.io/cloud-max"
	// CloudMinAnnotation is beside CloudMaxAnnotation with the pool's lower bound.
	CloudMinAnnotation = "tenancy.cluster.x-k8s.io/cloud-min"
)

// Annotations on a Machine of a KubeadmControlPlane.
const (
	// EtcdQuorumHookAnnotation is a pre-terminate hook. It is on a Machine with no Node while etcd could not do without its member.
	EtcdQuorumHookAnnotation = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/tenantry-etcd-quorum"
	// EtcdMemberAnnotation names the etcd member of a Machine that is being deleted and never had a Node. Tenantry has put
	// that name into status.nodeRef, so that KubeadmControlPlane removes the member.
	EtcdMemberAnnotation = "tenancy.cluster.x-k8s.io/etcd-member"
)

// Finalizer is on TenantClusters and TenantProfiles.
const Finalizer = "tenancy.cluster.x-k8s.io/finalizer"

// Field managers.
const (
	// FieldManager owns the fields that Tenantry declares.
	FieldManager = "tenantry"
	// HandOverFieldManager owns the replicas that Tenantry does not declare, so that no apply resets them.
	HandOverFieldManager = "tenantry-handover"
)

// KubeconfigsRole is the Role, in each namespace that has TenantClusters, that may get their kubeconfig Secrets.
const KubeconfigsRole = "tenantry-kubeconfigs"

// RBAC verbs.
const (
	// VerbManageMachines on tenantclusters allows what could get round a node limit.
	VerbManageMachines = "manage-machines"
	// VerbAdmin on a TenantCluster allows a login to its workload cluster as administrator.
	VerbAdmin = "admin"
	// VerbView on a TenantCluster allows a login that can only read.
	VerbView = "view"
	// VerbRaiseLimits on namespacedtenantprofiles allows a limit above the parent's.
	VerbRaiseLimits = "raise-limits"
)
