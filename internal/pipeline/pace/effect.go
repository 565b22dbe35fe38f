package pace

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// Effect is what a change does to a group's machines. The values are in order of severity.
type Effect int

// The effects.
const (
	InPlace Effect = iota
	// MayReplace is the effect of a new rule, such as a health check, that replaces the machines that it finds wanting.
	MayReplace
	Replaces
)

// Compare says what going from one target of a group to another does to its machines.
func Compare(from, to Target) Effect {
	if to.Hosted {
		return InPlace
	}
	if from.Spec != to.Spec || to.RolloutAfter.After(from.RolloutAfter.Time) {
		return Replaces
	}
	if to.ID.IsControlPlane() {
		before, after := from.ControlPlane.Object["spec"].(map[string]any), to.ControlPlane.Object["spec"].(map[string]any)
		if controlplane.SurelyReplacesMachines(before, after) {
			return Replaces
		}
		if controlplane.ReplacesMachines(before, after) {
			return MayReplace
		}
	}
	if ChangesHealthCheck(from, to) {
		return MayReplace
	}
	return InPlace
}

// ChangesHealthCheck reports whether the group gets a new or another health check. Losing one replaces nothing.
func ChangesHealthCheck(from, to Target) bool {
	return to.HealthCheck != nil && !equality.Semantic.DeepEqual(from.HealthCheck, to.HealthCheck)
}

// EffectOfField says what changing one field of the group's live object, such as {"spec", "version"}, does to its machines.
func (t Target) EffectOfField(path []string) Effect {
	switch {
	case t.Hosted:
	case !t.ID.IsControlPlane():
		if slices.Equal(path, []string{"spec", "rollout", "after"}) {
			return Replaces
		}
		inMachineSpec := len(path) > 3 && slices.Equal(path[:3], []string{"spec", "template", "spec"})
		if inMachineSpec && slices.Contains(snapshot.MachineSpecFields, path[3]) {
			return Replaces
		}
	case controlplane.MayReplaceMachines(path):
		return MayReplace
	case controlplane.FieldReplacesMachines(path):
		return Replaces
	}
	return InPlace
}

// IsEmpty reports whether the group has no machines, and is to have none. One that is missing, or that was scaled down
// by hand, is about to be repaired.
func (t Target) IsEmpty() bool { return t.Replicas.Want == 0 && t.Live != nil && t.Live.IsEmpty() }

// Machines are some of a group's machines. Names is empty if the Machines themselves are not known.
type Machines struct {
	Count int64
	Names []string
}

// MachinesOf are all of a group's machines.
func MachinesOf(g *snapshot.Group) Machines {
	if len(g.Machines) == 0 {
		return Machines{Count: g.Current}
	}
	return named(g.Machines)
}

// Removed are the machines that reaching the target scales down: those that Cluster API would pick as they stand now.
func (t Target) Removed() Machines {
	if t.Live == nil || t.Hosted {
		return Machines{}
	}
	all := MachinesOf(t.Live)
	// Replicas that have no machine yet are given up first.
	count := max(0, min(all.Count, t.Live.Replicas)-t.Replicas.Want)
	return Machines{Count: count, Names: all.Names[:min(count, int64(len(all.Names)))]}
}

// Replaced are the other machines that a change with the effect Replaces costs. Going back spares those that have the
// target's spec already.
func (t Target) Replaced() Machines {
	if t.Live == nil || t.Hosted {
		return Machines{}
	}
	removed := t.Removed().Count
	if len(t.Live.Machines) == 0 {
		return Machines{Count: t.Live.Current - removed}
	}
	return named(slices.DeleteFunc(slices.Clone(t.Live.Machines[removed:]), func(m snapshot.Machine) bool {
		if t.ID.IsControlPlane() {
			return t.Live.Spec.Version != t.Spec.Version && m.Spec.Version == t.Spec.Version
		}
		return t.Live.Spec != t.Spec && m.Spec == t.Spec
	}))
}

func named(machines []snapshot.Machine) Machines {
	out := Machines{Count: int64(len(machines))}
	for _, m := range machines {
		out.Names = append(out.Names, m.Name)
	}
	return out
}

// Change is one group's end target before and after an edit.
type Change struct {
	// From is nil for a group that the edit adds.
	From   *Target
	To     Target
	Effect Effect
}

// Changes pairs the targets of two end states. before may be nil, if there was nothing to build from.
func Changes(before, after *Step) []Change {
	earlier := map[snapshot.GroupID]*Target{}
	for i := 0; before != nil && i < len(before.Targets); i++ {
		earlier[before.Targets[i].ID] = &before.Targets[i]
	}
	changes := make([]Change, len(after.Targets))
	for i, t := range after.Targets {
		changes[i] = Change{From: earlier[t.ID], To: t}
		if from := changes[i].From; from != nil {
			changes[i].Effect = Compare(*from, t)
		} else if t.Live != nil && !t.Hosted && t.Live.Spec != t.Spec {
			changes[i].Effect = Replaces
		}
	}
	return changes
}
