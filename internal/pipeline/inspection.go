package pipeline

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

const (
	// inspectionIsFresh is for how long an inspection stands for a cluster whose machines are going, or are to go now.
	inspectionIsFresh = 30 * time.Second
	// inspectionInterval is how often a cluster is inspected that waits for its turn, or rolls with no finding.
	inspectionInterval = time.Hour
)

// Disruption is how near a cluster is to losing machines, and so how much it needs an inspection.
type Disruption int

// The kinds of disruption, in order of urgency.
const (
	// AtRest needs no inspection, and keeps no finding: nothing would tell when that ends.
	AtRest Disruption = iota
	// Suspended is paused, stalled or passed over. It needs no inspection, and keeps its findings for when it goes on.
	Suspended
	// WaitsToReplace waits for a turn in which machines are replaced.
	WaitsToReplace
	// UnderWay is replacing machines, or is to sleep and cannot.
	UnderWay
	// AboutToReplace and AboutToSleep are of a plan that starts it.
	AboutToReplace
	AboutToSleep
)

// Disruption judges a forecast that has been decided.
func (f *Forecast) Disruption() Disruption {
	if !f.Observed.Initialized() || f.AwaitsAdoption() {
		return AtRest
	}
	if f.Plan == nil || snapshot.PauseReason(f.Inputs.Tenant, f.Observed.Cluster) != "" {
		return Suspended
	}
	workers := f.Step.Workers()
	fallsAsleep := func(t pace.Target) bool { return t.LosesMachinesInSleep() && (t.Asleep || t.WaitsForAutoscaler) }
	isEmptied := func(r pace.Removal) bool {
		return f.Step.Blueprint.Asleep && r.Group.Replicas > 0 && (r.Asleep || r.Delete)
	}
	isKeptAwake := f.Step.Blueprint.Asleep && slices.ContainsFunc(workers, pace.Target.LosesMachinesInSleep)
	isReplacing := slices.ContainsFunc(f.Step.Targets, func(t pace.Target) bool { return t.Live != nil && t.Live.IsReplacing })
	isRemoving := slices.ContainsFunc(f.Step.Removals, func(r pace.Removal) bool { return !r.Group.IsEmpty() })
	switch {
	case slices.ContainsFunc(workers, fallsAsleep), slices.ContainsFunc(f.Step.Removals, isEmptied):
		return AboutToSleep
	case slices.ContainsFunc(f.Plan.Steps, f.drains):
		return AboutToReplace
	case isKeptAwake, isReplacing, isRemoving:
		return UnderWay
	case f.Choice.Rollout.State == v1.RolloutWaiting && f.Choice.Next.ReplacedMachines > 0:
		return WaitsToReplace
	case f.Choice.Rollout.State == v1.RolloutPassedOver && !f.Step.Blueprint.Asleep:
		return Suspended
	}
	return AtRest
}

// drains is true of a step that may replace a group's machines, or that takes those of a removed pool.
func (f *Forecast) drains(step plan.Step) bool {
	if step.Group != nil || step.Role == render.RoleProviderPool {
		return step.Effect != impact.InPlace
	}
	return slices.ContainsFunc(f.Step.Removals, func(r pace.Removal) bool { return r.Group.Key == step.Key() && !r.Group.IsEmpty() })
}

// NextInspection is when the cluster is to be inspected, after the last inspection, which may be nil. It is zero for never.
func (d Disruption) NextInspection(last *snapshot.Inspection, now time.Time) time.Time {
	switch {
	case d <= Suspended:
		return time.Time{}
	case last == nil || last.At.IsZero():
		return now
	case d == WaitsToReplace, d == UnderWay && !last.HasFindings():
		return last.At.Add(inspectionInterval)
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
