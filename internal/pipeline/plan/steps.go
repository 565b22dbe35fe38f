package plan

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// object plans one declared object. The count is nil for a kind that has none.
func (p *planner) object(object render.Object, n *count) error {
	step := Step{Role: object.Role, Object: object.Unstructured, Live: p.observed.Objects[object.Key()], Needs: p.needs(object)}
	if n != nil {
		if n.withheld() {
			return nil
		}
		step.Object, step.grows = n.declare(object.Unstructured), n.granted > n.from
	}
	if step.Live == nil {
		step.Action, step.ChangesSpec = Create, true
		if p.existed(object) {
			step.Repair = &Repair{}
		}
		p.Steps = append(p.Steps, step)
		return nil
	}

	entries := step.Live.GetManagedFields()
	all, err := ownersOf(entries)
	if err != nil {
		return fmt.Errorf("%s: managedFields: %w", object.Key(), err)
	}
	// Leaving the key out of an apply would reset the count to the provider's default.
	holdsCount := all.field("spec", "replicas").includeUs()
	letsGo := n != nil && !n.explicit && holdsCount
	takesBack := object.Role == render.RolePool && n.explicit && !holdsCount
	if letsGo || n != nil && !n.explicit && n.granted != n.from {
		p.Steps = append(p.Steps, handOver(step, n.granted))
	}

	found := compare(step.Object, step.Live, all)
	step.Action, step.Corrections = Update, found.corrections
	step.Reclaim = !all.includeUs()
	step.Tidy = len(step.Corrections) > 0 || slices.ContainsFunc(entries, IsCorrection)
	p.describe(&step, found.differences)
	if len(found.differences) > 0 || letsGo || takesBack || step.Reclaim || step.Tidy || p.lacksOwner(step) {
		p.Steps = append(p.Steps, step)
	} else {
		for _, path := range dropped(step.Object.Object["spec"], step.Live.Object["spec"]) {
			p.Dropped = append(p.Dropped, fmt.Sprintf("spec%s of %s", path, step.Key()))
		}
	}
	if !step.Reclaim && !step.Tidy {
		p.noteForeign(step, all)
	}
	return nil
}

// IsCorrection reports whether the entry is the claim that a Correction left behind.
func IsCorrection(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == v1.FieldManager && entry.Operation == metav1.ManagedFieldsOperationUpdate
}

func handOver(of Step, replicas int64) Step {
	object := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"replicas": replicas}}}
	object.SetGroupVersionKind(of.Live.GroupVersionKind())
	object.SetNamespace(of.Live.GetNamespace())
	object.SetName(of.Live.GetName())
	step := Step{Action: HandOver, Role: of.Role, Object: object, Live: of.Live, grows: of.grows}
	if live, _ := replicasOf(of.Live); live != replicas {
		step.Fields, step.ChangesSpec = []string{"spec.replicas"}, true
		step.paths = []fieldpath.Path{fieldpath.MakePathOrDie("spec", "replicas")}
	}
	return step
}

// needs keeps a refused object from leaving others half-built, and records a revision before anything is built from it.
func (p *planner) needs(object render.Object) []snapshot.Key {
	var needs []snapshot.Key
	// A new cluster's control plane comes before its template, which needs the Cluster for an owner.
	if p.observed.Cluster != nil || !object.Role.IsRoot() {
		needs = slices.Clone(object.Templates)
	}
	for _, other := range p.desired.Objects {
		if !other.Role.IsRoot() || other.Role == object.Role {
			continue
		}
		if p.observed.Cluster == nil && other.Role < object.Role || p.observed.Cluster != nil && other.Role == render.RoleCluster {
			needs = append(needs, other.Key())
		}
	}
	return needs
}

func (p *planner) lacksOwner(step Step) bool {
	cluster := p.observed.Cluster
	return !step.Role.IsRoot() && cluster != nil &&
		!slices.ContainsFunc(step.Live.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == cluster.UID })
}

func (p *planner) describe(step *Step, differences []difference) {
	for _, d := range differences {
		if hasPrefix(d.path, "metadata", "annotations", v1.AppliedHashAnnotation) && !d.drift {
			continue
		}
		step.Fields, step.paths = append(step.Fields, spell(d.path)), append(step.paths, d.path)
		step.ChangesSpec = step.ChangesSpec || hasPrefix(d.path, "spec")
		step.ReplacesMachines = step.ReplacesMachines || p.replacesMachines(step.Role, d.path)
		if d.drift && !step.Reclaim {
			if step.Repair == nil {
				step.Repair = &Repair{}
			}
			step.Repair.Fields = append(step.Repair.Fields, spell(d.path))
			step.Repair.Managers = slices.Compact(slices.Sorted(slices.Values(append(step.Repair.Managers, d.managers...))))
		}
	}
}

func (p *planner) replacesMachines(role render.Role, path fieldpath.Path) bool {
	if role == render.RoleControlPlane {
		return p.bp.ControlPlaneMachineType != nil && hasPrefix(path, "spec") && controlplane.FieldReplacesMachines(names(path))
	}
	return role == render.RolePool && slices.ContainsFunc([]string{"version", "infrastructureRef", "bootstrap", "failureDomain"},
		func(name string) bool { return hasPrefix(path, "spec", "template", "spec", name) })
}

func (p *planner) noteForeign(step Step, all owners) {
	for _, o := range all {
		if !strings.HasPrefix(o.manager, "kubectl") {
			continue
		}
		for _, path := range undeclared(o.below, step.Object) {
			if hasPrefix(path, "spec") && !hasPrefix(path, "spec", "replicas") && !hasPrefix(path, "spec", "paused") &&
				!hasPrefix(path, "spec", "rollout", "after") && !isLeftEmpty(step.Live, path) {
				p.Foreign = append(p.Foreign, fmt.Sprintf("%s of %s, set by %s", spell(path), step.Key(), o.manager))
			}
		}
	}
}

// isLeftEmpty reports whether the manager only holds a parent that it once made for a field of its own.
func isLeftEmpty(live *unstructured.Unstructured, path fieldpath.Path) bool {
	held, _, _ := unstructured.NestedFieldNoCopy(live.Object, names(path)...)
	fields, isMap := held.(map[string]any)
	return isMap && len(fields) == 0
}

// existed tells an object that someone deleted from one that is new.
func (p *planner) existed(object render.Object) bool {
	if object.Role == render.RoleTemplate || object.Role == render.RoleAddonSecret {
		return p.referenced()[object.Key()] && p.bp.Tenant.Status.Revision != "" && p.wasInSync()
	}
	status := &p.bp.Tenant.Status
	if object.Role == render.RoleAddonSet && !meta.IsStatusConditionTrue(status.Conditions, v1.AddonsAppliedCondition) {
		return false
	}
	return status.ObservedGeneration == p.bp.Tenant.Generation && status.Revision == p.bp.Revision && p.wasInSync()
}

func (p *planner) wasInSync() bool {
	inSync := meta.FindStatusCondition(p.bp.Tenant.Status.Conditions, v1.InSyncCondition)
	return inSync != nil && (inSync.Status == metav1.ConditionTrue || inSync.Reason == v1.ReasonForeignFields)
}

// OwnerReference is the plain reference that every object but the roots has to its Cluster.
// Cluster API would rewrite a controller reference for ever.
func OwnerReference(cluster metav1.Object) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: clusterv1.GroupVersion.String(), Kind: clusterv1.ClusterKind, Name: cluster.GetName(), UID: cluster.GetUID()}
}
