package turns

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// joinTimeout is how long a new machine may be without a Node before its cluster is unhealthy.
const joinTimeout = 30 * time.Minute

// isHealthy is true of a cluster that is Ready, or would be if no pool were being scaled. The time is when that ends
// by itself, or zero.
func (in Inputs) isHealthy() (bool, time.Time) {
	ready := meta.FindStatusCondition(in.Tenant.Status.Conditions, v1.ReadyCondition)
	if ready == nil || ready.Reason != v1.ReasonWaitingForWorkers {
		return ready != nil && ready.Status == metav1.ConditionTrue, time.Time{}
	}
	for _, g := range in.Groups.Workers {
		if !g.RolledOut && !isOnlyScaling(g) {
			return false, time.Time{}
		}
	}
	var deadline time.Time
	for i := range in.Machines {
		if m := &in.Machines[i]; !m.Status.NodeRef.IsDefined() && m.DeletionTimestamp == nil {
			deadline = Earliest(deadline, m.CreationTimestamp.Add(joinTimeout))
		}
	}
	if !deadline.IsZero() && !in.Now.Before(deadline) {
		return false, time.Time{}
	}
	return true, deadline
}

// isOnlyScaling is true if no machine is being replaced, and every one that has a Node is ready.
func isOnlyScaling(g *snapshot.Group) bool {
	var withNode int64
	for _, m := range g.Machines {
		if m.HasNode {
			withNode++
		}
	}
	return g.UpToDate >= g.Current && g.Ready >= withNode
}
