// Package plan works out the writes that take a cluster from what is observed to what is desired: drift, the
// hand-over of replicas, and pruning. It is pure, and imports impact and what that imports.
//
// # Drift
//
// Whoever changes or removes a field takes it out of Tenantry's entry in managedFields. The annotation applied-hash says whether
// the declaration has changed since it was last applied. While it has not, a field that Tenantry still owns is right, whatever
// defaults and webhooks have made of it, and only the other fields are compared by value. managedFields also shows which lists
// are keyed. So drift is judged from the cache alone, with no dry run and no OpenAPI schema. A provider that takes a field over
// with an equal value, such as a quantity in other units, causes no drift.
//
// An undeclared field is named in InSync, unless a controller set it: a field manager that also writes the object's status, a
// finalizer or an owner, or that has the usual name "manager".
//
// # Replicas
//
// Dropping replicas from an apply would reset them to the provider's default. So when a tenant removes the number, the field
// first goes, at its live value, to the field manager tenantry-handover. A pool that gets its first autoscaling bounds is moved
// into them in that write. The missing autoscaler annotations tell that edit from a pool that was outside its bounds already,
// which stays there. A pool that was scaled by hand is put back through /scale, which is several times quicker than an apply. An
// apply then takes the field back.
//
// # Restored objects
//
// A restored object belongs to the tool that restored it, so leaving a field out of an apply would not remove the field. Tenantry
// resets the object's managedFields before its first apply, and takes no newer revision until then. If the declaration has
// changed since the backup, Tenantry first removes what is undeclared from the parts that a tenant's edit can write.
//
// # Pruning
//
// The Cluster's annotation built-kinds lists the kinds that were built, so a kind that leaves the profile is still pruned, and no
// other kind is read. An old template is deleted once no MachineDeployment, MachineSet or MachinePool refers to it, or once the
// control plane that used it has rolled out. An object that has neither the label built-for nor Tenantry's field manager is
// someone else's, and is never touched.
package plan

