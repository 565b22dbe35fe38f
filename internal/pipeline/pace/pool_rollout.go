package pace

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// defaultSettleSeconds is longer than an auto scaling group waits, by default, between two batches of an instance refresh.
const defaultSettleSeconds = 360

// keepPoolRecords starts a MachinePool's target from what it records. One with no hash has been compared by its adoption.
func (t *Target) keepPoolRecords() {
	if !t.ID.IsMachinePool || t.Live == nil {
		return
	}
	t.Rollout = t.Live.Rollout
	if t.Live.Spec.PoolSpec == "" {
		live := *t.Live
		live.Spec.PoolSpec = t.Spec.PoolSpec
		t.Live = &live
	}
}

// ChangesProviderKind is true of a MachinePool that would need another kind of provider object, which none can be given.
func (t Target) ChangesProviderKind() bool {
	return t.ID.IsMachinePool && t.Live != nil && t.Live.Spec.Machine.GroupKind != t.Spec.Machine.GroupKind
}

// followPoolRollouts begins, continues or ends the record of each MachinePool.
func (s *Decision) followPoolRollouts(now time.Time) {
	for i := range s.Targets {
		t := &s.Targets[i]
		switch {
		case !t.ID.IsMachinePool:
		case t.Live == nil:
			t.Rollout = &snapshot.PoolRollout{}
		case t.Spec != t.Live.Spec:
			t.Rollout = t.newRollout()
		case t.Rollout != nil:
			var ends time.Time
			t.Rollout, ends = t.continuedRollout(now)
			if !ends.IsZero() && (s.Recheck.IsZero() || ends.Before(s.Recheck)) {
				s.Recheck = ends
			}
		}
	}
}

func (t Target) newRollout() *snapshot.PoolRollout {
	g := t.Live
	nodes := g.Progress.NodeVersions
	hasVersionAlready := slices.ContainsFunc(nodes, func(node string) bool { return version.ReachedByManaged(node, t.Spec.Version) })
	rollout := &snapshot.PoolRollout{Replaces: true, Nodes: g.Progress.Nodes, Settles: g.Spec.Version == t.Spec.Version || hasVersionAlready}
	if oldest := slices.MinFunc(append(slices.Clip(g.RollsFrom), g.Spec.Version), version.Compare); oldest != t.Spec.Version {
		rollout.From = oldest
	}
	return rollout
}

// continuedRollout is nil once the pool has shown that its spec works. The time is when it will have, or zero.
func (t Target) continuedRollout(now time.Time) (*snapshot.PoolRollout, time.Time) {
	g := t.Live
	rollout := *g.Rollout
	if g.IsEmpty() && g.Progress.IsWritten {
		return &snapshot.PoolRollout{}, time.Time{} // There is nothing left to replace, and nothing to judge by yet.
	}
	if rollout.State != g.Progress.State {
		rollout.State = g.Progress.State
		rollout.Since = metav1.NewTime(now).Rfc3339Copy()
	}
	if !g.Progress.IsWritten || !g.Progress.IsReady || !g.Observed {
		return &rollout, time.Time{}
	}
	settleTime := time.Duration(cmp.Or(t.Pool.Type.MachinePool.SettleSeconds, defaultSettleSeconds)) * time.Second
	ends := rollout.Since.Add(settleTime)
	if !rollout.Settles || !now.Before(ends) {
		return nil, time.Time{}
	}
	if rollout.State != g.Rollout.State {
		return &rollout, time.Time{} // The time starts once the record is written, which a pause may put off.
	}
	return &rollout, ends
}
