package preview

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/adoption"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// decide adds to the cluster the next reconcile's changes, and those that the manager paces over later ones.
func (w *world) decide(ctx context.Context, state observe.State, c *Cluster, wait Wait) (*pipeline.Forecast, error) {
	f, err := w.plan(ctx, state, pace.Next)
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
	if f.Step.Destination != "" {
		c.note("it goes through %s to %s, and each minor replaces its machines", f.Step.Blueprint.Version, f.Step.Destination)
	}
	if f.Step.Destination != "" || slices.ContainsFunc(f.Step.Targets, func(t pace.Target) bool { return t.Wait == pace.WaitForUpgrade }) {
		if err := w.addEnd(ctx, state, c, cmp.Or(wait, WaitsForUpgrade)); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(f.Step.Targets, func(t pace.Target) bool { return t.WaitsForAutoscaler }) {
		c.note("its pools go to zero once its autoscaler has stopped")
		if err := w.addEnd(ctx, state, c, wait); err != nil {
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
func (w *world) addEnd(ctx context.Context, state observe.State, c *Cluster, wait Wait) error {
	end, err := w.plan(ctx, state, pace.End)
	if err == nil && end.Stall == nil {
		c.addSteps(end, wait)
	}
	return err
}

// plan leaves out the objects that the user may not read, which would seem to be missing.
func (w *world) plan(ctx context.Context, state observe.State, pacer pipeline.Pacer) (*pipeline.Forecast, error) {
	f := &pipeline.Forecast{State: state, Server: w.dryRun, AssumeDetached: true}
	if err := f.Decide(ctx, w, w, pacer); err != nil || f.Live == nil || len(w.hidden) == 0 || f.Inputs.Groups.Adoption.IsPending() {
		return f, err
	}
	f.Desired.Objects = slices.DeleteFunc(f.Desired.Objects, func(o render.Object) bool { return w.hidden.Has(o.GetKind()) })
	var err error
	f.Stall = nil
	if f.Plan, err = plan.Make(f.PlanInput()); errors.As(err, &f.Stall) {
		return f, nil
	}
	return f, err
}

// bookkeeping are the annotations that come and go by themselves.
var bookkeeping = []string{v1.TurnAnnotation, v1.TurnChecksAnnotation, v1.RolloutAnnotation, v1.RolloutAfterAnnotation, v1.BuiltKindsAnnotation, v1.AdoptionAnnotation, v1.CapacityAnnotation}

func (c *Cluster) addSteps(f *pipeline.Forecast, wait Wait) {
	for _, step := range f.Plan.Steps {
		if step.Policy == render.WorkersPolicy && step.Group == nil {
			continue // A removed pool is shown as a whole.
		}
		change := Change{Action: step.Action, Kind: step.Object.GetKind(), Name: step.Object.GetName(), WaitsFor: wait, MayReplaceMachines: step.Effect == pace.MayReplace}
		change.Fields = slices.DeleteFunc(step.Changes(), func(field plan.FieldChange) bool {
			return slices.Contains(bookkeeping, strings.TrimPrefix(field.Path, "metadata.annotations."))
		})
		if step.Action == plan.HandOver {
			change.Action = plan.Update
		}
		if step.Group != nil && slices.Contains(step.Fields, "spec.replicas") {
			change.RemovedMachines = step.Group.Removed().Names
			change.Machines = slices.Clone(change.RemovedMachines)
		}
		if step.Effect == pace.Replaces {
			change.ReplacesMachines, change.Machines = true, append(change.Machines, step.Group.Replaced().Names...)
		}
		slices.Sort(change.Machines)
		c.addNew(change)
	}
}

func (c *Cluster) addRemovals(step *pace.Step, wait Wait) {
	for _, r := range step.Removals {
		if r.Group.Deleting {
			continue
		}
		machines := slices.Sorted(slices.Values(pace.MachinesOf(r.Group).Names))
		change := Change{Action: plan.Delete, Kind: r.Group.Key.Kind, Name: r.Group.Key.Name, WaitsFor: wait, ReplacesMachines: true, Machines: machines, RemovedMachines: machines}
		if !r.Delete {
			change.WaitsFor = cmp.Or(wait, WaitsForPools)
		}
		c.addNew(change)
		if r.KeptByLimit {
			c.note("pool %s keeps its machines until there is room for their successors", r.Group.ID.Pool)
		}
	}
}

func (c *Cluster) addNotes(f *pipeline.Forecast) {
	for _, t := range f.Step.Targets {
		if r := t.Replicas; r.CappedByLimit() {
			c.note("%s gets %d of %d machines until there is room: %s", t.Key(), r.Granted, r.Want, cmp.Or(t.Charge.Shortage, f.Choice.Blueprint.Limit.String()))
		}
		if t.Charge.KeepsCapacity {
			c.note("%s keeps its machines and their capacity until there is room: %s", t.Key(), t.Charge.Shortage)
		}
		if t.Wait != "" && t.Wait != pace.WaitForUpgrade && t.Wait != pace.WaitForQuota {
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
		change.Machines, change.RemovedMachines = slices.DeleteFunc(change.Machines, isRemoved), slices.DeleteFunc(slices.Clone(change.RemovedMachines), isRemoved)
	}
	if change.Action != plan.Update || len(change.Fields) > 0 {
		c.Changes = append(c.Changes, change)
	}
}
