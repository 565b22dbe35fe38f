package impact

import (
	"slices"

	"github.com/tenantry-io/tenantry/internal/limits"
)

// Blocker is why Cluster API could not do to a pool all that a change asks for.
type Blocker struct {
	Kind BlockerKind
	Pool string
}

// BlockerKind tells blockers apart.
type BlockerKind string

// The kinds of blockers. The first four are of a kubeadm pool on an older minor than its control plane.
const (
	// CannotAddMachines is true of every such pool.
	CannotAddMachines BlockerKind = "CannotAddMachines"
	// CannotGrow is true of one that is asked to grow, or is autoscaled.
	CannotGrow BlockerKind = "CannotGrow"
	// StrandsMachines is true if the change replaces machines whose successors could not join.
	StrandsMachines BlockerKind = "StrandsMachines"
	// StrandsRollout is true if a rollout that is under way could no longer finish.
	StrandsRollout BlockerKind = "StrandsRollout"
	// SurgeOverflows is true of a maxSurge so large that Cluster API would never start a rollout.
	SurgeOverflows BlockerKind = "SurgeOverflows"
	// ChangesProviderKind is true of a MachinePool whose machine type is of another kind than its provider's object.
	ChangesProviderKind BlockerKind = "ChangesProviderKind"
)

// Has reports whether a pool has a blocker of that kind.
func (a *Assessment) Has(kind BlockerKind, pool string) bool {
	return slices.Contains(a.Blockers, Blocker{Kind: kind, Pool: pool})
}

func (c GroupChange) blockers() []Blocker {
	t := c.To
	var found []Blocker
	add := func(kind BlockerKind, applies bool) {
		if applies {
			found = append(found, Blocker{Kind: kind, Pool: t.ID.Pool})
		}
	}
	add(CannotAddMachines, t.CannotJoin)
	add(CannotGrow, t.CannotJoin && (t.Bounds != nil || t.Replicas.Grows()))
	replaces := c.Effect == Replaces || (c.Effect == MayReplace && t.ID.IsMachinePool)
	fallsBehind := t.CannotJoin && c.From != nil && !c.From.CannotJoin
	// A pool with no Node has none to lose, but would stay empty on a minor at which no machine can join.
	staysEmpty := fallsBehind && t.Replicas.Want > 0 && t.Live != nil && !t.Live.HasNodes()
	add(StrandsMachines, replaces && (t.WouldStrand() || staysEmpty))
	add(StrandsRollout, fallsBehind && t.WouldStrand())
	add(SurgeOverflows, t.Pool != nil && limits.Overflows(t.Pool.Rollout.MaxSurge, t.Replicas.Want))
	add(ChangesProviderKind, t.ChangesProviderKind() && (c.From == nil || !c.From.ChangesProviderKind()))
	return found
}
