package pace

import (
	"cmp"
	"fmt"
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
// templates. Any other template is taken for one of the group's own type.
func (t Target) runningCapacity(bp, former *blueprint.Blueprint) limits.Amounts {
	if t.Pool == nil {
		return t.Quota.Capacity
	}
	capacity := limits.Amounts{}
	for _, spec := range append([]snapshot.MachineSpec{t.Live.Spec}, t.Live.OlderSpecs...) {
		found := t.Quota.Capacity
		if !spec.HasMachinesOf(t.Spec) {
			// A type of the pool's own name counts as it does now, whatever the former revision said.
			if machineType := cmp.Or(t.typeThatBuilt(bp, spec), t.typeThatBuilt(former, spec)); machineType != nil && machineType.Name != t.Pool.Type.Name {
				found = limits.AmountsOf(machineType.Capacity)
			}
		}
		capacity = capacity.Larger(found)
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

// quotaRoom shares out what a quota has left.
type quotaRoom struct {
	quota limits.Quota
	used  limits.Amounts
	// reservedBy is the shortage of a new control plane. Workers that took its room could not start.
	reservedBy string
}

// takeCapacity makes room for the machines that the group keeps to be of their new capacity: for all, or for none.
func (room *quotaRoom) takeCapacity(t *Target) {
	c := &t.Quota
	kept := min(t.Replicas.asked(), t.Replicas.counted)
	if kept == 0 {
		return
	}
	if t.changesTemplate() && len(c.counted) > 0 {
		c.Shortage = room.unknown(t)
	}
	more := limits.Amounts{}
	for _, b := range room.quota {
		more[b.Resource] = max(0, c.Capacity.Of(b.Resource, kept)-c.counted.Of(b.Resource, kept))
		if c.Shortage == "" && more[b.Resource] > max(0, b.Max-room.used[b.Resource]) {
			c.Shortage = b.String()
		}
	}
	c.KeepsCapacity = c.Shortage != ""
	if c.KeepsCapacity {
		c.Capacity = c.counted
		return
	}
	for name, amount := range more {
		room.used[name] += amount
	}
}

// fit returns how many of that many more machines there is room for.
func (room *quotaRoom) fit(t *Target, growth int64) int64 {
	c := &t.Quota
	if growth == 0 || c.KeepsCapacity {
		return 0
	}
	isUnrecorded := t.Live != nil && len(t.Live.Capacity) == 0 && !t.Replicas.Declared && room.quota.OnCapacity() != nil
	switch {
	case room.reservedBy != "":
		c.Shortage = room.reservedBy
	case room.unknown(t) != "":
		c.Shortage = room.unknown(t)
	case isUnrecorded:
		c.Shortage = fmt.Sprintf("%s has yet to count the group's machines", room.quota.OnCapacity().Source())
	}
	if c.Shortage != "" {
		return 0
	}
	for _, b := range room.quota {
		left := max(0, b.Max-room.used[b.Resource])
		if each := t.addedCapacity().Of(b.Resource, 1); each > 0 && left/each < growth {
			growth = left / each
			c.Shortage = b.String()
		}
	}
	return growth
}

func (room *quotaRoom) take(t *Target, growth int64) {
	for name := range room.used {
		room.used[name] += t.addedCapacity().Of(name, growth)
	}
}

// addedCapacity is what one more machine needs. Replicas that are not declared are written before the capacity is.
func (t Target) addedCapacity() limits.Amounts {
	if t.Replicas.Declared {
		return t.Quota.Capacity
	}
	return t.Quota.Capacity.Larger(t.Quota.counted)
}

// unknown says why the group's machines cannot be counted, or is empty.
func (room *quotaRoom) unknown(t *Target) string {
	if b := room.quota.OnCapacity(); b != nil && len(t.Quota.machineType.Capacity) == 0 {
		return fmt.Sprintf("%s, and the machine type %s gives no capacity", b, t.Quota.machineType.Name)
	}
	return ""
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
	replaced := map[limits.Ref]bool{}
	for _, t := range s.Targets {
		if !t.Hosted {
			planned = append(planned, limits.Scalable{Ref: t.ref(), Replicas: t.Replicas.granted(), Capacity: t.Quota.Capacity})
			replaced[t.ref()] = true
		}
	}
	for _, r := range s.Removals {
		if !r.KeptByLimit {
			ref := refOf(r.Group.Key)
			planned = append(planned, limits.Scalable{Ref: ref})
			replaced[ref] = true
		}
	}
	return append(planned, slices.DeleteFunc(slices.Clone(groups.Scalables), func(o limits.Scalable) bool { return replaced[o.Ref] })...)
}
