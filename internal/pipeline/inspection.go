package pipeline

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

const (
	// inspectionIsFresh is for how long an inspection stands for a cluster whose machines are going, or are to go now.
	inspectionIsFresh = 30 * time.Second
	// inspectWhileWaiting is how often a cluster that waits for its turn is inspected.
	inspectWhileWaiting = time.Hour
)

// Disruption is how near a cluster is to losing machines, and so how much it needs an inspection.
type Disruption int

// The kinds of disruption.
const (
	// AtRest needs no inspection, and keeps no finding: nothing would tell when that ends.
	AtRest Disruption = iota
	// WaitsToReplace waits for a turn in which machines are replaced.
	WaitsToReplace
	// UnderWay is rolling, or is to sleep and cannot.
	UnderWay
	// AboutToReplace and AboutToSleep are of a plan that starts it.
	AboutToReplace
	AboutToSleep
)

// Disruption judges a forecast whose plan may be written.
func (f *Forecast) Disruption() Disruption {
	if !f.Observed.Initialized() || f.AwaitsAdoption() {
		return AtRest
	}
	workers := f.Step.Workers()
	switch {
	case slices.ContainsFunc(workers, func(t pace.Target) bool { return isAwake(t) && (t.Asleep || t.WaitsForAutoscaler) }):
		return AboutToSleep
	case slices.ContainsFunc(f.Plan.Steps, func(s plan.Step) bool { return s.Group != nil && s.Effect != impact.InPlace }):
		return AboutToReplace
	case f.Choice.Rollout.State == v1.RolloutRolling, f.Step.Blueprint.Asleep && slices.ContainsFunc(workers, isAwake):
		return UnderWay
	case f.Choice.Rollout.State == v1.RolloutWaiting && f.Choice.Next.ReplacedMachines > 0:
		return WaitsToReplace
	case slices.ContainsFunc(f.Step.Targets, func(t pace.Target) bool { return t.Live != nil && !t.Live.RolledOut }):
		return UnderWay
	}
	return AtRest
}

func isAwake(t pace.Target) bool {
	return t.Live != nil && t.Live.Hibernated == nil && t.Live.Replicas > 0
}

// NextInspection is when the cluster is to be inspected, after the last inspection, which may be nil. It is zero for never.
func (d Disruption) NextInspection(last *snapshot.Inspection, now time.Time) time.Time {
	switch {
	case d == AtRest, d == UnderWay && !last.HasFindings():
		return time.Time{}
	case last == nil:
		return now
	case d == WaitsToReplace:
		return last.At.Add(inspectWhileWaiting)
	}
	return last.At.Add(inspectionIsFresh)
}

// RepairsInPlace are the steps that need not wait for an inspection. The forecast must have a plan.
func (f *Forecast) RepairsInPlace() (repairs []plan.Step) {
	held := sets.New[snapshot.Key]()
	for _, step := range f.Writes() {
		costsMachines := step.Effect != impact.InPlace || (step.Group != nil && step.Group.Asleep)
		needsHeld := step.NeedsAll || held.Has(step.Key()) || held.HasAny(step.Needs...)
		if step.Repair == nil || costsMachines || needsHeld {
			held.Insert(step.Key())
		} else {
			repairs = append(repairs, step)
		}
	}
	return repairs
}
