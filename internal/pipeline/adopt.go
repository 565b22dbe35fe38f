package pipeline

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/adoption"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Writes are the steps to take now. An adoption is one write, that of the Cluster with its record, so it either has
// happened or has not. The next plan takes over the other objects.
func (f *Forecast) Writes() []plan.Step {
	if !f.Inputs.Groups.Adoption.IsPending() {
		return f.Plan.Steps
	}
	return slices.DeleteFunc(slices.Clone(f.Plan.Steps), func(step plan.Step) bool { return step.Role != render.RoleCluster })
}

// AwaitsAdoption reports whether the TenantCluster asks to adopt a cluster, and has not yet.
func (f *Forecast) AwaitsAdoption() bool {
	in := f.Inputs
	awaitsCluster := in.Tenant.Spec.Adopt && in.Cluster == nil && !snapshot.WasInitialized(in.Tenant)
	return awaitsCluster || in.Groups.Adoption.IsPending()
}

// decideAdoption plans with a pending record, and stalls unless the result is what runs.
func (f *Forecast) decideAdoption(ctx context.Context, s stages) (err error) {
	defer func() {
		if err != nil {
			// Nothing is built from the revision, so the status does not report it.
			*f = Forecast{Inputs: f.Inputs, Observed: f.Observed}
		}
	}()
	if f.Choice, err = f.chooseForAdoption(); err != nil {
		return err
	}
	if err := f.checkNewCluster(); err != nil {
		return err
	}
	templates, err := f.recordAdoption(ctx, s.reader)
	if err != nil {
		return err
	}
	if err := f.build(ctx, s); err != nil {
		return err
	}
	return f.verifyAdoption(ctx, templates)
}

// chooseForAdoption is turns.Choose, for which the cluster is a new one.
func (f *Forecast) chooseForAdoption() (turns.Choice, error) {
	in := f.Inputs
	if in.Cluster != nil && !f.AssumeDetached && adoption.HasClass(f.Observed) {
		return turns.Choice{}, stall.New(v1.ReasonAdoptionRefused, "%s", adoption.RunDetach(in.Cluster))
	}
	if err := adoption.CheckCluster(in.Tenant, f.Observed, in.Groups); err != nil {
		return turns.Choice{}, err
	}
	in.Cluster = nil
	in.Recorded = nil
	in.Tenant = in.Tenant.DeepCopy()
	delete(in.Tenant.Annotations, v1.InitializedAnnotation)
	choice, err := turns.Choose(in)
	if err != nil {
		return choice, err
	}
	assigned := *choice.Blueprint
	assigned.Assigned = f.Inputs.Latest().Assigned
	choice.Blueprint = &assigned
	return choice, nil
}

// recordAdoption completes the pending record. It returns the blueprint's templates, each with the live one that it stands for.
func (f *Forecast) recordAdoption(ctx context.Context, reader observe.Reader) ([]templatePair, error) {
	groups := &f.Inputs.Groups
	cluster := f.Observed.Cluster
	record := *groups.Adoption
	record.Templates = nil
	groups.Adoption = &record
	// The machine templates come first, since a bootstrap template or the control plane may have one's name in it.
	end, err := pace.End(f.Choice.Blueprint, *groups)
	if err != nil {
		return nil, stall.New(v1.ReasonInvalidSpec, "%s", err)
	}
	pairs := pairTemplates(end, func(t pace.Target) templatePair {
		if t.ID.IsMachinePool {
			return templatePair{} // Its provider's object is taken over, and not kept beside another.
		}
		return templatePair{t.Templates.Machine, t.Live.Spec.Machine.Name}
	})
	record.Templates = keptTemplates(pairs)
	assessment, err := impact.Assess(nil, f.Choice.Blueprint, *groups)
	if err != nil {
		return nil, stall.New(v1.ReasonInvalidSpec, "%s", err)
	}
	if differences := adoption.DifferentGroups(assessment, cluster); len(differences) > 0 {
		return nil, adoption.WouldReplace(differences)
	}

	pairs = append(pairs, pairTemplates(assessment.After, func(t pace.Target) templatePair {
		return templatePair{t.Templates.Bootstrap, t.Live.Spec.Bootstrap.Name}
	})...)
	record.Templates = keptTemplates(pairs)
	checks, err := observe.HealthChecks(ctx, reader, client.ObjectKeyFromObject(cluster))
	record.HealthChecks = adoption.ReplacedHealthChecks(checks, f.Observed, assessment.After)
	return pairs, err
}

// templatePair is one of the blueprint's templates, with the name of the one that its group uses now.
type templatePair struct {
	declared *unstructured.Unstructured
	liveName string
}

// pairTemplates gives one pair for each live group that has such a template.
func pairTemplates(end *pace.Decision, pairOf func(pace.Target) templatePair) []templatePair {
	var pairs []templatePair
	for _, t := range end.Targets {
		if t.Live != nil && pairOf(t).declared != nil {
			pairs = append(pairs, pairOf(t))
		}
	}
	return pairs
}

func keptTemplates(pairs []templatePair) []snapshot.KeptTemplate {
	var kept []snapshot.KeptTemplate
	for _, pair := range pairs {
		if declared := pair.declared; declared.GetName() != pair.liveName {
			kept = append(kept, snapshot.KeptTemplate{APIVersion: declared.GetAPIVersion(), Kind: declared.GetKind(), Name: pair.liveName, For: declared.GetName()})
		}
	}
	return kept
}
