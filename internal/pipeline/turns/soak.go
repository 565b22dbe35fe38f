package turns

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// judge says how far a stage has got. It stalls the rollout only if the stage delays clusters of later ones.
func (g *granter) judge(s stage, members []*member, delaysOthers bool) v1.StageStatus {
	status := v1.StageStatus{Name: s.name, State: v1.StagePending}
	if g.unfinished != "" || !g.hasStages() {
		return status
	}
	var last v1.StageStatus
	if g.Profile.Status.Revision == g.Revision {
		last = statusOf(g.Profile, s)
	}
	isBusy := slices.ContainsFunc(members, func(m *member) bool { return m.standing == rolling && m.report.State == v1.RolloutRolling })
	if s.concurrency > 0 && !isBusy {
		status.IdleSince = last.IdleSince
		if last.IdleSince.IsZero() {
			status.IdleSince = metav1.NewTime(g.Now).Rfc3339Copy()
		}
	}

	status.State = v1.StageProgressing
	// The time without an approval is no tenant's delay.
	if slices.ContainsFunc(members, func(m *member) bool { return m.isWithheld }) {
		status.IdleSince = metav1.Time{}
	}
	if g.hasClustersToRoll(members, status.IdleSince.Time) {
		return status
	}
	// What breaks after the soak is not put down to the change.
	if last.State == v1.StageDone {
		status.State = v1.StageDone
		return status
	}
	if candidates := g.awaitedProofs(members, status.IdleSince.Time); len(candidates) > 0 {
		if delaysOthers {
			g.stall(v1.ReasonStageUnproven, "no cluster of stage %s has run the change, and these could: %s", s.name, stall.FirstFew(candidates, ", "))
		}
		return status
	}
	status.State = v1.StageDone
	if end, isOver := g.soak(s, members, delaysOthers); !isOver {
		status.State = v1.StageSoaking
		status.SoakEndTime = metav1.NewTime(end)
	}
	return status
}

// hasClustersToRoll passes over a cluster whose own windows have kept an idle stage waiting for too long, as they can
// if its tenant keeps moving them. It still gets a turn when one opens.
func (g *granter) hasClustersToRoll(members []*member, idleSince time.Time) (has bool) {
	for _, m := range members {
		switch m.standing {
		case rolling, unapproved:
			has = true
		case silent:
			has = has || m.report.State != "" || m.hasRun
		case waiting:
			m.isOverdue = m.hasOwnWindows() && g.hasTimedOut(m, idleSince)
			has = has || !m.isOverdue
		}
	}
	return has
}

func (g *granter) hasTimedOut(m *member, idleSince time.Time) bool {
	return !idleSince.IsZero() && g.isPastDeadline(latest(idleSince, m.report.Since.Time), StageTimeout)
}

// awaitedProofs are the clusters that could prove the change, if none has.
func (g *granter) awaitedProofs(members []*member, idleSince time.Time) (names []string) {
	if slices.ContainsFunc(members, func(m *member) bool { return m.standing == upToDate && m.report.Proof == v1.ProofProved }) {
		return nil
	}
	for _, m := range members {
		could := m.report.Proof == v1.ProofPending || (m.standing == unresponsive && m.hasRun && !isSkipped(m.tenant))
		if could && !g.hasTimedOut(m, idleSince) {
			names = append(names, nameOf(m.turn))
		}
	}
	return names
}

// soak returns when the stage's soak ends, which is zero while a cluster is unhealthy, or sleeps and is waited for.
func (g *granter) soak(s stage, members []*member, delaysOthers bool) (end time.Time, isOver bool) {
	if s.soak == 0 {
		return time.Time{}, true
	}
	var start time.Time
	isHealthy := true
	for _, m := range members {
		report := m.report
		isSoaked := !m.sleepsInSoak(s.soak) && report.UnhealthySince.IsZero() && !g.Now.Before(report.HealthySince.Add(s.soak))
		switch {
		case m.standing != upToDate, isSoaked:
		case g.isPastDeadline(report.Since.Time, s.soak+StageTimeout), g.isPastDeadline(report.UnhealthySince.Time, StageTimeout):
			m.isOverdue = true
		case m.sleepsInSoak(s.soak):
			// The stage waits for it only if no other cluster can show that the change lasts.
			isHealthy = isHealthy && (report.Proof != v1.ProofProved || hasSoakingProof(members, s.soak))
		case report.UnhealthySince.IsZero():
			start = latest(start, report.HealthySince.Time)
		default:
			isHealthy = false
			if delaysOthers {
				g.stall(v1.ReasonClusterUnhealthy, "%s is unhealthy during the soak of stage %s: %s", nameOf(m.turn), s.name, Cause(m.tenant))
			}
		}
	}
	if !isHealthy || start.IsZero() {
		return time.Time{}, isHealthy
	}
	return start.Add(s.soak), g.isDue(start, s.soak)
}
