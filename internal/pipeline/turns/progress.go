package turns

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// SoakTolerance is how long a cluster may be unhealthy without starting its soak again, as it is after a move.
// Its stage waits for it meanwhile.
const SoakTolerance = 5 * time.Minute

// withProgress adds to a report what stages and the progress deadline go by. The report's Proof is what the cluster
// can say from the present alone. The time is when the result changes by itself, or zero.
func (in Inputs) withProgress(report v1.ClusterRolloutStatus) (v1.ClusterRolloutStatus, time.Time) {
	if !TracksProgress(in.Profile) {
		return v1.ClusterRolloutStatus{Target: report.Target, State: report.State}, time.Time{}
	}
	now := metav1.NewTime(in.Now).Rfc3339Copy()
	last, isSameStep := in.lastReport(report)
	report.Since = now
	if isSameStep {
		report.Since = last.Since
	}
	if len(in.Profile.Spec.Rollout.Stages) == 0 || in.isSkipped() {
		report.Proof = ""
	}
	if len(in.Profile.Spec.Rollout.Stages) == 0 {
		return report, time.Time{}
	}
	report.Stage = in.stage().name
	if report.State != v1.RolloutUpToDate || in.isSkipped() {
		return report, time.Time{}
	}

	if isSameStep {
		report.Proof = last.Proof
		report.HealthySince = last.HealthySince
		if report.Proof == v1.ProofPending && in.hasMachinesInEveryPool() && !in.isAsleepOrWaking() {
			report.Proof = v1.ProofProved
		}
	} else if !in.hasNeverRun() {
		// A cluster that is created on the revision does not soak, or new clusters could keep a stage from ending.
		report.HealthySince = now
	}
	if report.HealthySince.IsZero() {
		return report, time.Time{}
	}
	report.UnhealthySince = last.UnhealthySince
	if !isSameStep {
		last.AsleepSince = metav1.Time{}
	}
	if in.pauseSoak(&report, last.AsleepSince, now); in.Asleep() {
		return report, time.Time{}
	}
	healthy, until := in.isHealthy()
	switch {
	case isSameStep && snapshot.PauseReason(in.Tenant, in.Cluster) != "": // Nothing reports on its machines.
	case healthy:
		if !report.UnhealthySince.IsZero() && now.Sub(report.UnhealthySince.Time) > SoakTolerance {
			report.HealthySince = now
		}
		report.UnhealthySince = metav1.Time{}
	case report.UnhealthySince.IsZero():
		report.UnhealthySince = now
	}
	return report, until
}

// lastReport is the status, or the Cluster's copy if only that is of the same target and step as the new report.
func (in Inputs) lastReport(report v1.ClusterRolloutStatus) (last v1.ClusterRolloutStatus, isSameStep bool) {
	isBehind := func(r v1.ClusterRolloutStatus) bool {
		return r.State == v1.RolloutWaiting || r.State == v1.RolloutPassedOver
	}
	matches := func(r v1.ClusterRolloutStatus) bool {
		sameState := r.State == report.State || (isBehind(r) && isBehind(report))
		return sameState && r.Target == report.Target && !r.Since.IsZero()
	}
	status := in.Tenant.Status.Rollout
	if copied := in.record().Rollout; !matches(status) && matches(copied) {
		return copied, true
	}
	return status, matches(status)
}

func (in Inputs) hasMachinesInEveryPool() bool {
	for i := range in.Tenant.Spec.Workers {
		if !slices.ContainsFunc(in.Groups.OfPool(&in.Tenant.Spec.Workers[i]), runsMachines) {
			return false
		}
	}
	return true
}

func runsMachines(g *snapshot.Group) bool { return g.RolledOut && g.Ready > 0 }
