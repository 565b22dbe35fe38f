package plan

import (
	"fmt"
	"slices"

	jsonpatch "gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// object plans one declared object.
func (p *planner) object(object render.Object) error {
	step := Step{Policy: object.Policy, Object: object.Unstructured, Live: p.liveOf(object), Needs: p.needs(object), Group: object.Group}
	if step.Live == nil {
		step.Action = Create
		step.ChangesSpec = true
		step.Effect = p.effectOnPool(step)
		if p.existed(object) {
			step.Repair = &Repair{}
		}
		p.Steps = append(p.Steps, step)
		return nil
	}

	if changesSecretType(step) {
		p.recreate(step)
		return nil
	}

	entries := step.Live.GetManagedFields()
	all, err := ownersOf(entries)
	if err != nil {
		return fmt.Errorf("%s: reading managedFields: %w", object.Key(), err)
	}
	changesOwner := p.handOverReplicas(step, all)

	found := compare(step.Object, step.Live, entries, all)
	step.Action = Update
	step.ResetManagedFields = !all.includeUs()
	step.Patch = append(found.patch, turnRemoval(step, all)...)
	takesOver := p.takesOver(object, step.Live)
	if step.ResetManagedFields && !takesOver {
		step.Patch = append(step.Patch, removedSinceBackup(object, step.Live)...)
	}
	step.DropPatchManager = len(step.Patch) > 0 || slices.ContainsFunc(entries, IsPatchManager)
	p.describe(&step, found.differences)
	if takesOver {
		if err := takeOver(&step); err != nil {
			return err
		}
	}

	if len(found.differences) > 0 || changesOwner || takesOver || step.ResetManagedFields || step.DropPatchManager || p.lacksOwner(step) {
		p.Steps = append(p.Steps, step)
	} else {
		for _, path := range dropped(step.Object.Object["spec"], step.Live.Object["spec"]) {
			p.PrunedBySchema = append(p.PrunedBySchema, fmt.Sprintf("spec%s of %s", path, step.Key()))
		}
	}
	if !step.ResetManagedFields && !step.DropPatchManager {
		p.UnmanagedFields = append(p.UnmanagedFields, unmanagedFields(step, entries, all)...)
	}
	return nil
}

// liveOf returns a group's object at the version that its target was decided on, so that the write's guard covers the
// decision too.
func (p *planner) liveOf(object render.Object) *unstructured.Unstructured {
	live := p.Live.ByKey[object.Key()]
	switch {
	case live == nil || object.Group == nil:
	case object.Group.Live == nil:
		return nil
	case object.Group.Live.ResourceVersion != live.GetResourceVersion():
		live = live.DeepCopy()
		live.SetResourceVersion(object.Group.Live.ResourceVersion)
	}
	return live
}

// handOverReplicas writes the replicas that Tenantry does not declare, and reports whether an apply must follow to give
// the field up or to take it back. Merely leaving it out of an apply would reset it to the provider's default.
func (p *planner) handOverReplicas(step Step, all owners) bool {
	if step.Group == nil {
		return false
	}
	replicas := step.Group.Replicas
	ownsReplicas := all.field("spec", "replicas").includeUs()
	if replicas.Declared {
		return !ownsReplicas && !step.Group.ID.IsControlPlane()
	}
	if ownsReplicas || replicas.Granted != step.Group.Live.Replicas || step.Group.HasStaleReplicas() {
		p.Steps = append(p.Steps, handOver(step, replicas.Granted))
	}
	return ownsReplicas
}

func handOver(of Step, replicas int64) Step {
	object := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"replicas": replicas}}}
	object.SetGroupVersionKind(of.Live.GroupVersionKind())
	object.SetNamespace(of.Live.GetNamespace())
	object.SetName(of.Live.GetName())
	step := Step{Action: HandOver, Policy: of.Policy, Object: object, Live: of.Live, Group: of.Group, NeedsAll: of.NeedsAll}
	if live, _, _ := unstructured.NestedInt64(of.Live.Object, "spec", "replicas"); live != replicas {
		step.Fields = []string{"spec.replicas"}
		step.ChangesSpec = true
		step.paths = []fieldpath.Path{fieldpath.MakePathOrDie("spec", "replicas")}
	}
	return step
}

// turnRemoval removes a turn that someone gave by hand and that is not used. It is not Tenantry's field, so an apply
// would leave it there for whatever revision comes next.
func turnRemoval(step Step, all owners) []jsonpatch.Operation {
	_, has := step.Live.GetAnnotations()[v1.TurnAnnotation]
	_, wants := step.Object.GetAnnotations()[v1.TurnAnnotation]
	owners := all.field("metadata", "annotations", v1.TurnAnnotation)
	if onlyOurs := len(owners) == 1 && owners.includeUs(); step.Role != render.RoleCluster || !has || wants || onlyOurs {
		return nil
	}
	return []jsonpatch.Operation{jsonpatch.NewOperation("remove", pointerTo("metadata", "annotations", v1.TurnAnnotation), nil)}
}

// IsPatchManager reports whether the entry is the one that a step's Patch left behind.
func IsPatchManager(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == v1.FieldManager && entry.Operation == metav1.ManagedFieldsOperationUpdate
}

// needs keeps a refused object from leaving others half-built, and records a revision before anything is built from it.
func (p *planner) needs(object render.Object) []snapshot.Key {
	if p.Observed.Cluster != nil {
		if object.Role == render.RoleCluster {
			return nil
		}
		return append(slices.Clip(object.Needs), snapshot.ClusterKey(p.Blueprint.Tenant.Name))
	}
	var needs []snapshot.Key
	// A new cluster's control plane comes before its template, which needs the Cluster for an owner.
	if object.Phase > render.PhaseCluster {
		needs = slices.Clone(object.Needs)
	}
	for _, other := range p.Desired.Objects {
		if other.Phase <= render.PhaseCluster && other.Phase < object.Phase {
			needs = append(needs, other.Key())
		}
	}
	return needs
}

func (p *planner) lacksOwner(step Step) bool {
	cluster := p.Observed.Cluster
	return step.Owner != render.NoOwner && cluster != nil &&
		!slices.ContainsFunc(step.Live.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == cluster.UID })
}

// OwnerReference is the plain reference that every object but the roots has to its Cluster.
// Cluster API would rewrite a controller reference for ever.
func OwnerReference(cluster metav1.Object) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: clusterv1.GroupVersion.String(), Kind: clusterv1.ClusterKind, Name: cluster.GetName(), UID: cluster.GetUID()}
}
