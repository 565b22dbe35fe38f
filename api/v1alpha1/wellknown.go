package v1alpha1

// Labels.
const (
	// BuiltForLabel marks an object that Tenantry built. Its value is the TenantCluster's name.
	BuiltForLabel = "tenancy.cluster.x-k8s.io/built-for"
	// PoolLabel names the pool of a MachineDeployment and of its Machines.
	PoolLabel = "tenancy.cluster.x-k8s.io/pool"
	// AddonLabel names the add-on that a ClusterResourceSet or a Secret delivers.
	AddonLabel = "tenancy.cluster.x-k8s.io/addon"
	// ProfileLabel names the profile that a TenantProfileRevision is a copy of.
	ProfileLabel = "tenancy.cluster.x-k8s.io/profile"
	// ShapeLabel has one value on all Nodes of equal machine type, labels and taints.
	ShapeLabel = "node.cluster.x-k8s.io/shape"
	// LimitsLabel, set to LimitsExempt on a Namespace, keeps the limit webhook out of it.
	LimitsLabel = "tenancy.cluster.x-k8s.io/limits"
	// LimitsExempt is the only value of LimitsLabel that has an effect.
	LimitsExempt = "exempt"
)

// Annotations.
const (
	// InitializedAnnotation on a TenantCluster records that its control plane once came up.
	// While it is there, a missing Cluster, infrastructure cluster or control plane is not built again.
	InitializedAnnotation = "tenancy.cluster.x-k8s.io/initialized"
	// BootstrappedAnnotation on a TenantCluster records that it has left bootstrap mode.
	BootstrappedAnnotation = "tenancy.cluster.x-k8s.io/bootstrapped"
	// RevisionAnnotation on a Cluster names the TenantProfileRevision that it is built from.
	RevisionAnnotation = "tenancy.cluster.x-k8s.io/revision"
	// NamespaceParamsAnnotation on a Cluster holds, as JSON, the namespaced params that it is built from.
	NamespaceParamsAnnotation = "tenancy.cluster.x-k8s.io/namespace-params"
	// TurnAnnotation is on a Cluster while it has a turn in its profile's rollout.
	TurnAnnotation = "tenancy.cluster.x-k8s.io/turn"
	// TurnChecksAnnotation is beside TurnAnnotation. It holds, as JSON, what must be seen to work before the turn ends.
	TurnChecksAnnotation = "tenancy.cluster.x-k8s.io/turn-checks"
	// BuiltKindsAnnotation on a Cluster lists the providers' kinds that were built for it, so that they are pruned
	// even after they have left the profile.
	BuiltKindsAnnotation = "tenancy.cluster.x-k8s.io/built-kinds"
	// ReplacesPoolAnnotation on a MachineDeployment names the removed pool whose place it takes, while that exists.
	ReplacesPoolAnnotation = "tenancy.cluster.x-k8s.io/replaces-pool"
	// InheritedReplicasAnnotation is beside ReplacesPoolAnnotation with the replicas that the MachineDeployment must
	// reach before the removed pool is deleted.
	InheritedReplicasAnnotation = "tenancy.cluster.x-k8s.io/inherited-replicas"
	// OrphanedAnnotation on a Cluster records that Tenantry no longer manages it.
	OrphanedAnnotation = "tenancy.cluster.x-k8s.io/orphaned"
	// AppliedHashAnnotation on a built object is the hash of what Tenantry last declared for it.
	AppliedHashAnnotation = "tenancy.cluster.x-k8s.io/applied-hash"
	// CappedAnnotation is on a NamespacedTenantProfile whose parent's limit was lowered below its own.
	// It lets a move or a restore create the object again, and never changes the limit in force.
	CappedAnnotation = "tenancy.cluster.x-k8s.io/capped-by-parent"
	// UnusedSinceAnnotation on a TenantProfileRevision is the time since which nothing has needed it.
	UnusedSinceAnnotation = "tenancy.cluster.x-k8s.io/unused-since"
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

// RBAC verbs.
const (
	// VerbManageMachines on tenantclusters allows what could get round a node limit.
	VerbManageMachines = "manage-machines"
	// VerbRaiseLimits on namespacedtenantprofiles allows a limit above the parent's.
	VerbRaiseLimits = "raise-limits"
)
