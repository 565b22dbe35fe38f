package turns

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// A turn is kept past its deadline only while it is evidence against the change.

const (
	// IdleTimeout is the deadline of a profile that sets none. It counts from when a machine last came up or went.
	IdleTimeout = time.Hour
	// bootTimeout is how long a machine or a hosted control plane may take to come up before it counts as failed. It is Cluster API's default for a health check.
	bootTimeout = 10 * time.Minute
)

// turnDeadline is when the cluster's turn is overdue. It is zero if nothing tells when that began.
func (in Inputs) turnDeadline() time.Time {
	start := in.turnStart()
	if start.IsZero() {
		return time.Time{}
	}
	freezes := freezesOf(in.Profile)
	if deadline := in.Profile.Spec.Rollout.ProgressDeadline; deadline != nil {
		return freezes.After(start, deadline.Duration)
	}

	lastProgress := start
	var oldestDrain time.Time
	// The machines that a health check keeps replacing, since they never come up, are no progress.
	isFailing := in.turnChecks().Failed
	for i := range in.Machines {
		m := &in.Machines[i]
		hasNode := !in.isPending(m)
		if hasNode || !isFailing {
			lastProgress = latest(lastProgress, m.CreationTimestamp.Time)
		}
		if hasNode && m.DeletionTimestamp != nil {
			lastProgress = latest(lastProgress, m.DeletionTimestamp.Time)
			oldestDrain = Earliest(oldestDrain, latest(start, m.DeletionTimestamp.Time))
		}
	}
	for _, g := range in.Groups.Workers {
		if g.Rollout != nil && !isFailing {
			lastProgress = latest(lastProgress, g.Rollout.Since.Time)
		}
	}
	// Other machines that come and go must not hide a drain that is blocked.
	if !oldestDrain.IsZero() {
		return freezes.After(oldestDrain, IdleTimeout)
	}
	// A machine that has gone leaves no trace but the deadline that it set. A freeze in that may have been lifted.
	reported := in.Tenant.Status.Rollout.Deadline.Time
	if limit := freezes.After(in.Now, IdleTimeout); reported.After(limit) {
		reported = limit
	}
	return latest(freezes.After(lastProgress, IdleTimeout), reported)
}

// turnStart falls back on the status, for a turn that could not be written or that an earlier release began.
func (in Inputs) turnStart() time.Time {
	if record := in.record(); record.Turn != "" && !record.TurnChecks.IsZero() {
		return record.TurnChecks.Since.Time
	}
	if report := in.Tenant.Status.Rollout; report.State == v1.RolloutRolling && !report.Since.IsZero() {
		return report.Since.Time
	}
	if ready := meta.FindStatusCondition(in.Tenant.Status.Conditions, v1.ReadyCondition); ready != nil && ready.Status != metav1.ConditionTrue {
		return ready.LastTransitionTime.Time
	}
	return time.Time{}
}

func (in Inputs) isOverdue() bool {
	deadline := in.turnDeadline()
	return !deadline.IsZero() && !in.Now.Before(deadline)
}

// withDeadline completes the report of a cluster that has a turn.
func (in Inputs) withDeadline(report v1.ClusterRolloutStatus) v1.ClusterRolloutStatus {
	report.Deadline = metav1.NewTime(in.turnDeadline()).Rfc3339Copy()
	report.Overdue = in.isOverdue()
	report.Failed = in.hasFailed()
	return report
}

// hasLostTurn is true once a turn is overdue for a cause that says nothing against the change.
func (in Inputs) hasLostTurn() bool {
	if in.Recorded == nil {
		return false
	}
	// A paused cluster still has the annotation of a turn that has been passed on. A status from before the turn says nothing of it.
	reported := in.Tenant.Status.Rollout.State
	wasPassedOver := reported == v1.RolloutPassedOver && in.reportsOnTarget()
	if wasPassedOver && in.reportsUpgrades() {
		return true
	}
	if !in.isOverdue() {
		return false
	}
	hasEnded := reported != "" && reported != v1.RolloutRolling && in.reportsOnTarget() && in.reportsUpgrades()
	if wasPassedOver || hasEnded || in.record().TurnChecks.WasUnhealthy {
		return true
	}
	return !in.hasFailed() && in.isDelayedByTenant()
}

