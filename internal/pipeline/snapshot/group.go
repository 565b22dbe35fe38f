package snapshot

import (
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
	"github.com/tenantry-io/tenantry/internal/provider/machinepool"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// GroupID names a group of machines: the control plane, a MachinePool, or one pool in one failure domain.
type GroupID struct {
	// Pool is empty for the control plane.
	Pool          string
	FailureDomain string
	// IsMachinePool tells a pool's MachinePool from the MachineDeployment that it takes the place of, or gives way to.
	IsMachinePool bool
}

// Key names the object of a pool's group.
func (id GroupID) Key(name string) Key {
	if id.IsMachinePool {
		return Key{GroupKind: MachinePoolKind.GroupKind(), Name: name}
	}
	return Key{GroupKind: MachineDeploymentKind.GroupKind(), Name: name}
}

// IsControlPlane reports whether the group is the control plane.
func (id GroupID) IsControlPlane() bool { return id.Pool == "" }

// NewName is the name under which the group's object is created.
func (id GroupID) NewName(cluster string) string {
	if id.IsControlPlane() {
		return cluster
	}
	return blueprint.DerivedName(cluster, id.Pool, id.FailureDomain)
}

// GroupIDs are the groups that a pool is to have.
func GroupIDs(pool *blueprint.Pool) []GroupID {
	if pool.IsMachinePool() {
		return []GroupID{{Pool: pool.Name, IsMachinePool: true}}
	}
	return DeploymentIDs(&pool.Pool)
}

// MaxWorkerGroups is the most groups that a cluster's pools can have. A MachinePool is one group, but is counted
// like a pool of MachineDeployments, since only the profile tells them apart.
func MaxWorkerGroups(tenant *v1.TenantCluster) int {
	count := 0
	for i := range tenant.Spec.Workers {
		count += max(1, len(tenant.Spec.Workers[i].FailureDomains))
	}
	return count
}

// possibleIDs are those that a pool has with any machine type.
func possibleIDs(pool *v1.Pool) []GroupID {
	return append(DeploymentIDs(pool), GroupID{Pool: pool.Name, IsMachinePool: true})
}

// DeploymentIDs are those of a pool of MachineDeployments, in the order of their failure domains' names.
func DeploymentIDs(pool *v1.Pool) []GroupID {
	if len(pool.FailureDomains) == 0 {
		return []GroupID{{Pool: pool.Name}}
	}
	var ids []GroupID
	for _, domain := range slices.Sorted(slices.Values(pool.FailureDomains)) {
		ids = append(ids, GroupID{Pool: pool.Name, FailureDomain: domain})
	}
	return ids
}

// MachineSpec is what a group's machines are created from. A template's name ends in the hash of its content.
type MachineSpec struct {
	Version string
	// Bootstrap is zero for a control plane, of whose Machine template only the name is known.
	Machine, Bootstrap Key
	// PoolSpec is the hash of a MachinePool's Machine, which keeps its name through every change.
	PoolSpec string
}

// SpecFrom is the spec of a pool's group that has these templates.
func SpecFrom(version string, templates blueprint.Templates) MachineSpec {
	spec := MachineSpec{Version: version, Machine: KeyOf(templates.Machine), PoolSpec: templates.PoolSpec}
	if templates.Bootstrap != nil {
		spec.Bootstrap = KeyOf(templates.Bootstrap)
	}
	return spec
}

// HasMachinesOf reports whether both specs ask the infrastructure provider for the same.
func (s MachineSpec) HasMachinesOf(other MachineSpec) bool {
	return s.Machine == other.Machine && s.PoolSpec == other.PoolSpec
}

// JoinsByKubeadm reports whether such machines cannot join a control plane of a newer minor.
func (s MachineSpec) JoinsByKubeadm() bool {
	return bootstrap.IsKubeadm(s.Bootstrap.GroupKind) && !machinepool.IsManaged(s.Machine.GroupKind)
}

// Bounds are the sizes between which an autoscaler keeps one group.
type Bounds struct {
	Min int64 `json:"min"`
	Max int64 `json:"max"`
}

// Group is a live group of machines, whatever its kind or name.
type Group struct {
	ID              GroupID
	Key             Key
	ResourceVersion string
	Deleting        bool
	// Hosted is true of a control plane that does not run on machines.
	Hosted bool

	Spec MachineSpec
	// BareVersion is true of a control plane whose spec has the version without its v.
	BareVersion bool
	// Running are the versions that its machines have or are being created with, oldest first.
	Running []string
	// RollsFrom are the versions of a pool's other MachineSets, empty ones too, until it is rolled out.
	RollsFrom []string
	// Joined are those of Running that have joined the cluster, and so cannot be taken back.
	Joined []string

	// Replicas is the number in its spec, or the size that its cloud has chosen. The others are in its status.
	Replicas, Current, Ready, UpToDate int64
	// Bounds are nil unless it has those that Tenantry last wrote.
	Bounds *Bounds
	// Hibernated is nil unless it is asleep, or has yet to get all its replicas back.
	Hibernated *Hibernated
	// These are true of a deletion timeout that is above 0, and that hibernation did not set.
	HasOwnDrainTimeout, HasOwnDetachTimeout bool
	// FromZero are the annotations in which Tenantry last described its Nodes to the autoscaler.
	FromZero map[string]string
	// LacksAutoscaling is true if Tenantry last wrote it for a pool with no autoscaling.
	LacksAutoscaling bool
	// Observed is true if its controller has seen its spec.
	Observed bool
	// RolledOut is true if it has exactly the machines that its spec asks for, all ready.
	RolledOut bool
	// IsReplacing is true from when machines begin to be replaced until their successors are ready.
	IsReplacing bool
	// Refused is true of a hosted control plane whose provider has refused its spec.
	Refused bool
	// Cause is the deepest known reason for which it is not rolled out, or empty.
	Cause string

	// Machines are those that are not being deleted, in the order in which Cluster API would scale them down.
	Machines []Machine
	// SkipsVersionCheck is true if Cluster API has been told to let machines of an older minor try to join.
	SkipsVersionCheck bool

	// Capacity is what it records that each of its machines counts toward a quota. It is nil if it has no such record.
	Capacity limits.Amounts
	// MayHaveOlderMachines is false once it is known that all its machines are of its present machine template.
	// OlderSpecs are those of a pool's machines that are known not to be.
	MayHaveOlderMachines bool
	OlderSpecs           []MachineSpec

	// Cloud is zero but for a MachinePool whose autoscaling is its cloud's job.
	Cloud CloudScaling
	// Rollout is nil but for a MachinePool that has yet to show that its spec works.
	Rollout *PoolRollout
	// Progress is what a MachinePool shows of that now.
	Progress PoolProgress

	// Shape is equal for groups of equal machine type, labels and taints.
	Shape string
	// Predecessor is the removed pool whose place it takes. Inherited are the replicas that it has yet to reach.
	Predecessor string
	Inherited   int64
}

// Counted is the number of nodes that the group counts as.
func (g *Group) Counted() int64 { return max(g.Replicas, g.Cloud.Counted) }

// ScalingUp reports whether the group may have fewer ready machines than it asks for.
func (g *Group) ScalingUp() bool { return !g.Observed || g.Ready < g.Replicas }

// IsEmpty reports whether the group has no machines and asks for none.
func (g *Group) IsEmpty() bool { return g.Replicas == 0 && g.Current == 0 }

// OldestVersion is the oldest version among the group's spec and its machines.
func (g *Group) OldestVersion() string {
	return slices.MinFunc(append(slices.Clip(g.Running), g.Spec.Version), version.Compare)
}

// spelledAs sorts versions, and gives those that are a provider's spelling of the spec's as the spec has it.
func spelledAs(spec string, versions []string) []string {
	out := make([]string, 0, len(versions))
	for _, reported := range versions {
		if version.Reached(reported, spec) {
			reported = spec
		}
		if reported != "" {
			out = append(out, reported)
		}
	}
	slices.SortFunc(out, version.Compare)
	return slices.Compact(out)
}

// HasNodes reports whether any of the group's machines has joined the cluster.
func (g *Group) HasNodes() bool {
	return g.Ready > 0 || slices.ContainsFunc(g.Machines, func(m Machine) bool { return m.HasNode })
}
