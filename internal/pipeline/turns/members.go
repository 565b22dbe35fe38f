package turns

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// member is one cluster of a fleet.
type member struct {
	tenant *v1.TenantCluster
	stage  int
	rank   int
	// turn is the one that it would be given now, and given is the one that it has, if any.
	turn   v1.Turn
	given  *v1.Turn
	report v1.ClusterRolloutStatus
	hasRun bool
	// isWithheld is true if its turn is for an older revision, since the newest is not approved.
	isWithheld bool

	standing standing
	// isOverdue is true once it has kept its stage waiting for StageTimeout.
	isOverdue bool
}

// standing is what the profile makes of a cluster's report.
type standing int

const (
	upToDate standing = iota
	rolling
	waiting
	// unapproved has all that its stage allows, which is not the newest revision.
	unapproved
	passedOver
	// silent has not reported on the present target yet, and unresponsive has been silent for too long.
	silent
	unresponsive
)

// mayBeTakingTurn is true from when a turn is given until the cluster reports that it has taken or declined it.
func (m member) mayBeTakingTurn() bool {
	return m.given != nil && (m.report.Target != m.turn.Target || (*m.given == m.turn && m.report.State == v1.RolloutWaiting))
}

// owesReport is also true of a cluster that has not said, at the deadline of its turn, whether it keeps that.
func (m member) owesReport(now time.Time) bool {
	deadline := m.report.Deadline
	isSilentInTurn := m.report.State == v1.RolloutRolling && !deadline.IsZero() && !now.Before(deadline.Time) && !m.report.Overdue
	return m.report.Target != m.turn.Target || m.mayBeTakingTurn() || isSilentInTurn
}

func (m member) hasOwnWindows() bool { return len(m.tenant.Spec.MaintenanceWindows) > 0 }

// members are the clusters that are not being deleted, in the order in which turns are given.
func (in GrantInput) members(all stages) []member {
	// What follows the revision in a target is the same throughout a namespace.
	suffixes := map[string]string{}
	targetOf := func(revision, namespace string) string {
		if _, isKnown := suffixes[namespace]; !isKnown {
			suffixes[namespace] = revisions.Target("", in.Params[namespace]) + expirySuffix(in.Profile, in.Now)
		}
		return revision + suffixes[namespace]
	}
	var members []member
	for _, tenant := range in.Tenants {
		if tenant.DeletionTimestamp != nil {
			continue
		}
		var given *v1.Turn
		if target := Given(in.Profile, tenant); target != "" {
			given = &v1.Turn{Namespace: tenant.Namespace, Name: tenant.Name, Target: target}
		}
		report := tenant.Status.Rollout
		if report.State == v1.RolloutRolling && snapshot.ReportedProfile(tenant) != tenant.Spec.Profile {
			report.State = v1.RolloutPassedOver // The turn is one of the profile that it is leaving.
		}
		m := member{
			tenant: tenant, stage: all.of(tenant, in.NamespaceLabels[tenant.Namespace]), rank: rankInStage(tenant),
			turn:  v1.Turn{Namespace: tenant.Namespace, Name: tenant.Name, Target: targetOf(in.Revision, tenant.Namespace)},
			given: given, report: report, hasRun: snapshot.WasInitialized(tenant),
		}
		// Only the cluster can tell whether the newest revision is a revert for it, or whether it is past the approved one.
		if s := all[m.stage]; s.withholds(in.Revision) && report.Target != m.turn.Target {
			m.isWithheld = slices.ContainsFunc([]string{s.approved, tenant.Status.Revision}, func(revision string) bool {
				return revision != "" && report.Target == targetOf(revision, tenant.Namespace)
			})
		}
		if m.isWithheld {
			m.turn.Target = report.Target
		}
		members = append(members, m)
	}
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(a.rank, b.rank), compareTurns(a.turn, b.turn))
	})
	return members
}

// rankInStage puts a cluster last whose drain would hold its turn until the deadline.
func rankInStage(tenant *v1.TenantCluster) int {
	if meta.IsStatusConditionFalse(tenant.Status.Conditions, v1.DrainableCondition) {
		return 1
	}
	return 0
}

// classify sets a cluster's standing, and counts the turn that it has.
func (g *granter) classify(m *member) {
	isUnresponsive := g.Unresponsive.pending[m.turn].overdue
	isCurrent := m.report.Target == m.turn.Target
	switch {
	case isUnresponsive && isCurrent && m.report.State == v1.RolloutWaiting && !g.calendar(m).IsOpen(g.Now):
		// The window closed before it could take its turn. It waits for the next.
		delete(g.Unresponsive.pending, m.turn)
		m.standing = waiting
	case isUnresponsive:
		m.standing = unresponsive
	case m.report.State == v1.RolloutRolling:
		g.addTurn(m, m.turn)
		g.checkTurn(m)
	case m.mayBeTakingTurn():
		g.addTurn(m, *m.given)
	case !isCurrent:
		// One that has lost its status to a move or a restore may have a turn.
		m.standing = silent
		g.turnsUnknown = g.turnsUnknown || (m.report.State == "" && m.hasRun)
	case m.report.State == v1.RolloutWaiting:
		m.standing = waiting
	case m.report.State == v1.RolloutPassedOver:
		m.standing = passedOver
	case m.isWithheld:
		m.standing = unapproved
	}
}

func (g *granter) calendar(m *member) schedule.Calendar {
	if m.hasOwnWindows() {
		return calendarOf(g.Profile, m.tenant)
	}
	return g.profileCalendar
}

func compareTurns(a, b v1.Turn) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
