package admit

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Size is one version of an object that asks for nodes.
type Size struct {
	limits.Scalable
	// Cluster is the name of its Cluster.
	Cluster string
	// Pool is the label that Tenantry gives a group.
	Pool string
	// MachineTemplate names the infrastructure template of a MachineDeployment or a control plane, or hashes a MachinePool's object.
	MachineTemplate string
	// IsScale is true if the object is written through its subresource scale.
	IsScale bool
	// MaxSurge is set for a MachineDeployment with a rolling update.
	MaxSurge *intstr.IntOrString
}

func (s Size) surge() int64 {
	if s.MaxSurge == nil || s.Replicas == 0 {
		return 0
	}
	return limits.Surge(s.MaxSurge, int32(s.Replicas))
}

// Growth is a write that asks for more nodes, more surge or another capacity, in the cluster of a TenantCluster.
type Growth struct {
	// Old is zero for a create.
	New, Old Size
	Tenant   *v1.TenantCluster
	// Cluster is nil if it does not exist.
	Cluster *clusterv1.Cluster
	// Asleep is true while the cluster is to hibernate.
	Asleep bool
}

// IsLimited is false of a Cluster that only shares the TenantCluster's name, or that the TenantCluster is leaving.
func (g Growth) IsLimited() bool {
	return !snapshot.IsLeaving(g.Tenant) && (g.Cluster == nil || snapshot.IsManaged(g.Cluster, g.Tenant.Name))
}

// NeedsVerb is true of the writes that only a user with the verb manage-machines may make.
func (g Growth) NeedsVerb() bool {
	return g.New.Kind == limits.KindMachine || g.New.Kind == limits.KindMachineSet || g.ChangesCapacity() || g.New.CloudMax != g.Old.CloudMax
}

// LacksVerb is the refusal for a user without that verb.
func (g Growth) LacksVerb() *metav1.StatusCause {
	if g.ChangesCapacity() {
		return &metav1.StatusCause{Type: ReasonVerb, Field: capacityField, Message: fmt.Sprintf(
			"quotas count by this annotation, so writing it needs the verb %s on tenantclusters: change the pool's machineType instead", v1.VerbManageMachines)}
	}
	if g.New.CloudMax != g.Old.CloudMax {
		return &metav1.StatusCause{Type: ReasonVerb, Field: "metadata.annotations[" + v1.CloudMaxAnnotation + "]", Message: fmt.Sprintf(
			"limits count by this annotation, so writing it needs the verb %s on tenantclusters: change the pool's autoscaling instead", v1.VerbManageMachines)}
	}
	return &metav1.StatusCause{Type: ReasonVerb, Field: "spec.clusterName", Message: fmt.Sprintf(
		"creating or growing a %s in TenantCluster %s needs the verb %s on tenantclusters: scale a pool instead", g.New.Kind, g.Tenant.Name, v1.VerbManageMachines)}
}

// UnboundedGrowth is the refusal of a tenant's growth in a cluster that Tenantry does not manage.
func UnboundedGrowth(cluster string) *metav1.StatusCause {
	return &metav1.StatusCause{Type: ReasonVerb, Field: "spec.replicas", Message: fmt.Sprintf(
		"Tenantry does not manage Cluster %s, so no limit or quota counts its nodes, and a tenant's role cannot grow it: ask the platform team to scale it, or to adopt it", cluster)}
}

// AddsNodes reports whether the write needs room, and not only more surge.
func (g Growth) AddsNodes() bool { return g.New.Replicas > g.Old.Replicas }

// Check returns why the write is refused whatever room there is, or nil. The profile is nil if it does not exist.
func (g Growth) Check(profile *v1.TenantProfile, limit limits.Limit) *metav1.StatusCause {
	const surgeField = "spec.rollout.strategy.rollingUpdate.maxSurge"
	isDeleting := g.Tenant.DeletionTimestamp != nil || (g.Cluster != nil && g.Cluster.DeletionTimestamp != nil)
	switch surge := g.New.surge(); {
	case isDeleting && g.AddsNodes():
		return &metav1.StatusCause{Type: v1.ReasonDeleting, Field: "spec.replicas", Message: fmt.Sprintf("cluster %s is being deleted, so it cannot grow", g.Tenant.Name)}
	case g.New.IsScale && g.Old.CloudMax > 0:
		return &metav1.StatusCause{Type: "CloudAutoscaling", Field: "spec.replicas", Message: fmt.Sprintf(
			"the cloud scales pool %s: change its autoscaling in TenantCluster %s instead", g.New.Pool, g.Tenant.Name)}
	case g.Asleep && g.AddsNodes() && g.New.Kind != limits.KindControlPlane && g.New.Replicas > g.minReplicas(profile):
		return &metav1.StatusCause{Type: v1.ReasonHibernated, Field: "spec.replicas", Message: fmt.Sprintf(
			"TenantCluster %s is hibernated, so its workers cannot grow: wake it first, through its spec.hibernation", g.Tenant.Name)}
	case profile == nil:
		return &metav1.StatusCause{Type: v1.ReasonProfileNotFound, Field: "spec.replicas", Message: fmt.Sprintf(
			"the limit of TenantCluster %s is not known, because there is no TenantProfile %s: create it first", g.Tenant.Name, g.Tenant.Spec.Profile)}
	case limit.Surge != nil && surge > int64(*limit.Surge) && surge > g.Old.surge():
		return &metav1.StatusCause{Type: "Surge", Field: surgeField, Message: fmt.Sprintf(
			"a rollout would add %d machines, but TenantProfile %s allows a surge of %d: lower maxSurge", surge, profile.Name, *limit.Surge)}
	}
	return nil
}

// minReplicas is the size that a MachinePool keeps while its cluster is hibernated.
func (g Growth) minReplicas(profile *v1.TenantProfile) int64 {
	i := poolIndex(g.Tenant, g.New.Pool)
	if profile == nil || i < 0 || g.New.Kind != limits.KindMachinePool {
		return 0
	}
	machineType := blueprint.PoolMachineType(&profile.Spec, &g.Tenant.Spec.Workers[i])
	if machineType == nil {
		return 0
	}
	return blueprint.Pool{Type: machineType}.MinReplicas()
}

// NoRoom is the refusal of growth that would take the cluster from has to needs nodes.
func (g Growth) NoRoom(limit limits.Limit, has, needs int64) *metav1.StatusCause {
	return &metav1.StatusCause{Type: limits.RefusalCause, Field: "spec.replicas", Message: fmt.Sprintf(
		"TenantCluster %s would need %d nodes, but %s: it has %d, so there is room for %d more. Lower another count, or ask for a higher limit",
		g.Tenant.Name, needs, limit, has, limit.Room(has))}
}
