package pace

import (
	"cmp"
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// QuotaUsage is how one group counts toward a quota. It is zero in a namespace with none.
type QuotaUsage struct {
	// Capacity is what each machine is to count as: the larger of the old and the new, until the old machines have gone.
	Capacity limits.Amounts
	// Shortage says, as part of a sentence, why the quota keeps the group from what it is asked to be.
	Shortage string
	// KeepsCapacity is true if there is no room for machines of its new type, or of its type's new capacity.
	KeepsCapacity bool

	machineType *v1.MachineType
	// counted is the capacity that the quota counts already, or takes as given when it is first recorded.
	counted limits.Amounts
}

// Grows reports whether the group takes more room than it has, by its replicas or by their capacity.
func (t Target) Grows() bool {
	for name, amount := range t.Quota.Capacity {
		if amount > t.Quota.counted[name] {
			return true
		}
	}
	return t.Replicas.Grows()
}

// setQuotaUsage sets what each group counts as.
func (s *Decision) setQuotaUsage(groups snapshot.Groups) {
	for i := 0; i < len(s.Targets) && len(groups.Quota.Quota) > 0; i++ {
		t := &s.Targets[i]
		if t.Hosted {
			continue
		}
		machineType := s.machineTypeOf(*t)
		own := limits.AmountsOf(machineType.Capacity)
		t.Quota = QuotaUsage{Capacity: own, machineType: machineType, counted: own}
		switch {
		case t.Live == nil:
			continue
		case t.Live.Capacity == nil:
			t.Quota.counted = t.runningCapacity(s.Blueprint, groups.FormerBlueprint)
		case len(t.Live.Capacity) > 0 || t.changesTemplate():
			t.Quota.counted = t.Live.Capacity
		}
		// A group that waits gets machines of its old template, even if it has none now.
		mayGetOldMachines := t.Deferred != "" && t.changesTemplate()
		// So does a MachinePool until its provider has accepted the change.
		if t.ID.IsMachinePool {
			mayGetOldMachines = t.changesTemplate() || t.Live.MayHaveOlderMachines
		}
		hasOldMachines := !t.Live.IsEmpty() && (t.changesTemplate() || t.Live.MayHaveOlderMachines)
		if mayGetOldMachines || hasOldMachines {
			t.Quota.Capacity = own.Larger(t.Quota.counted)
		}
	}
}

// machineTypeOf is nil for a hosted control plane.
func (s *Decision) machineTypeOf(t Target) *v1.MachineType {
	if t.Pool != nil {
		return t.Pool.Type
	}
	return s.Blueprint.ControlPlaneMachineType
}

func (t Target) changesTemplate() bool { return t.Live != nil && !t.Live.Spec.HasMachinesOf(t.Spec) }

// runningCapacity is for a group that has no record yet. A pool that is changing its type is known by its machines'
// templates. An older template that no blueprint gives is taken for one of the same type as the live template.
func (t Target) runningCapacity(bp, former *blueprint.Blueprint) limits.Amounts {
	if t.Pool == nil {
		return t.Quota.Capacity
	}
	capacityOf := func(spec snapshot.MachineSpec, ifUnknown limits.Amounts) limits.Amounts {
		if spec.HasMachinesOf(t.Spec) {
			return t.Quota.Capacity
		}
		machineType := cmp.Or(t.typeThatBuilt(bp, spec), t.typeThatBuilt(former, spec))
		if machineType == nil {
			return ifUnknown
		}
		// A type of the pool's own name counts as it does now, whatever the former revision said.
		if machineType.Name == t.Pool.Type.Name {
			return t.Quota.Capacity
		}
		return limits.AmountsOf(machineType.Capacity)
	}
	live := capacityOf(t.Live.Spec, t.Quota.Capacity)
	capacity := limits.Amounts{}.Larger(live)
	for _, spec := range t.Live.OlderSpecs {
		capacity = capacity.Larger(capacityOf(spec, live))
	}
	return capacity
}

// typeThatBuilt is the machine type of which a blueprint, which may be nil, gives the pool these machines. It is nil if there is none.
func (t Target) typeThatBuilt(bp *blueprint.Blueprint, spec snapshot.MachineSpec) *v1.MachineType {
	if bp == nil {
		return nil
	}
	for i := range bp.Profile.MachineTypes {
		pool := *t.Pool
		pool.Type = &bp.Profile.MachineTypes[i]
		templates, err := bp.PoolTemplates(pool, t.ID.FailureDomain, t.Name, spec.Version)
		if err == nil && snapshot.SpecFrom(spec.Version, templates).HasMachinesOf(spec) {
			return pool.Type
		}
	}
	return nil
}

// waitForQuota has the groups whose new machine type does not fit keep their machines.
func (s *Decision) waitForQuota() {
	for i := range s.Targets {
		switch t := &s.Targets[i]; {
		case !t.Quota.KeepsCapacity || !t.changesTemplate() || t.Deferred != "":
		case t.ID.IsControlPlane():
			t.Replicas.Withheld = true // The rest of its spec may be made for the new type.
		default:
			t.Deferred = DeferredForQuota
		}
	}
}

// makesRoomInQuota is makesRoom for each bound. A machine that is deleted must also be as large as its successor, and no
// neighbour may be waiting to take its room.
func (s *Decision) makesRoomInQuota(groups snapshot.Groups, successors []Target) bool {
	allowance := groups.Quota
	used := groups.Quota.Total(groups.Scalables)
	if slices.ContainsFunc(successors, func(t Target) bool { return (&quotaRoom{quota: allowance.Quota}).unknown(&t) != "" }) {
		return false
	}
	for _, b := range allowance.Quota {
		var freed, needed, largest int64
		smallest := int64(limits.MaxAmount)
		for _, r := range s.Removals {
			if r.canShrink() && r.Replicas > 0 {
				freed = freed + r.Group.Capacity.Of(b.Resource, r.Replicas)
				smallest = min(smallest, r.Group.Capacity.Of(b.Resource, 1))
			}
		}
		for _, t := range successors {
			needed = needed + t.Quota.Capacity.Of(b.Resource, t.Replicas.Want-t.Replicas.Granted)
			largest = max(largest, t.Quota.Capacity.Of(b.Resource, 1))
		}
		above := used[b.Resource] + allowance.Lingering[b.Resource] - b.Max
		if needed == 0 || needed <= -above {
			continue
		}
		if oneForOne := above <= 0 && smallest >= largest; allowance.Contended || (!oneForOne && freed-above < needed) {
			return false
		}
	}
	return true
}

// Scalables are the cluster's objects as they are once the targets are reached and the removed pools have gone.
func (s *Decision) Scalables(groups snapshot.Groups) []limits.Scalable {
	var planned []limits.Scalable
	for _, t := range s.Targets {
		if !t.Hosted {
			planned = append(planned, limits.Scalable{Ref: t.ref(), Replicas: t.Replicas.granted(), Capacity: t.Quota.Capacity})
		}
	}
	for _, r := range s.Removals {
		if !r.KeptByLimit && r.KeptAwake == "" {
			planned = append(planned, limits.Scalable{Ref: refOf(r.Group.Key)})
		}
	}
	return withUnplanned(planned, groups)
}

// withUnplanned adds the cluster's other objects, as they are.
func withUnplanned(planned []limits.Scalable, groups snapshot.Groups) []limits.Scalable {
	isPlanned := map[limits.Ref]bool{}
	for _, object := range planned {
		isPlanned[object.Ref] = true
	}
	return append(planned, slices.DeleteFunc(slices.Clone(groups.Scalables), func(o limits.Scalable) bool { return isPlanned[o.Ref] })...)
}
