// Package pipeline takes one TenantCluster through the stages in the packages below it, up to a plan, and writes
// nothing. The controller applies the result, and tenantry plan prints it. It imports admit and every stage but apply and status.
package pipeline

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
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
	observe.State
	// Server is an uncached client. Only an adoption, for its dry runs, and an adopted cluster need it.
	Server client.Client
	// Kubeconfigs watches those of the clusters for which Tenantry runs an autoscaler. Nil, they are taken not to change.
	Kubeconfigs *observe.Sources
	// AssumeDetached plans the adoption of a Cluster that is yet to be taken out of its ClusterClass. It must not be applied.
	AssumeDetached bool

	// Decide sets these as far as it gets. It ends with either a Plan or a Stall.
	Choice  turns.Choice
	Step    *pace.Step
	Desired *render.Desired
	Live    *snapshot.Objects
	Plan    *plan.Plan
	Stall   *stall.Error

	// adopted are the live templates and health checks from before an adoption, and compared those that it has to verify.
	adopted  map[snapshot.Key]*unstructured.Unstructured
	compared []templatePair
}

// Observe reads a cluster's state as it is now, and decides nothing.
func Observe(ctx context.Context, reader observe.Reader, tenant *v1.TenantCluster) (*Forecast, error) {
	state, err := observe.ReadState(ctx, reader, tenant, time.Now())
	return &Forecast{State: state}, err
}

// Pacer is pace.Next, or pace.End to see where the cluster ends up.
type Pacer func(*blueprint.Blueprint, snapshot.Groups) (*pace.Step, error)

// Decide plans the cluster. It returns an error only if something could not be read.
func (f *Forecast) Decide(ctx context.Context, reader observe.Reader, sources Sources, pacer Pacer) error {
	if err := f.decide(ctx, reader, sources, pacer); !errors.As(err, &f.Stall) {
		return err
	}
	if f.Inputs.Groups.Adoption.IsPending() {
		// Nothing is built from the revision, so the status does not report it.
		f.Choice, f.Step, f.Desired, f.Live, f.Plan = turns.Choice{}, nil, nil, nil, nil
	}
	if f.Stall.Reason == v1.ReasonInvalidSpec && f.Inputs.Revision == "" {
		// A cluster that was edited together with its profile may fit the revision that is about to be stored.
		f.Stall = turns.NotStored(f.Inputs.Profile)
	}
	return nil
}

// decide reads again wherever what to read follows from the stage before.
func (f *Forecast) decide(ctx context.Context, reader observe.Reader, sources Sources, pacer Pacer) (err error) {
	if f.Choice, err = f.choose(); err != nil {
		return err
	}
	if err := f.checkPlacement(); err != nil {
		return err
	}
	if err := f.readAdopted(ctx, reader); err != nil {
		return err
	}
	if f.Step, err = pacer(f.Choice.Blueprint, f.Inputs.Groups); err != nil {
		return stall.New(v1.ReasonInvalidSpec, "%s", err)
	}
	bp := f.Step.Blueprint
	f.Choice.Blueprint = bp
	if err := ReadSources(ctx, sources, bp); err != nil {
		return err
	}
	if bp.Delivered, err = observe.ReadDelivered(ctx, reader, bp); err != nil {
		return err
	}
	if err := f.readForAutoscaler(ctx, reader); err != nil {
		return err
	}
	if f.Desired, err = render.Objects(bp, f.Step); err != nil {
		return stall.New(v1.ReasonInvalidSpec, "%s", err)
	}
	if f.Live, err = observe.ReadObjects(ctx, reader, f.State, f.Desired.Unstructured()); err != nil {
		return err
	}
	if f.Plan, err = plan.Make(f.PlanInput()); err != nil {
		return err
	}
	return f.finishAdoption(ctx)
}

// PlanInput is what the plan is made from.
func (f *Forecast) PlanInput() plan.Input {
	return plan.Input{Blueprint: f.Choice.Blueprint, Step: f.Step, Desired: f.Desired, Observed: f.Observed, Live: f.Live}
}

// checkPlacement repeats what admission cannot check of a cluster that comes before its profile, or together with another.
func (f *Forecast) checkPlacement() error {
	if f.Placement == nil {
		return nil
	}
	tenant, profile := f.Inputs.Tenant, f.Inputs.Profile
	if why := admit.NotSelected(f.Placement, profile); why != "" {
		return stall.New(v1.ReasonNamespaceNotAllowed, "spec.profile: %s", why)
	}
	if why := admit.NameTaken(f.Placement, tenant, profile); why != "" {
		return stall.New(v1.ReasonNameConflict, "metadata.name: %s", why)
	}
	isNew := !tenant.Spec.Adopt && !snapshot.WasInitialized(tenant)
	if errs := admit.AboveHostedLimits(profile, tenant.Spec.ControlPlane, v1.ControlPlane{}); isNew && len(errs) > 0 {
		return stall.New(v1.ReasonInvalidSpec, "%s", blueprint.Describe(errs))
	}
	if err := admit.CheckName(tenant, profile); err != nil && f.Observed.Cluster == nil {
		return stall.New(v1.ReasonInvalidSpec, "%s", err)
	}
	return nil
}
