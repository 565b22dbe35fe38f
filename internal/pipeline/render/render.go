// Package render turns a blueprint and its groups' targets into Cluster API objects. It sees live state only through
// the targets and the Dependencies. It is pure, and imports pace and what that imports.
//
// Each object carries its policy: the phase in which it is first written, its owner, its guard and when it is pruned. Owner
// references are plain ones, because Cluster API would rewrite a controller reference for ever. A control plane has none, because
// Steward and Kamaji take their first owner for the Cluster.
//
// The autoscaler has a target of its own, and is planned like any other object. Only its stop for a pause bypasses the plan, so
// that a stalled cluster's autoscaler stops too. No fault of the autoscaler keeps a cluster from being Ready: one edit of a
// profile could otherwise stall a whole fleet.
//
// Tenantry sets no owner on the Cluster, the infrastructure cluster or the control plane. The Cluster owns every other object,
// and a profile's resources from the time that the Cluster exists. Cluster API makes a MachinePool the owner of the provider's
// pool object.
package render

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Object is one declared object.
type Object struct {
	*unstructured.Unstructured
	Policy
	// Needs are the objects that it refers to, and that must exist before it does.
	Needs []snapshot.Key
	// Group is the target that the object stands for, if it is a group of machines.
	Group *pace.Target
	// Exclusive are the parts of it in which Tenantry may have declared anything that is there.
	Exclusive []Field
}

// Field is a part of an object.
type Field struct {
	Path []string
	// Includes, if set, narrows a map to some keys, or a list to the items of some names.
	Includes func(name string) bool
}

// Key names the object.
func (o Object) Key() snapshot.Key { return snapshot.KeyOf(o.Unstructured) }

// Desired is all that a cluster should consist of now.
type Desired struct {
	// Objects are in a stable order.
	Objects []Object
	// Addons has an entry for each of the profile's add-ons. One with no chunks keeps the objects that it has.
	Addons []addons.Result
	// Resources are the enabled ones.
	Resources []Resource
}

// Unstructured are the objects without their policies.
func (d *Desired) Unstructured() []*unstructured.Unstructured {
	out := make([]*unstructured.Unstructured, len(d.Objects))
	for i, object := range d.Objects {
		out[i] = object.Unstructured
	}
	return out
}

// Dependencies are what a cluster's objects are made from, beside its blueprint and its targets. Any may be left out.
type Dependencies struct {
	// Record is what the Cluster is to record. Its revision and params are always the blueprint's.
	Record snapshot.Record
	// Sources are the add-ons' manifests. One that is missing must not stop the rest.
	Sources map[addons.SourceKey]*addons.Source
	// Secrets are those that the resources copy, with nil for one that does not exist.
	Secrets map[addons.SourceKey]*corev1.Secret
	// Delivered keeps an unchanged part of an add-on in the Secret that delivered it.
	Delivered addons.Delivered
}

// Objects renders the cluster.
func Objects(step *pace.Decision, dependencies Dependencies) (*Desired, error) {
	r := &renderer{Dependencies: dependencies, bp: step.Blueprint, step: step}
	for _, part := range []func() error{r.resources, r.infrastructure, r.controlPlane, r.cluster, r.pools, r.sourceCopies, r.addons, r.autoscaler, r.refuseClashes} {
		if err := part(); err != nil {
			return nil, err
		}
	}
	return &r.desired, nil
}

// NewCluster renders a cluster of which nothing exists yet.
func NewCluster(bp *blueprint.Blueprint, dependencies Dependencies) (*Desired, error) {
	step, err := pace.End(bp, snapshot.Groups{})
	if err != nil {
		return nil, err
	}
	return Objects(step, dependencies)
}

type renderer struct {
	Dependencies
	bp      *blueprint.Blueprint
	step    *pace.Decision
	desired Desired
}
