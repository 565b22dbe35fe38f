// Package plan works out the writes that take a cluster from what is observed to what is desired: drift, the
// hand-over of counts, growth within the limit, and pruning. It is pure, and imports render and what that imports.
package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// Action is a kind of write.
type Action string

// The actions. HandOver sets a count under a second field manager, so that it outlasts an apply that leaves it out.
const (
	Create   Action = "Create"
	Update   Action = "Update"
	HandOver Action = "HandOver"
	Delete   Action = "Delete"
)

// Step is one write.
type Step struct {
	Action Action
	Role   render.Role
	// Object is what to send. It lacks the Cluster's owner reference, whose UID may not be known yet.
	Object *unstructured.Unstructured
	// Live is what was observed. It is nil for a Create.
	Live *unstructured.Unstructured
	// Needs are the objects whose own steps must have succeeded.
	Needs []snapshot.Key

	// Fields are those that the step changes.
	Fields []string
	// ChangesSpec is false of a step that other controllers have no need to act on.
	ChangesSpec bool
	// ReplacesMachines is true if the object's machines are replaced, or go with it.
	ReplacesMachines bool
	// Repair is set if the step undoes what someone else did.
	Repair *Repair

	// Reclaim is true of a restored object, whose fields belong to the tool that restored it. While they do,
	// leaving one out of an apply would not remove it.
	Reclaim bool
	// Corrections come before the apply. Tidy then drops the claim that making them leaves behind.
	Corrections []Correction
	Tidy        bool

	grows bool
	// paths are the Fields, unspelled.
	paths []fieldpath.Path
}

// Key names the step's object.
func (s Step) Key() snapshot.Key { return snapshot.KeyOf(s.Object) }

// IsRescale is true of a repair that only puts a pool's count back.
func (s Step) IsRescale() bool {
	return s.Role == render.RolePool && s.Repair != nil && len(s.paths) == 1 && hasPrefix(s.paths[0], "spec", "replicas")
}

// Repair describes drift. One with no fields is of an object that was deleted.
type Repair struct {
	Fields   []string
	Managers []string
}

// Correction replaces the value at a JSON pointer.
type Correction struct {
	Pointer string
	Value   string
}

// Hold is growth that the node limit keeps back.
type Hold struct {
	Object        snapshot.Key
	Want, Granted int64
}

// Plan is what to write, and what is left as it is.
type Plan struct {
	Steps []Step
	Held  []Hold
	// Foreign describes the spec fields that people added with kubectl. They stay: taking one out can replace machines.
	Foreign []string
	// Dropped describes the declared objects whose fields the API server took and did not keep.
	Dropped []string
	// Conflicts are declared objects whose names are taken by objects that Tenantry did not build.
	Conflicts []snapshot.Key
	// Going are declared objects that someone is deleting. They are built again once they have gone.
	Going []snapshot.Key
	// Removing are the MachineDeployments of removed pools that still exist.
	Removing []string
}

type planner struct {
	Plan
	bp       *blueprint.Blueprint
	desired  *render.Desired
	observed *snapshot.Observed
}

// Make plans one cluster. A *stall.Error means that nothing at all may be written.
func Make(bp *blueprint.Blueprint, desired *render.Desired, observed *snapshot.Observed) (*Plan, error) {
	p := &planner{bp: bp, desired: desired, observed: observed}
	if err := p.checkRoots(); err != nil {
		return nil, err
	}
	objects := p.writable()
	counts := p.counts(objects)
	for _, object := range objects {
		if err := p.object(object, counts[object.Key()]); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(p.Steps, func(a, b Step) int { return cmp.Compare(p.rank(a), p.rank(b)) })
	p.prune()
	return &p.Plan, nil
}

// rank orders steps by role, but lets every shrink make room before any growth.
func (p *planner) rank(step Step) int {
	const shrinking, growing = 2 * int(render.RolePool), 2*int(render.RolePool) + 1
	switch {
	case step.Role == render.RoleControlPlane && p.observed.Cluster == nil:
		return 2 * int(step.Role)
	case step.grows:
		return growing
	case step.Role == render.RoleControlPlane:
		return shrinking
	case step.Role == render.RoleInfrastructure && p.observed.Cluster != nil:
		return 2 * int(render.RoleTemplate) // After the Cluster, which records the revision.
	}
	return 2 * int(step.Role)
}

func (p *planner) checkRoots() error {
	for _, object := range p.desired.Objects {
		if !object.Role.IsRoot() {
			continue
		}
		live := p.observed.Objects[object.Key()]
		if live != nil && !snapshot.Built(live, p.bp.Tenant.Name) {
			return Conflict(object.Key())
		}
		if live == nil && snapshot.WasInitialized(p.bp.Tenant) {
			return RebuildRefused(object.Key())
		}
	}
	return nil
}

// Conflict is the error for a name that is taken.
func Conflict(key snapshot.Key) *stall.Error {
	return stall.New(v1.ReasonNameConflict, "%s exists and is not Tenantry's, so it is left alone: delete it, or use another name", key)
}

// RebuildRefused is the error for a missing object that would come back empty.
func RebuildRefused(key snapshot.Key) *stall.Error {
	return stall.New(v1.ReasonRebuildRefused, "%s is missing, and building it again would pass an empty cluster off as the old one: "+
		"restore it, or remove the annotation %s from the TenantCluster to rebuild", key, v1.InitializedAnnotation)
}

// writable leaves out the objects that must not be written now, and those that refer to them.
func (p *planner) writable() []render.Object {
	var out []render.Object
	for _, object := range p.desired.Objects {
		switch live := p.observed.Objects[object.Key()]; {
		case live != nil && !snapshot.Built(live, p.bp.Tenant.Name):
			p.Conflicts = append(p.Conflicts, object.Key())
		case live != nil && live.GetDeletionTimestamp() != nil:
			p.Going = append(p.Going, object.Key())
		default:
			out = append(out, object)
		}
	}
	return slices.DeleteFunc(out, func(object render.Object) bool {
		return slices.ContainsFunc(object.Templates, func(key snapshot.Key) bool { return slices.Contains(p.Conflicts, key) })
	})
}
