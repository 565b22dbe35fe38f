package turns

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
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
	// Without Machines, nothing tells for how long an instance has lacked its Node.
	if g.ID.IsMachinePool && (g.Rollout != nil || len(g.Machines) == 0) {
		return false
	}
	var withNode int64
	for _, m := range g.Machines {
		// The counts alone can miss this: UpToDate is from the MachineSets, and Current from a status that trails them.
		if m.Spec != g.Spec {
			return false
		}
		if m.HasNode {
			withNode++
		}
	}
	return g.UpToDate >= g.Current && g.Ready >= withNode
}

// hasNeverRun is true of a cluster that has nothing to lose, and that may need the newer revision to come up at all.
// The Machines tell after a restore, which drops the status, when the TenantCluster came from Git without its annotations.
func (in Inputs) hasNeverRun() bool {
	return !snapshot.WasInitialized(in.Tenant) && !(&snapshot.Observed{Cluster: in.Cluster}).Initialized() &&
		!slices.ContainsFunc(in.Machines, func(m clusterv1.Machine) bool { return m.Spec.ProviderID != "" && snapshot.FailureOf(&m) == "" })
}

// isReady reports whether the TenantCluster is Ready on what its Cluster records.
func (in Inputs) isReady() bool {
	return meta.IsStatusConditionTrue(in.Tenant.Status.Conditions, v1.ReadyCondition) && in.reportsOnCurrent() && in.reportsUpgrades()
}

// reportsOnCurrent reports whether the condition Ready is of the present spec, and of what the Cluster records.
func (in Inputs) reportsOnCurrent() bool {
	ready := meta.FindStatusCondition(in.Tenant.Status.Conditions, v1.ReadyCondition)
	return ready != nil && ready.ObservedGeneration == in.Tenant.Generation && in.reportsOnTarget()
}

// reportsOnTarget reports whether the status is of the revision and the params that the Cluster records.
func (in Inputs) reportsOnTarget() bool {
	status := &in.Tenant.Status
	return revisions.Target(status.Revision, status.NamespaceParams) == targetOf(in.current())
}

// checkHealthy returns why a rollout could not be judged on the cluster. If that is nil, the time is when it ends by itself.
func (in Inputs) checkHealthy() (time.Time, error) {
	if in.isAsleepOrWaking() {
		return time.Time{}, errors.New(hibernated)
	}
	if healthy, until := in.isHealthy(); healthy && in.reportsOnCurrent() {
		return until, nil
	}
	return time.Time{}, fmt.Errorf("it is not Ready, so a rollout could not be judged: fix it, or annotate it with %s=now to roll it as it is", v1.TurnAnnotation)
}