import (
	"cmp"
	"slices"
	"sync"

	jsonpatch "gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// Action is a kind of write.
type Action string

// The actions. HandOver sets replicas under a second field manager, so that they outlast an apply that leaves them out.
const (
	Create   Action = "Create"
	Update   Action = "Update"
	HandOver Action = "HandOver"
	Delete   Action = "Delete"
)

// Step is one write.
type Step struct {
	Action Action
	render.Policy
	// Object is what to send. It lacks the Cluster's owner reference, whose UID may not be known yet.
	Object *unstructured.Unstructured
	// Live is what was observed. It is nil for a Create.
	Live *unstructured.Unstructured
	// Needs are the objects whose own steps must have succeeded. With NeedsAll, every earlier step must have.
	Needs    []snapshot.Key
	NeedsAll bool
	// Group is the target of a declared group of machines, and nil for any other object.
	Group *pace.Target

	// Fields are those that the step changes.
	Fields []string
	// ChangesSpec is false of a step that other controllers have no need to act on.
	ChangesSpec bool
	// Effect is what the step does to the machines that it keeps.
	Effect impact.Effect
	// Repair is set if the step undoes what someone else did.
	Repair *Repair

	// ResetManagedFields is true of a restored object, whose fields belong to the tool that restored it. While they do,
	// leaving one out of an apply would not remove it.
	ResetManagedFields bool
	// Patch does, before the apply, what an apply cannot. DropPatchManager then removes its entry in managedFields.
	Patch            []jsonpatch.Operation
	DropPatchManager bool

	// Adopts is true of the first write to an adopted object. KeptManagers outlast its ResetManagedFields.
	Adopts       bool
	KeptManagers []metav1.ManagedFieldsEntry
	// PatchAfter follows the apply.
	PatchAfter []jsonpatch.Operation

	// paths are the Fields, unformatted.
	paths []fieldpath.Path
}

// Key names the step's object.
func (s Step) Key() snapshot.Key { return snapshot.KeyOf(s.Object) }

// IsRescale is true of a repair that only puts a pool's replicas back.
func (s Step) IsRescale() bool {
	return s.Role == render.RoleWorkers && s.Repair != nil && len(s.paths) == 1 && hasPrefix(s.paths[0], "spec", "replicas")
}

// Repair describes drift. One with no fields is of an object that was deleted.
type Repair struct {
	Fields   []string
	Managers []string
}

// Plan is what to write, and what is left as it is.
type Plan struct {
	Steps []Step
	// UnmanagedFields describes the spec fields that people or their tools added. They stay: removing one can replace machines.
	UnmanagedFields []string
	// PrunedBySchema describes the declared fields that the API server accepted and did not store.
	PrunedBySchema []string
	// Conflicts are declared objects whose names are taken by objects that Tenantry did not build.
	Conflicts []snapshot.Key
	// ForeignAutoscaler are such objects of the autoscaler. They stall nothing, and none of its objects is written.
	ForeignAutoscaler []snapshot.Key
	// Terminating are declared objects that someone is deleting. They are built again afterwards.
	Terminating []snapshot.Key
}

// Input is what a plan is made from.
type Input struct {
	Blueprint *blueprint.Blueprint
	Step      *pace.Decision
	Desired   *render.Desired
	Observed  *snapshot.Observed
	Live      *snapshot.Objects
}

type planner struct {
	Input
	Plan
	// referenced are the templates and add-on Secrets that some live object refers to.
	referenced func() sets.Set[snapshot.Key]
}

// Make plans one cluster. A *stall.Error means that nothing at all may be written.
func Make(in Input) (*Plan, error) {
	p := &planner{Input: in}
	p.referenced = sync.OnceValue(p.findReferences)
	if err := p.checkRoots(); err != nil {
		return nil, err
	}
	if err := p.checkResources(); err != nil {
		return nil, err
	}
	leftOver := p.leftOver()
	for _, object := range p.writable() {
		if object.Role == render.RoleCluster {
			object = p.withLeftOverKinds(object, leftOver)
		}
		if err := p.object(object); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(p.Steps, func(a, b Step) int { return cmp.Compare(p.rank(a), p.rank(b)) })
	p.prune(leftOver)
	p.removePools()
	return &p.Plan, nil
}

// rank orders steps by phase, but lets every scale-down make room before any scale-up.
func (p *planner) rank(step Step) int {
	const shrinking, growing = 2 * int(render.PhaseWorkers), 2*int(render.PhaseWorkers) + 1
	switch isNewCluster := p.Observed.Cluster == nil; {
	case isNewCluster && step.Phase == render.PhaseControlPlane:
	case !isNewCluster && step.Phase == render.PhaseResources:
		return 2*int(render.PhaseCluster) + 1
	case step.Group != nil && step.Group.Grows():
		return growing
	case step.Group != nil:
		return shrinking
	case !isNewCluster && step.Phase < render.PhaseCluster:
		return 2 * int(render.PhaseTemplates) // After the Cluster, which records the revision.
	}
	return 2 * int(step.Phase)
}

func (p *planner) checkRoots() error {
	for _, object := range p.Desired.Objects {
		if object.Owner != render.NoOwner {
			continue
		}
		live := p.Live.ByKey[object.Key()]
		if live != nil && !p.mayWrite(object, live) {
			return stall.NameConflict(object.Key())
		}
		if live == nil && snapshot.WasInitialized(p.Blueprint.Tenant) {
			return stall.RebuildRefused(object.Key())
		}
	}
	return nil
}

// checkResources keeps a new cluster from being built without its resources, or with another's object in place of one.
func (p *planner) checkResources() error {
	if p.Observed.Cluster != nil {
		return nil
	}
	for _, resource := range p.Desired.Resources {
		if resource.MissingSource != nil {
			return stall.Wait(v1.ReasonWaitingForResources, "resource %s: there is no %s to copy", resource.Name, resource.MissingSource)
		}
		if live := p.Live.ByKey[resource.Key]; live != nil && !snapshot.IsManaged(live, p.Blueprint.Tenant.Name) {
			return stall.NameConflict(resource.Key)
		}
	}
	return nil
}

// writable leaves out the objects that must not be written now, and those that refer to them.
func (p *planner) writable() []render.Object {
	var out []render.Object
	for _, object := range p.Desired.Objects {
		switch live := p.Live.ByKey[object.Key()]; {
		case live != nil && object.Role == render.RoleKeptTemplate:
		case live != nil && object.Role == render.RoleAutoscaler && !p.mayWrite(object, live):
			p.ForeignAutoscaler = append(p.ForeignAutoscaler, object.Key())
		case live != nil && !p.mayWrite(object, live):
			p.Conflicts = append(p.Conflicts, object.Key())
		case live != nil && live.GetDeletionTimestamp() != nil:
			p.Terminating = append(p.Terminating, object.Key())
		case object.Group == nil || !object.Group.Replicas.Withheld:
			out = append(out, object)
		}
	}
	return slices.DeleteFunc(out, func(object render.Object) bool {
		if object.Role == render.RoleAutoscaler {
			return len(p.ForeignAutoscaler) > 0
		}
		return slices.ContainsFunc(object.Needs, func(key snapshot.Key) bool { return slices.Contains(p.Conflicts, key) })
	})
}
