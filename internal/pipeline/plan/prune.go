package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// leftOver are the objects that Tenantry built, no longer declares and will prune, in a stable order.
func (p *planner) leftOver() []*unstructured.Unstructured {
	declared := sets.New[snapshot.Key]()
	for _, object := range p.Desired.Objects {
		declared.Insert(object.Key())
	}
	for _, resource := range p.Desired.Resources {
		declared.Insert(resource.Key) // A copy outlasts its source.
	}
	var out []*unstructured.Unstructured
	for key, live := range p.Live.ByKey {
		if !declared.Has(key) && live.GetLabels()[v1.BuiltForLabel] == p.Blueprint.Tenant.Name && render.PolicyOf(live).Pruning != render.PruneNever {
			out = append(out, live)
		}
	}
	slices.SortFunc(out, func(a, b *unstructured.Unstructured) int {
		return cmp.Compare(snapshot.KeyOf(a).String(), snapshot.KeyOf(b).String())
	})
	return out
}

// withLeftOverKinds has the Cluster go on recording a kind until its last object has been pruned.
func (p *planner) withLeftOverKinds(cluster render.Object, leftOver []*unstructured.Unstructured) render.Object {
	kinds := slices.Clone(p.Live.Unlisted)
	for _, live := range leftOver {
		if kind := live.GroupVersionKind(); !slices.Contains(snapshot.CoreKinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		return cluster
	}
	declared, _ := snapshot.BuiltKinds(cluster)
	annotations := cluster.GetAnnotations()
	annotations[v1.BuiltKindsAnnotation] = snapshot.FormatKinds(append(kinds, declared...))
	cluster.Unstructured = cluster.DeepCopy()
	cluster.SetAnnotations(annotations)
	return cluster
}

// prune deletes the left-over objects that nothing needs. Nothing is deleted unless every other step succeeded.
func (p *planner) prune(leftOver []*unstructured.Unstructured) {
	for _, live := range leftOver {
		policy := render.PolicyOf(live)
		switch {
		case live.GetDeletionTimestamp() != nil:
		case policy.Pruning == render.PruneWhenUnreferenced && (p.referenced().Has(snapshot.KeyOf(live)) || !p.referencesAreKnown()):
		case policy.Pruning == render.PruneWithAddon && p.isUndelivered(live.GetLabels()[v1.AddonLabel]):
		case policy.Role == render.RoleHealthCheck && p.isBeingRemoved(live.GetLabels()[v1.PoolLabel]):
		default:
			p.Steps = append(p.Steps, Step{Action: Delete, Policy: policy, Object: live, Live: live, NeedsAll: true})
		}
	}
}

// removePools takes the groups of removed pools as far as they may go now.
func (p *planner) removePools() {
	if len(p.Conflicts) > 0 {
		return // A successor may be among them.
	}
	for _, r := range p.Step.Removals {
		live := p.Live.ByKey[r.Group.Key]
		step := Step{Action: Delete, Policy: render.WorkersPolicy, Object: live, Live: live, NeedsAll: true, ChangesSpec: true}
		if r.Delete {
			p.Steps = append(p.Steps, step)
		} else if r.Asleep {
			p.emptyRemovedPool(step)
		} else if r.Replicas != r.Group.Replicas {
			p.Steps = append(p.Steps, handOver(step, r.Replicas))
		}
	}
}

func (p *planner) findReferences() sets.Set[snapshot.Key] {
	out := sets.New[snapshot.Key]()
	add := func(machine *clusterv1.MachineSpec) {
		spec := snapshot.SpecOf(machine)
		out.Insert(spec.Machine, spec.Bootstrap)
	}
	for _, workers := range p.Observed.Workers() {
		add(&workers.Template.Spec)
	}
	for i := range p.Observed.MachineSets {
		add(&p.Observed.MachineSets[i].Spec.Template.Spec)
	}
	if cp := p.Observed.ControlPlane; cp != nil {
		for key := range p.Live.ByKey {
			// A control plane has no MachineSets to tell which templates its older machines came from.
			prefix, _ := snapshot.CutHash(key.Name)
			if cp.MachineTemplate == key.Name || (cp.Pending != "" && prefix == blueprint.ControlPlaneTemplatePrefix(p.Blueprint.Tenant.Name)) {
				out.Insert(key)
			}
		}
	}
	if binding := p.Live.Binding; binding != nil {
		for _, set := range binding.Spec.Bindings {
			for _, resource := range set.Resources {
				out.Insert(snapshot.Key{GroupKind: schema.GroupKind{Kind: resource.Kind}, Name: resource.Name})
			}
		}
	}
	return out
}

// referencesAreKnown is false while machines may still be made from something that no object refers to: a template of
// which Cluster API is about to make a MachineSet, or a bootstrap config that a MachinePool's cloud has yet to drop.
func (p *planner) referencesAreKnown() bool {
	isUnobserved := slices.ContainsFunc(p.Observed.Workers(), func(w snapshot.Workers) bool { return w.GetDeletionTimestamp() == nil && !w.Observed })
	isRolling := slices.ContainsFunc(p.Step.Targets, func(t pace.Target) bool { return t.Rollout != nil && t.Rollout.Replaces })
	return !isUnobserved && !isRolling
}

// isBeingRemoved is true while a removed pool still has machines that serve, and so needs its health check.
func (p *planner) isBeingRemoved(pool string) bool {
	return slices.ContainsFunc(p.Step.Removals, func(r pace.Removal) bool { return r.Group.ID.Pool == pool && !r.Group.Deleting })
}

func (p *planner) isUndelivered(addon string) bool {
	return slices.ContainsFunc(p.Desired.Addons, func(r addons.Result) bool { return r.Name == addon && r.IsUndelivered() })
}
