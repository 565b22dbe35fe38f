package impact

import (
	"slices"

	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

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

// Removed are the machines that reaching a target scales down: those that Cluster API would pick as they stand now.
func Removed(t pace.Target) Machines {
	if t.Live == nil || t.Hosted {
		return Machines{}
	}
	all := MachinesOf(t.Live)
	// Replicas that have no machine yet are given up first.
	count := max(0, min(all.Count, t.Live.Replicas)-t.Replicas.Want)
	if t.ID.IsMachinePool {
		return Machines{Count: count} // Its cloud picks them.
	}
	return Machines{Count: count, Names: all.Names[:min(count, int64(len(all.Names)))]}
}

// Kept are the machines that reaching a target does not scale down.
func Kept(t pace.Target) Machines {
	return keptExcept(t, func(snapshot.Machine) bool { return false })
}

// Replaced are the kept machines that a change with the effect Replaces costs. Going back spares those that have the
// target's spec already.
func Replaced(t pace.Target) Machines {
	return keptExcept(t, func(m snapshot.Machine) bool {
		if !t.ID.IsControlPlane() {
			return t.Live.Spec != t.Spec && m.Spec == t.Spec
		}
		if t.Live.Spec.Version != t.Spec.Version {
			return m.Spec.Version == t.Spec.Version
		}
		// An earlier change replaces it, and this one can only call that off.
		return m.Outdated
	})
}

func keptExcept(t pace.Target, isSpared func(snapshot.Machine) bool) Machines {
	if t.Live == nil || t.Hosted {
		return Machines{}
	}
	removed := Removed(t).Count
	if len(t.Live.Machines) == 0 {
		return Machines{Count: t.Live.Current - removed}
	}
	return named(slices.DeleteFunc(slices.Clone(t.Live.Machines[removed:]), isSpared))
}

func named(machines []snapshot.Machine) Machines {
	out := Machines{Count: int64(len(machines))}
	for _, m := range machines {
		out.Names = append(out.Names, m.Name)
	}
	return out
}
