package render

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Policy is how an object is written and deleted.
type Policy struct {
	Role  Role
	Phase Phase
	Owner Owner
	// Guarded is true if a write carries the resourceVersion. A stale one could reset replicas, or take a Cluster back
	// to an earlier revision or past a pause.
	Guarded bool
	Pruning Pruning
}

// Role is what an object is to its cluster.
type Role string

// The roles.
const (
	RoleResource       Role = "Resource"
	RoleInfrastructure Role = "Infrastructure"
	RoleControlPlane   Role = "ControlPlane"
	RoleCluster        Role = "Cluster"
	RoleTemplate       Role = "Template"
	RoleKeptTemplate   Role = "KeptTemplate"
	RoleWorkers        Role = "Workers"
	RoleProviderPool   Role = "ProviderPool"
	RoleHealthCheck    Role = "HealthCheck"
	RoleAddonSecret    Role = "AddonSecret"
	RoleAddonSet       Role = "AddonSet"
	RoleAutoscaler     Role = "Autoscaler"
)

// Phase is when an object is first written.
type Phase int

// The phases, in order. A Cluster that comes before the objects it refers to makes Cluster API wait half a minute, and
// the later ones need the Cluster's UID.
const (
	PhaseResources Phase = iota
	PhaseInfrastructure
	PhaseControlPlane
	PhaseCluster
	PhaseTemplates
	PhaseWorkers
	PhaseProviderPools
	PhaseHealthChecks
	PhaseAddonSecrets
	PhaseAddonSets
	PhaseAutoscaler
)

// Owner is the owner reference that Tenantry sets.
type Owner int

// The owners.
const (
	// NoOwner is for the objects that take the TenantCluster's name, and cannot be built again once they have run.
	NoOwner Owner = iota
	OwnedByCluster
	// OwnedByClusterLater is for the objects that come before the Cluster. As its dependents, they are deleted after it.
	OwnedByClusterLater
)

// Pruning says when an object that is no longer declared is deleted.
type Pruning int

// The kinds of pruning.
const (
	// PruneNever also covers groups of machines, whose removal is paced, and what Cluster API deletes with them.
	PruneNever Pruning = iota
	PruneAtOnce
	// PruneWhenUnreferenced waits until no group or MachineSet refers to the object.
	PruneWhenUnreferenced
	// PruneWithAddon keeps the object while its add-on is declared and cannot be built.
	PruneWithAddon
)

// The policies of the objects that Tenantry builds.
var (
	ResourcePolicy       = Policy{Role: RoleResource, Phase: PhaseResources, Owner: OwnedByClusterLater, Pruning: PruneAtOnce}
	InfrastructurePolicy = Policy{Role: RoleInfrastructure, Phase: PhaseInfrastructure}
	ControlPlanePolicy   = Policy{Role: RoleControlPlane, Phase: PhaseControlPlane, Guarded: true}
	ClusterPolicy        = Policy{Role: RoleCluster, Phase: PhaseCluster, Guarded: true}
	TemplatePolicy       = Policy{Role: RoleTemplate, Phase: PhaseTemplates, Owner: OwnedByCluster, Pruning: PruneWhenUnreferenced}
	WorkersPolicy        = Policy{Role: RoleWorkers, Phase: PhaseWorkers, Owner: OwnedByCluster, Guarded: true}
	ProviderPoolPolicy   = Policy{Role: RoleProviderPool, Phase: PhaseProviderPools, Owner: OwnedByCluster}
	HealthCheckPolicy    = Policy{Role: RoleHealthCheck, Phase: PhaseHealthChecks, Owner: OwnedByCluster, Pruning: PruneAtOnce}
	AddonSecretPolicy    = Policy{Role: RoleAddonSecret, Phase: PhaseAddonSecrets, Owner: OwnedByCluster, Pruning: PruneWithAddon}
	AddonSetPolicy       = Policy{Role: RoleAddonSet, Phase: PhaseAddonSets, Owner: OwnedByCluster, Pruning: PruneWithAddon}
	AutoscalerPolicy     = Policy{Role: RoleAutoscaler, Phase: PhaseAutoscaler, Owner: OwnedByCluster, Pruning: PruneAtOnce}
)

// PolicyOf is the policy of a live object that has Tenantry's labels and is no longer declared.
func PolicyOf(live *unstructured.Unstructured) Policy {
	switch _, isDerived := snapshot.CutHash(live.GetName()); {
	case live.GetAnnotations()[v1.ResourceNameAnnotation] == live.GetName():
		return ResourcePolicy
	case snapshot.IsAutoscalerObject(live):
		return AutoscalerPolicy
	case !isDerived:
	case strings.HasSuffix(live.GetKind(), clusterv1.TemplateSuffix), live.GetLabels()[v1.BootstrapConfigLabel] != "":
		return TemplatePolicy
	case live.GetLabels()[v1.AddonLabel] != "":
		return AddonSetPolicy
	case live.GetKind() == snapshot.HealthCheckKind.Kind:
		return HealthCheckPolicy
	}
	return Policy{}
}

// IsRoot reports whether the policy is that of the Cluster, the control plane or the infrastructure cluster.
func (p Policy) IsRoot() bool {
	return p.Role == RoleCluster || p.Role == RoleControlPlane || p.Role == RoleInfrastructure
}
