package pipeline

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// readAdopted reads the templates and health checks that an adopted cluster came with. The record forgets those that
// have been deleted and are not in use, so that it never claims another object of the same name.
func (f *Forecast) readAdopted(ctx context.Context, reader observe.Reader) (map[snapshot.Key]*unstructured.Unstructured, error) {
	groups := &f.Inputs.Groups
	namespace := f.Inputs.Tenant.Namespace
	if groups.Adoption == nil {
		return nil, nil
	}
	record := *groups.Adoption
	record.Templates = nil
	record.HealthChecks = nil
	adopted := map[snapshot.Key]*unstructured.Unstructured{}
	for _, kept := range groups.Adoption.Templates {
		live, err := observe.Object(ctx, reader, kept.GroupVersionKind(), namespace, kept.Name)
		if observe.IgnoreNotInstalled(err) != nil {
			return nil, err
		}
		if live != nil {
			adopted[kept.Key()] = live
		}
		// A restore may bring a group after its Cluster.
		if live != nil || f.Observed.UsesTemplate(kept.Key()) || !isRolledOut(*groups) {
			record.Templates = append(record.Templates, kept)
		}
	}
	for _, name := range groups.Adoption.HealthChecks {
		live, err := observe.Object(ctx, reader, snapshot.HealthCheckKind, namespace, name)
		if err != nil {
			return nil, err
		}
		if live != nil {
			adopted[snapshot.KeyOf(live)] = live
			record.HealthChecks = append(record.HealthChecks, name)
		}
	}
	groups.Adoption = &record
	return adopted, nil
}

// isRolledOut reports whether the control plane and every adopted group exist, and have only the machines of their spec.
func isRolledOut(groups snapshot.Groups) bool {
	return groups.ControlPlane != nil && groups.ControlPlane.RolledOut && !slices.ContainsFunc(groups.Adoption.Groups, func(adopted snapshot.AdoptedGroup) bool {
		g := groups.Get(adopted.ID())
		return g == nil || !g.RolledOut
	})
}

// pruneAdopted plans the deletion of the adopted objects that have been replaced.
func (f *Forecast) pruneAdopted(ctx context.Context, adopted map[snapshot.Key]*unstructured.Unstructured) error {
	record := f.Inputs.Groups.Adoption
	if record == nil {
		return nil
	}
	for _, name := range record.HealthChecks {
		live := adopted[snapshot.Key{GroupKind: snapshot.HealthCheckKind.GroupKind(), Name: name}]
		isOfCluster := live.GetLabels()[clusterv1.ClusterNameLabel] == f.Inputs.Tenant.Name
		if isOfCluster && len(f.Plan.Conflicts) == 0 && slices.ContainsFunc(f.Step.Targets, func(t pace.Target) bool { return t.HealthCheck != nil }) {
			f.planDeletion(render.HealthCheckPolicy, live)
		}
	}
	for _, kept := range record.Templates {
		live := adopted[kept.Key()]
		if live == nil || !f.isReplaced(live) {
			continue
		}
		// Owner references may trail a cluster that has just begun to use it.
		used, err := observe.TemplateIsUsed(ctx, f.Server, live.GetNamespace(), kept.Key())
		if err != nil {
			return err
		}
		if !used {
			f.planDeletion(render.Policy{Role: render.RoleKeptTemplate, Phase: render.PhaseTemplates, Guarded: true}, live)
		}
	}
	return nil
}

// isReplaced reports whether the cluster is done with a kept template, and is its only owner. Cluster API makes each
// Cluster and ClusterClass that uses a template an owner of it.
func (f *Forecast) isReplaced(template *unstructured.Unstructured) bool {
	key := snapshot.KeyOf(template)
	owners := template.GetOwnerReferences()
	isDeclared := slices.ContainsFunc(f.Desired.Objects, func(object render.Object) bool { return object.Key() == key })
	isShared := slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool {
		return owner.UID != f.Observed.Cluster.UID && !slices.ContainsFunc(f.Observed.Workers(), func(w snapshot.Workers) bool { return w.GetUID() == owner.UID })
	})
	return !isDeclared && len(owners) > 0 && !isShared && !f.Observed.UsesTemplate(key) && isRolledOut(f.Inputs.Groups)
}

func (f *Forecast) planDeletion(policy render.Policy, live *unstructured.Unstructured) {
	isPlanned := slices.ContainsFunc(f.Plan.Steps, func(step plan.Step) bool { return step.Key() == snapshot.KeyOf(live) })
	if !isPlanned && live.GetDeletionTimestamp() == nil {
		f.Plan.Steps = append(f.Plan.Steps, plan.Step{Action: plan.Delete, Policy: policy, Object: live, Live: live, NeedsAll: true})
	}
}
