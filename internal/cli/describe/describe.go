// Package describe sums up how one cluster stands, and what a profile offers to a namespace.
// It is pure, and imports turns and what that imports.
package describe

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Description is one cluster. Its limit and counts are from the live objects, so they are right with the manager down.
type Description struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Profile   string `json:"profile"`
	Revision  string `json:"revision,omitempty"`
	Version   string `json:"version"`
	Endpoint  string `json:"endpoint,omitempty"`
	Ready     bool   `json:"ready"`
	// Hibernation is nil unless the spec has any.
	Hibernation *v1.HibernationStatus `json:"hibernation,omitempty"`
	// Desired is the sum that is compared with the limit.
	Desired int64  `json:"desired"`
	Limit   *Limit `json:"limit,omitempty"`
	// Quotas are the namespace's, with the use of all its clusters.
	Quotas   []limits.Usage `json:"quotas,omitempty"`
	Counts   []Count        `json:"counts"`
	Problems []Problem      `json:"problems"`
}

// Limit is the node limit in force.
type Limit struct {
	Nodes  int32  `json:"nodes"`
	Source string `json:"source"`
	Room   int64  `json:"room"`
}

// Problem is a condition that is not as it is in a healthy cluster.
type Problem struct {
	Condition string                 `json:"condition"`
	Status    metav1.ConditionStatus `json:"status"`
	Reason    string                 `json:"reason"`
	Message   string                 `json:"message"`
}

// Cluster describes the TenantCluster of the inputs.
func Cluster(in turns.Inputs, observed *snapshot.Observed) Description {
	tenant := in.Tenant
	if in.Cluster != nil && !snapshot.IsManaged(in.Cluster, tenant.Name) && !tenant.Spec.Adopt {
		observed = &snapshot.Observed{} // It is another's cluster.
	}
	d := Description{
		Namespace: tenant.Namespace, Name: tenant.Name, Profile: tenant.Spec.Profile, Revision: tenant.Status.Revision, Version: string(tenant.Spec.Version),
		Ready:   tenant.Status.ObservedGeneration == tenant.Generation && meta.IsStatusConditionTrue(tenant.Status.Conditions, v1.ReadyCondition),
		Desired: limits.Desired(observed.Scalables()), Counts: counts(tenant, observed), Problems: problems(tenant), Hibernation: tenant.Status.Hibernation,
	}
	if endpoint := tenant.Status.ControlPlaneEndpoint; endpoint.IsValid() {
		d.Endpoint = endpoint.String()
	}
	if limit := in.Limit(); limit.Nodes != nil {
		d.Limit = &Limit{Nodes: *limit.Nodes, Source: limit.Source, Room: limit.Room(d.Desired)}
	}
	d.Quotas = in.Groups.Quota.Quota.Usages(in.Groups.Quota.Total(observed.Scalables()))
	return d
}

func problems(tenant *v1.TenantCluster) []Problem {
	out := []Problem{}
	if tenant.Status.ObservedGeneration != tenant.Generation {
		out = append(out, Problem{v1.ReadyCondition, metav1.ConditionUnknown, "NotObserved",
			fmt.Sprintf("the manager has not seen generation %d yet: if that lasts, check that it runs and watches this namespace", tenant.Generation)})
	}
	for _, c := range tenant.Status.Conditions {
		healthy := metav1.ConditionTrue
		if c.Type == v1.PausedCondition {
			healthy = metav1.ConditionFalse
		}
		// Reconciling and Stalled only repeat why Ready is false.
		repeats := c.Type == v1.ReconcilingCondition || c.Type == v1.StalledCondition ||
			slices.ContainsFunc(out, func(p Problem) bool { return p.Message == c.Message })
		if c.Status != healthy && !repeats {
			out = append(out, Problem{c.Type, c.Status, c.Reason, c.Message})
		}
	}
	return out
}
