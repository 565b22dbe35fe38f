// Package pipeline takes one TenantCluster through resolve, render and plan, and writes nothing. The controller
// applies the result, and tenantry plan prints it. It imports observe and the pure packages.
package pipeline

import (
	"context"
	"errors"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Sources returns the manifests of some add-ons.
type Sources func(context.Context, []v1.Addon) (observe.Manifests, error)

// Forecast is how one cluster stands, and what is to be written.
type Forecast struct {
	// Inputs and Observed are set by Observe. A caller may change Inputs before Decide, to ask what an edit would do.
	Inputs   turns.Inputs
	Observed *snapshot.Observed

	// Decide sets these as far as it gets. It ends with either a Plan or a Stall.
	Choice  turns.Choice
	Desired *render.Desired
	Plan    *plan.Plan
	Stall   *stall.Error
}

// Observe reads what the TenantCluster is built from, and all that counts toward its limit.
func Observe(ctx context.Context, reader observe.Reader, tenant *v1.TenantCluster) (*Forecast, error) {
	observed, err := observe.Scalables(ctx, reader, tenant.Namespace, tenant.Name)
	if err != nil {
		return nil, err
	}
	inputs, err := observe.InputsWith(ctx, reader, tenant, observed.Cluster)
	inputs.MachineDeployments, inputs.Machines = observed.MachineDeployments, observed.Machines
	return &Forecast{Inputs: inputs, Observed: observed}, err
}

// Decide plans the cluster. It returns an error only if something could not be read.
func (f *Forecast) Decide(ctx context.Context, reader observe.Reader, sources Sources) error {
	if err := f.decide(ctx, reader, sources); !errors.As(err, &f.Stall) {
		return err
	}
	if f.Stall.Reason == v1.ReasonInvalidSpec && f.Inputs.Revision == "" {
		// A cluster that was edited together with its profile may fit the revision that is about to be stored.
		f.Stall = turns.NotStored(f.Inputs.Profile)
	}
	return nil
}

func (f *Forecast) decide(ctx context.Context, reader observe.Reader, sources Sources) (err error) {
	if f.Choice, err = turns.Choose(f.Inputs); err != nil {
		return err
	}
	if f.Observed.Cluster == nil {
		if err := f.mayBuild(ctx, reader); err != nil {
			return err
		}
	}
	bp := f.Choice.Blueprint
	if bp.Sources, err = sources(ctx, bp.Profile.Addons); err != nil {
		return err
	}
	if err := observe.Built(ctx, reader, f.Observed, bp); err != nil {
		return err
	}
	if f.Desired, err = render.Objects(bp, f.Observed); err != nil {
		return stall.New(v1.ReasonInvalidSpec, "%s", err)
	}
	if err := observe.Declared(ctx, reader, f.Observed, f.Desired); err != nil {
		return err
	}
	f.Plan, err = plan.Make(bp, f.Desired, f.Observed)
	return err
}

// mayBuild repeats what admission cannot check of a cluster that comes before its profile, or together with another.
func (f *Forecast) mayBuild(ctx context.Context, reader observe.Reader) error {
	tenant, profile := f.Inputs.Tenant, f.Inputs.Profile
	allowed, err := observe.NamespaceAllowed(ctx, reader, tenant.Namespace, profile)
	if err != nil {
		return err
	}
	if !allowed {
		return stall.New(v1.ReasonNamespaceNotAllowed, "spec.profile: the namespaceSelector of TenantProfile %s does not select the namespace %s: "+
			"use another profile, or ask the platform team", profile.Name, tenant.Namespace)
	}
	taken, err := observe.NameTaken(ctx, reader, tenant, profile)
	if taken != "" {
		return stall.New(v1.ReasonNameConflict, "metadata.name: %s", taken)
	}
	return err
}
