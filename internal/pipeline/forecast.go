// Package pipeline takes one TenantCluster through the stages in the packages below it, up to a plan, and writes
// nothing. The controller applies the result, and tenantry plan prints it. It imports every stage but apply and status.
//
// Some reads cannot come first, because a stage decides what to read: an adopted cluster's templates, the revision's sources and
// what was delivered of them, what the autoscaler needs, and the live objects of the rendered names. All are in Forecast.build,
// and reach render as its Dependencies. A pending adoption has a branch of its own, decideAdoption.
package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Forecast is one cluster as it was read, and what is to be written.
type Forecast struct {
	Inputs   turns.Inputs
	Observed *snapshot.Observed
	// Server is an uncached client. Only an adoption, for its dry runs, and an adopted cluster need it.
	Server client.Client
	// Kubeconfigs watches those of the clusters for which Tenantry runs an autoscaler. Nil, they are taken not to change.
	Kubeconfigs *observe.Sources
	// AssumeDetached plans the adoption of a Cluster that is yet to be taken out of its ClusterClass. It must not be applied.
	AssumeDetached bool

	// Decide sets these as far as it gets. It ends with either a Plan or a Stall.
	Choice  turns.Choice
	Step    *pace.Decision
	Desired *render.Desired
	Live    *snapshot.Objects
	Plan    *plan.Plan
	Stall   *stall.Error

	// chosen is the Choice's blueprint before it was paced.
	chosen *blueprint.Blueprint
	// placement is nil once the Cluster is built from the profile.
	placement *snapshot.Placement
}

// Observe reads a cluster's state, and decides nothing.
func Observe(ctx context.Context, reader observe.Reader, tenant *v1.TenantCluster, now time.Time) (*Forecast, error) {
	state, err := observe.ReadState(ctx, reader, tenant, now)
	return &Forecast{Inputs: turns.Inputs(state.Inputs), Observed: state.Observed, placement: state.Placement}, err
}

// stages are what one call of Decide reads through and paces by.
type stages struct {
	reader  observe.Reader
	sources Sources
	// pacer is pace.Next, or pace.End to see where the cluster ends up.
	pacer func(*blueprint.Blueprint, snapshot.Groups) (*pace.Decision, error)
}

// Decide plans the cluster. It returns an error only if something could not be read.
func (f *Forecast) Decide(ctx context.Context, reader observe.Reader, sources Sources) error {
	decide := f.decideNormal
	if f.AwaitsAdoption() {
		decide = f.decideAdoption
	}
	if err := decide(ctx, stages{reader, sources, pace.Next}); !errors.As(err, &f.Stall) {
		return err
	}
	if f.Stall.Reason == v1.ReasonInvalidSpec && f.Inputs.Revision == "" {
		// A cluster that was edited together with its profile may fit the revision that is about to be stored.
		f.Stall = turns.NotStored(f.Inputs.Profile)
	}
	return nil
}

// End plans a decided cluster again, from the revision that was chosen, as if nothing had to wait. The Forecast is left as it is.
func (f *Forecast) End(ctx context.Context, reader observe.Reader, sources Sources) (*Forecast, error) {
	again := &Forecast{Inputs: f.Inputs, Observed: f.Observed, Server: f.Server, Kubeconfigs: f.Kubeconfigs, Choice: f.Choice}
	again.Choice.Blueprint = f.chosen
	if err := again.build(ctx, stages{reader, sources, pace.End}); !errors.As(err, &again.Stall) {
		return again, err
	}
	return again, nil
}

// decideNormal is for a cluster that Tenantry builds, or has adopted.
func (f *Forecast) decideNormal(ctx context.Context, s stages) (err error) {
	// Choose the revision that the cluster may have now.
	if f.Choice, err = turns.Choose(f.Inputs); err != nil {
		return err
	}
	if err := f.checkNewCluster(); err != nil {
		return err
	}
	f.Inputs.Groups.FormerBlueprint = f.formerBlueprint()
	return f.build(ctx, s)
}

// formerBlueprint tells a new quota what runs in a cluster that is just leaving its revision. It is nil otherwise.
func (f *Forecast) formerBlueprint() *blueprint.Blueprint {
	in := f.Inputs
	isUncounted := len(in.Groups.Quota.Quota) > 0 && slices.ContainsFunc(in.Groups.Workers, func(g *snapshot.Group) bool { return g.Capacity == nil })
	if !isUncounted || in.Recorded == nil || in.Recorded.Name == f.Choice.Record.Revision {
		return nil
	}
	former, _ := blueprint.Resolve(in.Current())
	return former
}

// build takes the chosen blueprint to a plan. It reads again wherever what to read follows from the stage before.
func (f *Forecast) build(ctx context.Context, s stages) error {
	// Read the templates and health checks that an adopted cluster came with.
	adopted, err := f.readAdopted(ctx, s.reader)
	if err != nil {
		return err
	}

	// Decide what may change now: the order of an upgrade, and replicas within the limit and the quota.
	f.chosen = f.Choice.Blueprint
	if f.Step, err = s.pacer(f.chosen, f.Inputs.Groups); err != nil {
		return stall.New(v1.ReasonInvalidSpec, "%s", err)
	}
	f.Choice.Blueprint = f.Step.Blueprint
	f.Choice.Recheck = turns.Earliest(f.Choice.Recheck, f.Step.Recheck)

	// Read what the objects are made from, and render them.
	dependencies, err := ReadDependencies(ctx, s.sources, f.Step.Blueprint)
	if err != nil {
		return err
	}
	f.Choice.Record.Waypoint = f.Step.Waypoint
	dependencies.Record = f.Choice.Record
	if dependencies.Delivered, err = observe.ReadDelivered(ctx, s.reader, f.Step.Blueprint); err != nil {
		return err
	}
	if err := f.readForAutoscaler(ctx, s.reader); err != nil {
		return err
	}
	if f.Desired, err = render.Objects(f.Step, dependencies); err != nil {
		return stall.New(v1.ReasonInvalidSpec, "%s", err)
	}

	// Read those objects as they are, and plan the writes.
	if f.Live, err = observe.ReadObjects(ctx, s.reader, snapshot.Inputs(f.Inputs), f.Observed, f.Desired.Unstructured()); err != nil {
		return err
	}
	if f.Plan, err = plan.Make(f.PlanInput()); err != nil {
		return err
	}
	// If the plan replaces the machines of the control plane and of a pool, plan again with the pools waiting.
	if !f.Inputs.Groups.ControlPlaneChanges && f.replacesControlPlaneAndPool() {
		f.Inputs.Groups.ControlPlaneChanges = true
		f.Choice.Blueprint = f.chosen
		return f.build(ctx, s)
	}
	return f.pruneAdopted(ctx, adopted)
}

func (f *Forecast) replacesControlPlaneAndPool() bool {
	var controlPlane, pool bool
	for _, step := range f.Plan.Steps {
		if t := step.Group; t != nil && t.ID.IsControlPlane() {
			controlPlane = controlPlane || step.Effect == impact.Replaces
		} else if t != nil && t.Live != nil {
			pool = pool || t.Spec != t.Live.Spec
		}
	}
	return controlPlane && pool
}

// PlanInput is what the plan is made from.
func (f *Forecast) PlanInput() plan.Input {
	return plan.Input{Blueprint: f.Choice.Blueprint, Step: f.Step, Desired: f.Desired, Observed: f.Observed, Live: f.Live}
}
