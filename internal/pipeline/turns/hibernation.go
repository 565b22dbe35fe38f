package turns

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

const hibernated = "it is hibernated, so a rollout could not be judged: it waits for its turn once it is awake"

// Asleep reports whether the cluster is to hibernate now.
func (in Inputs) Asleep() bool { return schedule.Asleep(in.Tenant.Spec.Hibernation, in.Now) }

// isAsleepOrWaking is true of a cluster that runs no workers to try a change on: it is asleep, or its status still says so.
func (in Inputs) isAsleepOrWaking() bool {
	reported := in.Tenant.Status.Hibernation
	return in.Asleep() || (reported != nil && reported.Asleep)
}

// awake is the blueprint, which may be nil, as it is built once the cluster has woken. Empty pools would take any change
// with no turn, and wake on one that nothing has tried.
func awake(bp *blueprint.Blueprint) *blueprint.Blueprint {
	if bp == nil || !bp.Asleep {
		return bp
	}
	woken := *bp
	woken.Asleep = false
	return &woken
}

// pauseSoak keeps the time of a sleep out of a cluster's soak. since is when that sleep began, or zero.
func (in Inputs) pauseSoak(report *v1.ClusterRolloutStatus, since, now metav1.Time) {
	switch {
	case in.Asleep() && since.IsZero():
		report.AsleepSince = now
	case in.Asleep():
		report.AsleepSince = since
	case !since.IsZero():
		report.HealthySince = metav1.NewTime(report.HealthySince.Add(now.Sub(since.Time)))
	}
}

// sleepsInSoak is true of a cluster that fell asleep before its soak was over.
func (m *member) sleepsInSoak(soak time.Duration) bool {
	report := m.report
	return !report.AsleepSince.IsZero() && (!report.UnhealthySince.IsZero() || report.AsleepSince.Sub(report.HealthySince.Time) < soak)
}

// hasSoakingProof reports whether a cluster that has run the change is soaking, or has soaked.
func hasSoakingProof(members []*member, soak time.Duration) bool {
	return slices.ContainsFunc(members, func(m *member) bool {
		return m.standing == upToDate && m.report.Proof == v1.ProofProved && !m.sleepsInSoak(soak)
	})
}

// OpensWhileAwake reports whether a turn can start outside the cluster's hibernation windows. The profile must exist.
func (in Inputs) OpensWhileAwake() bool {
	sleep, _ := schedule.Parse(nil, in.Tenant.Spec.Hibernation.Windows)
	return len(sleep) == 0 || calendarOf(in.Profile, in.Tenant).Windows.OpensWhileAwake(sleep, in.Now)
}