func (in Inputs) isDelayedByTenant() bool {
	isPaused := snapshot.PauseReason(in.Tenant, in.Cluster) != ""
	hasBlockedDrain := slices.ContainsFunc(in.Machines, func(m clusterv1.Machine) bool { return limits.IsLingering(m.DeletionTimestamp, in.Now) })
	if isPaused || hasBlockedDrain || in.Asleep() {
		return true
	}
	bp, errs := blueprint.Resolve(in.Current())
	if len(errs) > 0 {
		return false
	}
	hasEmptyPool := in.isReady() && len(in.unprovenTypes(bp)) > 0
	step, err := pace.Next(bp, in.Groups)
	if hasEmptyPool || err != nil {
		return hasEmptyPool
	}
	return step.IsCapped() || len(step.UpgradeHooks) > 0 || slices.ContainsFunc(step.Workers(), isPinnedAndShort)
}

// isPinnedAndShort is true of a pool that lacks machines, and that its tenant keeps on a minor at which none can join.
func isPinnedAndShort(t pace.Target) bool {
	return t.CannotJoin && t.Live != nil && t.Live.Ready < t.Live.Replicas
}

// hasFailed is true from when a machine or a hosted control plane fails to come up, until the change is seen to work.
// A machine that its tenant takes away before its time is up has shown nothing.
func (in Inputs) hasFailed() bool {
	checks := in.turnChecks()
	// Nothing comes up in a paused Cluster.
	if snapshot.ClusterPaused(in.Cluster) {
		return checks.Failed
	}
	isComingUp := checks.HostedControlPlane && in.hostedControlPlaneIsDown()
	if isComingUp && (in.isOverdue() || !in.Now.Before(checks.Since.Add(bootTimeout))) {
		return true
	}
	for i := range in.Machines {
		m := &in.Machines[i]
		if !in.isPending(m) {
			continue
		}
		isComingUp = true
		isGivenUp := snapshot.FailureOf(m) != "" || conditions.IsFalse(m, clusterv1.MachineHealthCheckSucceededCondition)
		if isGivenUp || !in.Now.Before(m.CreationTimestamp.Add(bootTimeout)) {
			return true
		}
	}
	for _, g := range in.Groups.Workers {
		isComingUp = isComingUp || g.HasUnprovenSpec()
		if at := poolFailsAt(g); !at.IsZero() && !in.Now.Before(at) {
			return true
		}
	}
	return checks.Failed && (isComingUp || in.Recorded == nil || !in.runsChangedTypes(checks))
}

// poolFailsAt is when a MachinePool that gets no further counts as failed. It is zero for any other group.
func poolFailsAt(g *snapshot.Group) time.Time {
	if !g.HasUnprovenSpec() || g.Rollout.State != g.Progress.State {
		return time.Time{}
	}
	return g.Rollout.Since.Add(bootTimeout)
}

// runsChangedTypes reports whether each machine type of the checks has a ready machine of its pool's spec.
func (in Inputs) runsChangedTypes(checks snapshot.TurnChecks) bool {
	missing := sets.New(checks.MachineTypes...)
	for i := range in.Tenant.Spec.Workers {
		pool := &in.Tenant.Spec.Workers[i]
		machineType := blueprint.PoolMachineType(&in.Recorded.Spec, pool)
		for _, g := range in.Groups.OfPool(pool) {
			hasReadyMachine := slices.ContainsFunc(g.Machines, func(m snapshot.Machine) bool { return m.HasNode && !m.NotReady && m.Spec == g.Spec })
			if g.ID.IsMachinePool {
				hasReadyMachine = runsMachines(g)
			}
			if machineType != nil && hasReadyMachine {
				missing.Delete(machineType.Name)
			}
		}
	}
	return len(missing) == 0
}

// isPending is true of a machine with no Node, and of one of this turn whose Node is not ready.
func (in Inputs) isPending(m *clusterv1.Machine) bool {
	start := in.record().TurnChecks.Start()
	isOfTurn := !start.IsZero() && !m.CreationTimestamp.Before(&start) && m.DeletionTimestamp == nil
	return !snapshot.HasNode(m) || (isOfTurn && snapshot.NodeIsNotReady(m))
}

// nextTurnEvent is when time alone changes what is known of a turn, or zero.
func (in Inputs) nextTurnEvent() time.Time {
	times := []time.Time{in.turnDeadline()}
	if checks := in.record().TurnChecks; checks.HostedControlPlane {
		times = append(times, checks.Since.Add(bootTimeout))
	}
	for i := range in.Machines {
		m := &in.Machines[i]
		if m.DeletionTimestamp != nil {
			times = append(times, m.DeletionTimestamp.Add(limits.LingerTime))
		} else if in.isPending(m) {
			times = append(times, m.CreationTimestamp.Add(bootTimeout))
		}
	}
	for _, g := range in.Groups.Workers {
		times = append(times, poolFailsAt(g))
	}
	var next time.Time
	for _, at := range times {
		if at.After(in.Now) {
			next = Earliest(next, at)
		}
	}
	return next
}
