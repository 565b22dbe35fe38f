package preview

import (
	"slices"
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Report is what applying the files would do.
type Report struct {
	// Edits are the changes to the files' own objects.
	Edits []Change `json:"edits"`
	// Deletions are of the objects that only the base has.
	Deletions []Deletion `json:"deletions,omitempty"`
	// Revisions are the new ones that the files make.
	Revisions []Revision `json:"revisions,omitempty"`
	// Clusters are all that the files bear on, by namespace and name.
	Clusters []Cluster `json:"clusters"`
	// Quotas are those of their namespaces, with the use once the changes are made.
	Quotas []limits.Usage `json:"quotas,omitempty"`
}

// Differs reports whether anything would change.
func (r Report) Differs() bool {
	return len(r.Edits)+len(r.Deletions) > 0 || slices.ContainsFunc(r.Clusters, func(c Cluster) bool { return len(c.Changes) > 0 })
}

// Revision is a profile's new revision.
type Revision struct {
	Profile string `json:"profile"`
	Name    string `json:"name"`
	// Unapproved are the stages that take it only once they approve it.
	Unapproved []string `json:"unapproved,omitempty"`
}

// Cluster is what would happen to one cluster.
type Cluster struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Rollout is its place in its profile's rollout.
	Rollout v1.RolloutState `json:"rollout,omitempty"`
	Stage   string          `json:"stage,omitempty"`
	// NotBefore is the earliest time of its turn, if windows or the soak of earlier stages delay that.
	NotBefore time.Time `json:"notBefore,omitzero"`
	// Blocked says why nothing at all would be written.
	Blocked string `json:"blocked,omitempty"`
	// ReplacesLater is true if machines are replaced at a time or on a condition that a note names.
	ReplacesLater bool `json:"replacesLater,omitempty"`
	// NotDrainable has names from inside the workload cluster, which are only for those who may read the TenantCluster.
	NotDrainable string `json:"notDrainable,omitempty"`
	// Notes say what would be delayed, and why.
	Notes   []string `json:"notes,omitempty"`
	Changes []Change `json:"changes"`

	// report is what the cluster would tell its profile, from inputs.
	report v1.ClusterRolloutStatus
	inputs turns.Inputs
}

// Wait is what a change waits for.
type Wait string

// What a change may wait for. One that needs a turn may then still wait for an upgrade or for other pools.
const (
	WaitsForApproval Wait = "Approval"
	WaitsForTurn     Wait = "Turn"
	WaitsForUpgrade  Wait = "Upgrade"
	WaitsForPools    Wait = "Pools"
)

// Change is what would be done to one object.
type Change struct {
	// Action is Create, Update or Delete.
	Action    plan.Action        `json:"action"`
	Kind      string             `json:"kind"`
	Namespace string             `json:"namespace,omitempty"`
	Name      string             `json:"name"`
	Fields    []plan.FieldChange `json:"fields,omitempty"`
	// WaitsFor is empty for a change that is made at once.
	WaitsFor Wait `json:"waitsFor,omitempty"`
	// ReplacesMachines is true if the object's machines are replaced, or are deleted with it.
	ReplacesMachines bool `json:"replacesMachines,omitempty"`
	// MayReplaceMachines is true of a health check, a certificate renewal or a change of a MachinePool.
	MayReplaceMachines bool `json:"mayReplaceMachines,omitempty"`
	// Instances counts those of a MachinePool that has no Machines, if they go or may be replaced.
	Instances int64 `json:"instances,omitempty"`
	// Machines are all that are replaced or removed, and RemovedMachines those of them that get no successor in the object.
	Machines        []string `json:"machines,omitempty"`
	RemovedMachines []string `json:"removedMachines,omitempty"`
}
