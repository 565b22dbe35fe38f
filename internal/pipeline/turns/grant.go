package turns

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// StageTimeout is how long one cluster may keep its stage waiting before it is passed over.
const StageTimeout = schedule.MaxGap

// Fleet is where all of a profile's clusters stand.
type Fleet struct {
	// Turns name their clusters. PublishedTurns are the same for the profile's status, and name none.
	Turns, PublishedTurns []v1.Turn
	Counts                v1.ClusterCounts
	// Stages are empty if the profile has none.
	Stages []v1.StageStatus
	// Places are in the order in which turns are given.
	Places []Place
	// These are clusters as namespace/name. A Silent one has not reported on the present revision yet. An Unresponsive
	// one has been silent for too long, and an Overdue one has kept its stage waiting for too long. Both are passed over.
	PassedOver, Silent, Unresponsive, Overdue []string
	// Stalls are what keeps the rollout from going on until someone acts. Their messages name and quote clusters.
	Stalls []*stall.Error
	// Recheck is when time alone changes any of this. It is zero if it does not.
	Recheck time.Time
}

// GrantInput is a profile and its clusters.
type GrantInput struct {
	Profile  *v1.TenantProfile
	Revision string
	Tenants  []*v1.TenantCluster
	// Leaving name another profile, and are still in a turn of this one.
	Leaving []*v1.TenantCluster
	// Params are the namespaced params, by namespace.
	Params map[string]v1.Params
	// NamespaceLabels are needed only if the profile SelectsNamespaces.
	NamespaceLabels map[string]map[string]string
	// Unresponsive is updated by Grant.
	Unresponsive *UnresponsiveClusters
	Now          time.Time
}

// granter is one call of Grant.
type granter struct {
	GrantInput
	fleet           Fleet
	profileCalendar schedule.Calendar
	turnsUnknown    bool
	// unfinished names the first stage that is not done. opens is the earliest time at which the next one can start.
	unfinished string
	opens      time.Time
}

// Grant hands out the turns. The result is written to the profile's status under its resourceVersion, so the number
// of turns is kept among any number of managers.
func Grant(in GrantInput) Fleet {
	all := stagesOf(in.Profile)
	members := in.members(all)
	g := &granter{GrantInput: in, profileCalendar: calendarOf(in.Profile, &v1.TenantCluster{}), opens: in.Now}
	g.fleet = Fleet{Counts: v1.ClusterCounts{Total: int32(len(in.Tenants))}, Recheck: Earliest(in.Unresponsive.update(members, in.Now), nextExpiry(in.Profile, in.Now, 0))}
	g.fleet.Recheck = Earliest(g.fleet.Recheck, schedule.Calendar{Freezes: freezesOf(in.Profile)}.NextChange(in.Now))
	for _, tenant := range in.Leaving {
		g.addTurn(&member{tenant: tenant}, v1.Turn{Namespace: tenant.Namespace, Name: tenant.Name, Target: Given(in.Profile, tenant)})
	}
	byStage := make([][]*member, len(all))
	for i := range members {
		g.classify(&members[i])
		byStage[members[i].stage] = append(byStage[members[i].stage], &members[i])
	}
	for i, s := range all {
		if g.unfinished == "" {
			g.giveTurns(s, byStage[i])
		}
		delaysOthers := slices.ContainsFunc(members, func(m member) bool { return m.stage > i && (m.standing == waiting || m.standing == unapproved) })
		status := g.judge(s, byStage[i], delaysOthers)
		g.place(s, &status, byStage[i])
		if g.hasStages() {
			status.Revision = commonRevision(byStage[i], in.Profile.Name, in.Revision)
			status.Reached = g.reached(s, status.Revision)
			g.fleet.Stages = append(g.fleet.Stages, status)
		}
		if g.unfinished == "" && status.State != v1.StageDone {
			g.unfinished = s.name
		}
	}
	g.sortTurns()
	return g.fleet
}

// giveTurns counts every turn of the fleet toward the stage's number, so that a cluster frees none by changing its labels.
func (g *granter) giveTurns(s stage, members []*member) {
	for _, m := range members {
		// Those after a silent cluster wait for its report, to keep the order. One that was never built has no machines.
		if g.turnsUnknown || len(g.fleet.Turns) >= s.concurrency || (m.standing == silent && m.report.State != "") {
			return
		}
		if m.standing != waiting {
			continue
		}
		if opens := g.calendar(m).Next(g.Now); opens.Equal(g.Now) {
			g.addTurn(m, m.turn)
		} else {
			g.fleet.Recheck = Earliest(g.fleet.Recheck, opens)
		}
	}
}

// checkTurn stalls the rollout on a turn that has not ended in time, or that cannot end.
func (g *granter) checkTurn(m *member) {
	if m.report.Target != m.turn.Target {
		return
	}
	if m.report.Deadline.After(g.Now) {
		g.fleet.Recheck = Earliest(g.fleet.Recheck, m.report.Deadline.Time)
	}
	deadline := g.Profile.Spec.Rollout.ProgressDeadline
	switch {
	case m.report.Overdue && deadline != nil:
		g.stall(v1.ReasonProgressDeadlineExceeded, "%s has had its turn for more than %s: %s", nameOf(m.turn), deadline.Duration, Cause(m.tenant))
	case m.report.Overdue:
		g.stall(v1.ReasonProgressDeadlineExceeded, "%s has a turn, and no machine has come up or gone for an hour: %s", nameOf(m.turn), Cause(m.tenant))
	case TracksProgress(g.Profile) && meta.IsStatusConditionTrue(m.tenant.Status.Conditions, v1.StalledCondition):
		g.stall(v1.ReasonClusterStalled, "%s has stalled in its turn: %s", nameOf(m.turn), Cause(m.tenant))
	}
}

// Cause is what a cluster says keeps it from being Ready, or else from being up to date.
func Cause(tenant *v1.TenantCluster) string {
	for _, conditionType := range []string{v1.ReadyCondition, v1.ProfileUpToDateCondition} {
		if c := meta.FindStatusCondition(tenant.Status.Conditions, conditionType); c != nil && c.Message != "" {
			return c.Message
		}
	}
	return ""
}

func (g *granter) stall(reason, format string, args ...any) {
	g.fleet.Stalls = append(g.fleet.Stalls, stall.New(reason, format, args...))
}

// isDue reports whether a span has passed, and otherwise asks for a recheck at its end. With no start it never passes.
func (g *granter) isDue(start time.Time, span time.Duration) bool {
	if start.IsZero() {
		return false
	}
	end := start.Add(span)
	if g.Now.Before(end) {
		g.fleet.Recheck = Earliest(g.fleet.Recheck, end)
	}
	return !g.Now.Before(end)
}

// isPastDeadline is isDue for a span in which freezes do not count.
func (g *granter) isPastDeadline(start time.Time, span time.Duration) bool {
	return !start.IsZero() && g.isDue(freezesOf(g.Profile).After(start, span), 0)
}

func (g *granter) hasStages() bool { return len(g.Profile.Spec.Rollout.Stages) > 0 }

func concurrency(profile *v1.TenantProfile) int32 {
	return ptr.Deref(profile.Spec.Rollout.MaxConcurrentClusters, 1)
}

// IsPaused reports whether the profile gives no new turns, in any stage.
func IsPaused(profile *v1.TenantProfile) bool { return concurrency(profile) == 0 }

func nameOf(turn v1.Turn) string { return turn.Namespace + "/" + turn.Name }
