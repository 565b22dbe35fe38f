package preview

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// decide adds to the cluster the next reconcile's changes, and those that the manager paces over later ones.
func (w *world) decide(ctx context.Context, f *pipeline.Forecast, c *Cluster, wait Wait) error {
	if err := f.Decide(ctx, w, w.manifests); err != nil {
		return err
	}
	if f.Desired != nil && len(w.hidden) > 0 {
		if err := w.replan(ctx, f); err != nil {
			return err
		}
	}
	if f.Stall == nil {
		c.add(f, wait)
		if !w.hidden.HasAny("ConfigMap", "Secret") {
			for _, why := range leftOut(f.Desired) {
				c.note("%s", why)
			}
		}
	}
	if f.Stall == nil && len(f.Desired.Upgrading) > 0 {
		// With no MachineDeployment in sight, no pool is held at the version that it has.
		unpaced, upgraded := *f.Observed, *f
		unpaced.MachineDeployments = nil
		var err error
		if upgraded.Desired, err = render.Objects(f.Choice.Blueprint, &unpaced); err != nil {
			return err
		}
		if err := w.replan(ctx, &upgraded); err != nil {
			return err
		}
		if upgraded.Stall == nil {
			c.add(&upgraded, cmp.Or(wait, WaitsForUpgrade))
		}
	}
	if f.Stall != nil && wait == "" {
		c.Blocked = f.Stall.Message
	} else if f.Stall != nil {
		c.note("it would stall when its turn comes: %s", f.Stall)
	}
	return nil
}

// replan plans the objects that the user may read. The others would seem to be missing.
func (w *world) replan(ctx context.Context, f *pipeline.Forecast) error {
	f.Stall = nil
	err := observe.Declared(ctx, w, f.Observed, f.Desired)
	if err == nil {
		f.Desired.Objects = slices.DeleteFunc(f.Desired.Objects, func(o render.Object) bool { return w.hidden.Has(o.GetKind()) })
		f.Plan, err = plan.Make(f.Choice.Blueprint, f.Desired, f.Observed)
	}
	if errors.As(err, &f.Stall) {
		return nil
	}
	return err
}

func (c *Cluster) add(f *pipeline.Forecast, wait Wait) {
	for _, step := range f.Plan.Steps {
		change := Change{Action: step.Action, Kind: step.Object.GetKind(), Name: step.Object.GetName(), WaitsFor: wait, ReplacesMachines: step.ReplacesMachines}
		change.Fields = slices.DeleteFunc(step.Changes(), func(field plan.FieldChange) bool { return field.Path == "metadata.annotations."+v1.TurnAnnotation })
		if step.Action == plan.HandOver {
			change.Action = plan.Update
		}
		if step.ReplacesMachines {
			change.Machines = machinesOf(f.Observed, step.Role, change.Name)
		}
		c.addNew(change)
	}
	for _, name := range f.Plan.Removing {
		if f.Observed.MachineDeployment(name).DeletionTimestamp == nil {
			c.addNew(Change{
				Action: plan.Delete, Kind: limits.KindMachineDeployment, Name: name, WaitsFor: cmp.Or(wait, WaitsForPools),
				ReplacesMachines: true, Machines: machinesOf(f.Observed, render.RolePool, name),
			})
		}
	}
	for _, hold := range f.Plan.Held {
		c.note("%s gets %d of %d machines until there is room: %s", hold.Object, hold.Granted, hold.Want, f.Choice.Blueprint.Limit)
	}
	for _, taken := range f.Plan.Conflicts {
		c.note("%s", plan.Conflict(taken))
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
	}
	if change.Action != plan.Update || len(change.Fields) > 0 {
		c.Changes = append(c.Changes, change)
	}
}

func machinesOf(observed *snapshot.Observed, role render.Role, owner string) []string {
	label := clusterv1.MachineDeploymentNameLabel
	if role == render.RoleControlPlane {
		label = clusterv1.MachineControlPlaneNameLabel
	}
	var names []string
	for _, machine := range observed.Machines {
		if machine.DeletionTimestamp == nil && machine.Labels[label] == format.MustFormatValue(owner) {
			names = append(names, machine.Name)
		}
	}
	return names
}
