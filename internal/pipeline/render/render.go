// Package render turns a blueprint into the Cluster API objects that it declares, and paces an upgrade.
// It is pure, and imports blueprint, snapshot and what they import.
package render

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Role is what an object is to its cluster.
type Role int

// The roles, in the order in which objects are first written. A Cluster that comes before the objects it refers to
// makes Cluster API wait half a minute, and the rest need the Cluster's UID.
const (
	RoleInfrastructure Role = iota
	RoleControlPlane
	RoleCluster
	RoleTemplate
	RolePool
	RoleHealthCheck
	RoleAddonSecret
	RoleAddonSet
)

// IsRoot reports whether the object takes the TenantCluster's name, and cannot be built again once it has run.
// Every other object is owned by the Cluster.
func (r Role) IsRoot() bool { return r <= RoleCluster }

// Object is one declared object.
type Object struct {
	*unstructured.Unstructured
	Role Role
	// Templates are the objects that it refers to, and that must exist before it does.
	Templates []snapshot.Key
}

// Key names the object.
func (o Object) Key() snapshot.Key { return snapshot.KeyOf(o.Unstructured) }

// Desired is all that a cluster should consist of now.
type Desired struct {
	// Objects are in a stable order.
	Objects []Object
	// Upgrading are the pools that wait for their turn to take a new version.
	Upgrading []string
	// Addons has an entry for each of the profile's add-ons. One with no chunks keeps the objects that it has.
	Addons []addons.Result
}

// Objects renders the cluster. With nothing observed, it is a new cluster.
func Objects(bp *blueprint.Blueprint, observed *snapshot.Observed) (*Desired, error) {
	r := &renderer{bp: bp, observed: observed}
	for _, part := range []func() error{r.infrastructure, r.controlPlane, r.cluster, r.pools, r.addons} {
		if err := part(); err != nil {
			return nil, err
		}
	}
	return &r.desired, nil
}

type renderer struct {
	bp       *blueprint.Blueprint
	observed *snapshot.Observed
	desired  Desired
}
