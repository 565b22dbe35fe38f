package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	jsonpatch "gomodules.xyz/jsonpatch/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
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
)

// verifyAdoption has the API server say what it would store, and stalls if that could cost a machine.
func (f *Forecast) verifyAdoption(ctx context.Context, templates []templatePair) error {
	if len(f.Plan.Conflicts) > 0 {
		return stall.NameConflict(f.Plan.Conflicts[0])
	}
	differences, err := f.unhealthyMachines(ctx)
	if err != nil {
		return err
	}
	for _, pair := range templates {
		found, err := f.compareTemplate(ctx, pair)
		if err != nil {
			return err
		}
		differences = append(differences, found...)
	}
	for _, step := range f.Plan.Steps {
		if step.Action == plan.Create && step.IsRoot() {
			return stall.New(v1.ReasonAdoptionRefused, "%s, which the Cluster refers to, does not exist or may not be read", step.Key())
		}
		isProviderPool := step.Role == render.RoleProviderPool
		if step.Action == plan.Create && isProviderPool && f.Inputs.Groups.Adoption.HasProviderPool(step.Key().Name) {
			return stall.New(v1.ReasonAdoptionRefused, "%s, which its MachinePool refers to, does not exist or may not be read", step.Key())
		}
		if step.Action != plan.Update || (!step.IsRoot() && step.Role != render.RoleWorkers && !isProviderPool) {
			continue
		}
		found, err := f.compareObject(ctx, step)
		if err != nil {
			return err
		}
		differences = append(differences, found...)
	}
	if len(differences) > 0 {
		return adoption.WouldReplace(differences)
	}
	return nil
}

// unhealthyMachines names the Machines that the profile's health checks would replace. The cache lacks their conditions.
func (f *Forecast) unhealthyMachines(ctx context.Context) ([]string, error) {
	if !slices.ContainsFunc(f.Step.Targets, func(t pace.Target) bool { return t.HealthCheck != nil }) {
		return nil, nil
	}
	machines, err := observe.ListMachines(ctx, f.Server, client.ObjectKeyFromObject(f.Inputs.Tenant))
	return impact.Unhealthy(f.Step, machines), err
}

func (f *Forecast) compareTemplate(ctx context.Context, pair templatePair) ([]string, error) {
	tenant := f.Inputs.Tenant
	live, err := observe.Object(ctx, f.Server, pair.declared.GroupVersionKind(), tenant.Namespace, pair.liveName)
	switch {
	case meta.IsNoMatchError(err):
		return nil, stall.NotInstalled(pair.declared.GroupVersionKind())
	case err != nil:
		return nil, err
	case live == nil:
		return nil, stall.New(v1.ReasonAdoptionRefused, "%s %s does not exist, so nothing shows what its machines were made from: restore it", pair.declared.GetKind(), pair.liveName)
	}
	if other := live.GetLabels()[v1.BuiltForLabel]; other != "" && other != tenant.Name {
		return nil, stall.New(v1.ReasonAdoptionRefused, "%s was built for TenantCluster %s, which may delete it: give this cluster a template of its own", snapshot.KeyOf(live), other)
	}
	declared := pair.declared.DeepCopy()
	declared.SetNamespace(tenant.Namespace)
	return f.dryRun(ctx, render.TemplatePolicy, live, declared)
}

func (f *Forecast) compareObject(ctx context.Context, step plan.Step) ([]string, error) {
	declared := step.Object.DeepCopy()
	if step.Group != nil {
		// The replicas have been compared, and a change of them here would only ask the node limit for room.
		if replicas, found, _ := unstructured.NestedInt64(step.Live.Object, "spec", "replicas"); found {
			declared.Object["spec"].(map[string]any)["replicas"] = replicas
		}
	}
	differences, err := f.dryRun(ctx, step.Policy, step.Live, declared)
	// A dry run of the apply does not show what is patched before it.
	i := slices.IndexFunc(step.Patch, func(op jsonpatch.Operation) bool {
		return strings.HasPrefix(op.Path, "/spec/") && !strings.HasPrefix(op.Path, "/spec/machineTemplate/metadata/")
	})
	if err == nil && len(differences) == 0 && i >= 0 && step.Role == render.RoleControlPlane {
		differences = []string{fmt.Sprintf("%s: %s", step.Key(), strings.ReplaceAll(step.Patch[i].Path[1:], "/", "."))}
	}
	return differences, err
}

// dryRun returns the fields that matter, and in which applying the declaration would give other content than live has.
func (f *Forecast) dryRun(ctx context.Context, policy render.Policy, live, declared *unstructured.Unstructured) ([]string, error) {
	stored := declared.DeepCopy()
	err := f.Server.Apply(ctx, client.ApplyConfigurationFromUnstructured(stored), client.FieldOwner(v1.FieldManager), client.ForceOwnership, client.DryRunAll)
	if err == nil {
		return adoption.Differences(policy, live, stored), nil
	}
	isInvalid := apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || strings.Contains(err.Error(), stall.SchemaMismatch)
	if !isInvalid && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("a dry run for %s: %w", snapshot.KeyOf(live), err)
	}
	// The API server refuses a second kubeadm arg of one name, and a change of an immutable field.
	if differences := adoption.DeclaredDifferences(policy, live, declared); isInvalid && len(differences) > 0 {
		return differences, nil
	}
	return nil, stall.New(v1.ReasonAdoptionRefused, "a dry run for %s was refused: %s", snapshot.KeyOf(live), err)
}
