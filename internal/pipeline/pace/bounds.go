package pace

import (
	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// setBounds shares a pool's autoscaling bounds among its groups, and moves replicas once, to a bound that the tenant has
// set or moved past them. Shares are even, but a group keeps a larger maximum while it uses it and the pool's total allows.
func setBounds(targets []Target, pool v1.Autoscaling) {
	// kept are the replicas that the maximums must make room for.
	kept := make([]int64, len(targets))
	excess := -int64(pool.Max)
	for i := range targets {
		t := &targets[i]
		t.Bounds = &snapshot.Bounds{Min: int64(limits.Share(pool.Min, i, len(targets))), Max: int64(limits.Share(pool.Max, i, len(targets)))}
		r := &t.Replicas
		was := t.liveBounds()
		isNew := t.Live == nil && !r.Initial
		if isNew || t.entersBounds() || (was != nil && t.Bounds.Min > was.Min) {
			r.Want = max(r.Want, t.Bounds.Min)
		}
		switch {
		case t.entersBounds():
			kept[i] = r.Want
		case was != nil:
			kept[i] = min(r.Want, was.Max) // Replicas that were put above it by hand cost the other groups nothing.
		default:
			kept[i] = min(r.Want, t.Bounds.Max)
		}
		// The autoscaler may take a group to its minimum at any time.
		kept[i] = max(kept[i], t.Bounds.Min)
		excess += kept[i]
	}

	var borrowed int64
	for i := range targets {
		above := max(0, kept[i]-targets[i].Bounds.Max)
		cut := min(above, max(0, excess))
		kept[i] = kept[i] - cut
		excess = excess - cut
		targets[i].Bounds.Max += above - cut
		borrowed += above - cut
	}
	// The others lend what they do not use, and their last machine only if they must: the autoscaler skips a maximum of 0.
	for _, floor := range []int64{1, 0} {
		for i := len(targets) - 1; i >= 0; i-- {
			lent := min(borrowed, max(0, targets[i].Bounds.Max-max(kept[i], floor)))
			targets[i].Bounds.Max = targets[i].Bounds.Max - lent
			borrowed = borrowed - lent
		}
	}

	for i := range targets {
		t := &targets[i]
		if was := t.liveBounds(); t.entersBounds() || (was != nil && t.Bounds.Max < was.Max) {
			t.Replicas.Want = min(t.Replicas.Want, t.Bounds.Max)
		}
	}
}

// entersBounds is true of replicas that come from where these bounds did not apply: a predecessor, or the same pool
// before it had autoscaling. The autoscaler sets no size outside the bounds, so it could not bring them in.
func (t Target) entersBounds() bool {
	return t.Replicas.Inherited || (t.Live != nil && t.Live.LacksAutoscaling)
}

// IsOutsideBounds reports whether an autoscaled group stays outside its bounds, as after it was scaled by hand.
func (t Target) IsOutsideBounds() bool {
	return t.HasAutoscaler() && t.Live != nil && (t.Replicas.Want < t.Bounds.Min || t.Replicas.Want > t.Bounds.Max)
}

// liveBounds are nil for bounds that were edited by hand: putting those back moves nothing.
func (t Target) liveBounds() *snapshot.Bounds {
	if t.Live == nil {
		return nil
	}
	return t.Live.Bounds
}

// delayMinimum has a raised minimum rise with the replicas, so that the rest of the move is not forgotten.
func (t *Target) delayMinimum() {
	if t.Bounds == nil {
		return
	}
	reached := t.Replicas.Granted
	if was := t.liveBounds(); was != nil {
		reached = max(reached, was.Min)
	}
	t.Bounds.Min = min(t.Bounds.Min, reached)
}
