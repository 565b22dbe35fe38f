// Package pace says what may change now. From a blueprint and the live groups of machines it gives each group's target:
// the order of an upgrade, replicas within the node limit and the quota, hibernation, and the removal of pools.
// The version rules live here. It is pure, and imports blueprint, snapshot and what they import.
//
// End gives where each group ends up, and Next what may change now. A group counts toward a bound as the template that is
// written, and not the template that the spec asks for. During a rollout, its capacity stays at the larger of the two machine
// types. Waypoint derives each step of an upgrade over several minors from what runs, and from the step that the Cluster records.
//
// Whether a cluster sleeps follows from its spec and the time. Each pool is sized as if it had never slept, from the size in its
// annotation, so an edit means the same asleep and awake. The result is then either stored while the replicas go to 0, or granted
// as far as the limit allows. After hibernation, Tenantry manages spec.replicas until the pool is back at its saved size. If
// another field manager takes the field first, the saved size is discarded.
//
// In a rename, a new pool with no replicas starts at the old pool's size, and stays at least that large until the old pool has
// gone. In a cluster above its limit, the old pool keeps its machines and the cluster stalls with LimitReached, unless removing
// the old machines makes room for all the new ones.
package pace

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// Decision is what a cluster's groups are to be.
type Decision struct {
	// Blueprint is what the targets are of. If that is a version on the way to a later one, Destination is the later one.
	Blueprint   *blueprint.Blueprint
	Destination string
	// Waypoint is the Blueprint's version if the control plane gets it, or has got it, only on its way to the Destination.
	Waypoint string
	// UpgradeHooks are the annotations that keep it from going on to the Destination.
	UpgradeHooks []string
	// Targets are the control plane's, and then the workers' by pool and failure domain.
	Targets []Target
	// Removals are the live groups whose pool is no longer declared.
	Removals []Removal
	// Adoption is nil for a cluster that Tenantry built.
	Adoption *snapshot.Adoption
	// Autoscaler is nil if Tenantry runs none, and before SetAutoscaler.
	Autoscaler *Autoscaler
	// Recheck is when time alone ends a MachinePool's rollout. It is zero if it does not.
	Recheck time.Time
}

// Target is what one group is to be.
type Target struct {
	ID   snapshot.GroupID
	Name string
	// Live is nil for a group that does not exist yet.
	Live *snapshot.Group
	// Pool is nil for the control plane, and ControlPlane for a worker group.
	Pool         *blueprint.Pool
	ControlPlane *unstructured.Unstructured
	// Hosted is true of a control plane that does not run on machines.
	Hosted bool

	Spec snapshot.MachineSpec
	// Templates are those of Spec. One is nil if the group keeps a template that the blueprint no longer gives.
	Templates   blueprint.Templates
	HealthCheck *v1.HealthCheck
	// RolloutAfter has a worker group replace the machines that are older.
	RolloutAfter metav1.Time
	// Deferred says why Spec is still the live one.
	Deferred Deferral
	// CannotJoin is true of a kubeadm pool on an older minor than its control plane, which cannot add machines.
	CannotJoin bool

	Replicas Replicas
	Quota    QuotaUsage
	// Bounds are nil unless the pool is autoscaled.
	Bounds *snapshot.Bounds
	// Rollout is what a MachinePool is to record, or nil.
	Rollout *snapshot.PoolRollout
	// Reported is what the provider says of an autoscaled group's machines. The caller reads it, once it knows the template.
	Reported autoscaler.Platform
	// Predecessor is the removed pool whose place the group takes, for as long as that exists.
	Predecessor string

	// Asleep is true of a group that hibernation takes to zero. Hibernated is the size that it stores until it is all back.
	Asleep     bool
	Hibernated *snapshot.Hibernated
	// WaitsForAutoscaler is true of a group that is to sleep once the autoscaler has stopped. It is not written until then.
	WaitsForAutoscaler bool
	// CannotWake says why the group could not get its machines back after hibernation, or is empty.
	CannotWake string
}

// Key names the group's object.
func (t Target) Key() snapshot.Key {
	if t.ID.IsControlPlane() {
		return snapshot.KeyOf(t.ControlPlane)
	}
	return t.ID.Key(t.Name)
}

// Deferral is why a group keeps its version and templates.
type Deferral string

// The reasons to wait. Only the first two can end by themselves.
const (
	// DeferredForUpgrade keeps machines until the control plane and the pools before theirs have taken their change.
	DeferredForUpgrade Deferral = "Upgrade"
	// DeferredForQuota keeps machines whose successors would take more of a quota than it has left.
	DeferredForQuota Deferral = "Quota"
	// DeferredCannotJoin keeps machines whose successors could not join the cluster.
	DeferredCannotJoin Deferral = "CannotJoin"
	// DeferredNoDowngrade keeps machines that run a newer version than their pool names.
	DeferredNoDowngrade Deferral = "NoDowngrade"
	// DeferredOtherKind keeps a MachinePool whose machine type is now of another of the provider's kinds.
	DeferredOtherKind Deferral = "OtherKind"
)

