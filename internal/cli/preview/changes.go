package preview

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/adoption"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// decide adds to the cluster the next reconcile's changes, and those that the manager paces over later ones.
func (w *world) decide(ctx context.Context, state pipeline.Forecast, c *Cluster, wait Wait) (*pipeline.Forecast, error) {
	f, err := w.plan(ctx, state)
	switch {
	case err != nil:
		return nil, err
	case f.Stall != nil && wait == "":
		c.Blocked = f.Stall.Message
		return f, nil
	case f.Stall != nil:
		c.note("it would stall when its turn comes: %s", f.Stall)
		return f, nil
	}

	c.addSteps(f, wait)
	if len(f.Step.UpgradeHooks) > 0 {
		c.note("%s", pace.DescribeHooks(f.Step.Destination, f.Step.UpgradeHooks))
	} else if f.Step.Destination != "" {
		c.note("it goes through %s to %s, and each minor replaces its machines", f.Step.Blueprint.Version, f.Step.Destination)
	}
	if f.Step.Destination != "" || slices.ContainsFunc(f.Step.Targets, func(t pace.Target) bool { return t.Deferred == pace.DeferredForUpgrade }) {
		if err := w.addEnd(ctx, f, c, cmp.Or(wait, WaitsForUpgrade)); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(f.Step.Targets, func(t pace.Target) bool { return t.WaitsForAutoscaler }) {
		c.note("its pools go to zero once its autoscaler has stopped")
		if err := w.addEnd(ctx, f, c, wait); err != nil {
			return nil, err
		}
	}
	c.addRemovals(f.Step, wait)
	c.addNotes(f)
	if f.Inputs.Groups.Adoption.IsPending() {
		c.note("it would be adopted, with no machine replaced or removed")
		if adoption.HasClass(f.Observed) {
			c.note("nothing is written for now: %s", adoption.RunDetach(f.Observed.Cluster))
		}
	}
	if !w.hidden.HasAny("ConfigMap", "Secret") {
		for _, why := range leftOut(f.Desired) {
			c.note("%s", why)
		}
	}
	return f, nil
}

// addEnd adds what is left to do once nothing waits any more.
func (w *world) addEnd(ctx context.Context, next *pipeline.Forecast, c *Cluster, wait Wait) error {
	end, err := next.End(ctx, w, w)
	if err == nil {
		err = w.leaveOutHidden(end)
	}
	if err == nil && end.Stall == nil {
		c.addSteps(end, wait)
	}
	return err
}

func (w *world) plan(ctx context.Context, state pipeline.Forecast) (*pipeline.Forecast, error) {
	f := &state
	f.Server = w.dryRun
	f.AssumeDetached = true
	if err := f.Decide(ctx, w, w); err != nil {
		return f, err
	}
	return f, w.leaveOutHidden(f)
}

// leaveOutHidden plans without the objects that the user may not read, which would seem to be missing.
func (w *world) leaveOutHidden(f *pipeline.Forecast) error {
	if f.Live == nil || len(w.hidden) == 0 || f.Inputs.Groups.Adoption.IsPending() {
		return nil
	}
	f.Desired.Objects = slices.DeleteFunc(f.Desired.Objects, func(o render.Object) bool { return w.hidden.Has(o.GetKind()) })
	var err error
	f.Stall = nil
	if f.Plan, err = plan.Make(f.PlanInput()); errors.As(err, &f.Stall) {
		return nil
	}
	return err
}

// bookkeeping are Tenantry's own records. A change of those alone is no change.
var bookkeeping = []string{
	v1.RevisionAnnotation, v1.NamespaceParamsAnnotation, v1.PreviousRevisionsAnnotation, v1.FormerProfilesAnnotation, v1.TurnAnnotation, v1.TurnChecksAnnotation,
	v1.RolloutAnnotation, v1.RolloutAfterAnnotation, v1.BuiltKindsAnnotation, v1.AdoptionAnnotation, v1.CapacityAnnotation,
	v1.PoolSpecAnnotation, v1.PoolRolloutAnnotation, v1.PoolTemplateAnnotation, v1.WaypointAnnotation, v1.RemovedSetsAnnotation,
}

func (c *Cluster) addSteps(f *pipeline.Forecast, wait Wait) {
	for _, step := range f.Plan.Steps {
		if step.Role == render.RoleWorkers && step.Group == nil {
			continue // A removed pool is shown as a whole.
		}
		change := Change{Action: step.Action, Kind: step.Object.GetKind(), Name: step.Object.GetName(), WaitsFor: wait, MayReplaceMachines: step.Effect == impact.MayReplace}
		change.Fields = slices.DeleteFunc(step.Changes(), func(field plan.FieldChange) bool {
			return slices.Contains(bookkeeping, strings.TrimPrefix(field.Path, "metadata.annotations."))
		})
		if step.Action == plan.HandOver {
			change.Action = plan.Update
		}
		if step.Group != nil && slices.Contains(step.Fields, "spec.replicas") {
			change.RemovedMachines = impact.Removed(*step.Group).Names
			change.Machines = slices.Clone(change.RemovedMachines)
		}
		if step.Effect == impact.Replaces {
			change.ReplacesMachines = true
			change.Machines = append(change.Machines, impact.Replaced(*step.Group).Names...)
		}
		if t := step.Group; t != nil && t.ID.IsMachinePool && t.Live != nil && len(t.Live.Machines) == 0 {
			change.Instances = impact.Removed(*t).Count
			if step.Effect != impact.InPlace && t.Spec != t.Live.Spec {
				change.Instances = t.Live.Current
			}
		}
		slices.Sort(change.Machines)
		c.addNew(change)
	}
}

func (c *Cluster) addRemovals(step *pace.Decision, wait Wait) {
	for _, r := range step.Removals {
		if r.Group.Deleting {
			continue
		}
		machines := slices.Sorted(slices.Values(impact.MachinesOf(r.Group).Names))
		change := Change{Action: plan.Delete, Kind: r.Group.Key.Kind, Name: r.Group.Key.Name, WaitsFor: wait, ReplacesMachines: true, Machines: machines, RemovedMachines: machines}
		change.Instances = impact.MachinesOf(r.Group).Count - int64(len(machines))
		if !r.Delete {
			change.WaitsFor = cmp.Or(wait, WaitsForPools)
		}
		c.addNew(change)
		if r.KeptAwake != "" {
			c.note("pool %s keeps its machines until the cluster wakes: %s", r.Group.ID.Pool, r.KeptAwake)
		}
		if r.KeptByLimit {
			c.note("pool %s keeps its machines until there is room for their successors", r.Group.ID.Pool)
		}
	}
}

func (c *Cluster) addNotes(f *pipeline.Forecast) {
	for _, t := range f.Step.Targets {
		if at := impact.ScheduledRollout(f.Step.Blueprint, t.ID.Pool); at.After(f.Inputs.Now) && impact.Kept(t).Count > 0 {
			c.ReplacesLater = true
			c.note("at %s, its rollout.after replaces the machines of %s: %d", at.UTC().Format(time.RFC3339), t.Key(), impact.Kept(t).Count)
		}
		if r := t.Replicas; r.CappedByLimit() {
			c.note("%s gets %d of %d machines until there is room: %s", t.Key(), r.Granted, r.Want, cmp.Or(t.Quota.Shortage, f.Choice.Blueprint.Limit.String()))
		}
		if t.Quota.KeepsCapacity {
			c.ReplacesLater = c.ReplacesLater || t.Deferred == pace.DeferredForQuota || t.Replicas.Withheld
			c.note("%s keeps its machines and their capacity until there is room: %s", t.Key(), t.Quota.Shortage)
		}
		if t.Deferred != "" && t.Deferred != pace.DeferredForUpgrade && t.Deferred != pace.DeferredForQuota {
			c.note("pool %s keeps its machines, which cannot be replaced at %s", t.ID.Pool, t.Pool.Version)
		}
	}
	for _, taken := range f.Plan.Conflicts {
		c.note("%s", stall.NameConflict(taken))
	}
}

// addNew leaves out what an earlier change does already, and an update that changes only who owns a field.
func (c *Cluster) addNew(change Change) {
	for _, earlier := range c.Changes {
		if earlier.Action != change.Action || earlier.Kind != change.Kind || earlier.Name != change.Name {
			continue
		}
		change.Fields = slices.DeleteFunc(change.Fields, func(field plan.FieldChange) bool {
			return slices.ContainsFunc(earlier.Fields, func(done plan.FieldChange) bool { return reflect.DeepEqual(done, field) })
		})
		if len(change.Fields) == 0 {
			return
		}
		isRemoved := func(machine string) bool { return slices.Contains(earlier.RemovedMachines, machine) }
		change.Machines = slices.DeleteFunc(change.Machines, isRemoved)
		change.RemovedMachines = slices.DeleteFunc(slices.Clone(change.RemovedMachines), isRemoved)
	}
	if change.Action != plan.Update || len(change.Fields) > 0 {
		c.Changes = append(c.Changes, change)
	}
}