// Next returns what may change now. A version that the control plane cannot take is an error.
func Next(final *blueprint.Blueprint, groups snapshot.Groups) (*Decision, error) {
	bp, err := atWaypoint(final, groups)
	if err != nil {
		return nil, err
	}
	step, err := ordered(bp, groups, nil)
	if err != nil {
		return nil, err
	}
	if bp != final {
		step.Destination = final.Version
		step.UpgradeHooks = groups.UpgradeHooks
		if isAtWaypoint(groups) || version.Minor(bp.Version) > version.Minor(groups.ControlPlane.Spec.Version) {
			step.Waypoint = bp.Version
		}
	}
	step.keepWaitingGroups()
	step.followPoolRollouts(groups.Now)
	step.paceRemovals(bp.Limit, groups)
	return step, nil
}

// ordered returns the targets in their order, and within the limit and the quota.
func ordered(bp *blueprint.Blueprint, groups snapshot.Groups, shortOfQuota []string) (*Decision, error) {
	step, err := asked(bp, groups)
	if err != nil {
		return nil, err
	}
	step.orderChanges(groups, shortOfQuota)
	step.holdCloudMax()
	step.fit(groups)
	step.waitForQuota()
	// The change of a pool that comes later may be what makes room.
	short := slices.DeleteFunc(step.poolsShortOfQuota(), func(pool string) bool { return slices.Contains(shortOfQuota, pool) })
	if len(short) > 0 && slices.ContainsFunc(step.Targets, func(t Target) bool { return t.Deferred == DeferredForUpgrade }) {
		return ordered(bp, groups, append(shortOfQuota, short...))
	}
	return step, nil
}

// End returns where the cluster ends up once nothing waits any more, with the replicas that there is room for now.
func End(bp *blueprint.Blueprint, groups snapshot.Groups) (*Decision, error) {
	groups.AutoscalerRuns = false
	step, err := asked(bp, groups)
	if err != nil {
		return nil, err
	}
	step.fit(groups)
	return step, nil
}

// asked returns the targets that the blueprint asks for, whatever room there is.
func asked(bp *blueprint.Blueprint, groups snapshot.Groups) (*Decision, error) {
	if groups.Adoption != nil {
		bp = bp.WithNames(groups.Adoption.NamesInUse())
	}
	controlPlane, err := controlPlaneTarget(bp, groups)
	if err != nil {
		return nil, err
	}
	step := &Decision{Blueprint: bp, Targets: []Target{controlPlane}, Removals: removals(bp, groups), Adoption: groups.Adoption}
	predecessors := pairPools(bp, groups, step.Removals)
	for i := range bp.Pools {
		targets, err := poolTargets(bp, &bp.Pools[i], groups)
		if err != nil {
			return nil, fmt.Errorf("pool %s: %w", bp.Pools[i].Name, err)
		}
		sizePool(bp, targets, predecessors[bp.Pools[i].Name], groups)
		step.Targets = append(step.Targets, targets...)
	}
	if bp.Asleep {
		step.hibernatePools(groups)
	}
	return step, nil
}

// fit grants the targets the replicas that the limit and the quota have room for.
func (s *Decision) fit(groups snapshot.Groups) {
	s.setQuotaUsage(groups)
	s.fitLimit(s.Blueprint.Limit, groups)
	s.finishWaking()
}

// Workers are the targets of the pools.
func (s *Decision) Workers() []Target { return s.Targets[1:] }

func controlPlaneTarget(bp *blueprint.Blueprint, groups snapshot.Groups) (Target, error) {
	object, templates, err := bp.ControlPlane()
	if err != nil {
		return Target{}, err
	}
	// A provider that was given a version with no v may refuse one with it.
	if live := groups.ControlPlane; live != nil && live.BareVersion {
		object.Object["spec"].(map[string]any)["version"] = strings.TrimPrefix(bp.Version, "v")
	}
	t := Target{
		Name: object.GetName(), Live: groups.ControlPlane, ControlPlane: object, Hosted: bp.ControlPlaneMachineType == nil,
		Spec: snapshot.MachineSpec{Version: bp.Version}, Templates: templates,
	}
	if !t.Hosted {
		t.Spec.Machine.Name, _ = controlplane.MachineTemplateRef(object)["name"].(string)
		t.HealthCheck = bp.Profile.ControlPlane.HealthCheck
	}
	t.keepAdopted(groups.Adoption)
	t.Replicas = controlPlaneReplicas(bp, t.Live)
	return t, nil
}

func poolTargets(bp *blueprint.Blueprint, pool *blueprint.Pool, groups snapshot.Groups) ([]Target, error) {
	var targets []Target
	for _, id := range snapshot.GroupIDs(pool) {
		t := Target{ID: id, Live: groups.Get(id), Pool: pool, HealthCheck: pool.HealthCheck, RolloutAfter: bp.RolloutAfter[pool.Name]}
		if t.Live != nil {
			t.Name = t.Live.Key.Name
		} else {
			t.Name = groups.NameOf(id, bp.Tenant.Name)
		}
		var err error
		if t.Templates, err = bp.PoolTemplates(*pool, id.FailureDomain, t.Name, string(pool.Version)); err != nil {
			return nil, err
		}
		t.Spec = snapshot.SpecFrom(string(pool.Version), t.Templates)
		t.keepAdopted(groups.Adoption)
		t.keepPoolRecords()
		t.CannotJoin = cannotJoin(t, bp.Version)
		targets = append(targets, t)
	}
	return targets, nil
}

// IsEmpty reports whether the group has no machines, and is to have none. One that is missing, or that was scaled down
// by hand, is about to be repaired.
func (t Target) IsEmpty() bool { return t.Replicas.Want == 0 && t.Live != nil && t.Live.IsEmpty() }
