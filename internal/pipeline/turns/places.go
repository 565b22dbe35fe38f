package turns

import (
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Place is where one cluster stands in its profile's rollout.
type Place struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Stage     string `json:"stage,omitempty"`
	// State is empty until the cluster has reported on the present revision.
	State    v1.RolloutState `json:"state,omitempty"`
	WaitsFor v1.RolloutWait  `json:"waitsFor,omitempty"`
	// NotBefore is the earliest time at which a waiting cluster's turn can start, if every turn before it took no time.
	NotBefore time.Time `json:"notBefore,omitzero"`
}

// place counts and lists a stage's clusters, and works out when the next stage can start.
func (g *granter) place(s stage, status *v1.StageStatus, members []*member) {
	next := g.opens
	profileOpens := g.profileCalendar.Next(g.opens)
	for _, m := range members {
		place := Place{Namespace: m.turn.Namespace, Name: m.turn.Name, State: g.list(m)}
		if g.hasStages() {
			place.Stage = s.name
		}
		switch place.State {
		case v1.RolloutWaiting:
			place.NotBefore = profileOpens
			if m.hasOwnWindows() {
				place.NotBefore = g.calendar(m).Next(g.opens)
			}
			place.WaitsFor = g.waitOf(s, m, place.NotBefore)
			next = latest(next, place.NotBefore.Add(s.soak))
		case v1.RolloutRolling:
			next = latest(next, g.Now.Add(s.soak))
		case v1.RolloutUpToDate:
			if status.State != v1.StageDone {
				next = latest(next, m.report.HealthySince.Add(s.soak))
			}
		}
		status.Clusters.Total++
		count(&status.Clusters, place.State)
		count(&g.fleet.Counts, place.State)
		g.fleet.Places = append(g.fleet.Places, place)
	}
	g.opens = next
}

func (g *granter) waitOf(s stage, m *member, opens time.Time) v1.RolloutWait {
	switch {
	case g.unfinished != "":
		return v1.WaitsForStage
	case s.concurrency == 0, m.standing == unapproved:
		return v1.WaitsForApproval
	case freezesOf(g.Profile).At(g.Now) != nil:
		return v1.WaitsForFreeze
	case !opens.Equal(g.Now):
		return v1.WaitsForWindow
	}
	return v1.WaitsForTurn
}

// list adds a cluster to the fleet's list of its kind, if there is one, and returns its state.
func (g *granter) list(m *member) v1.RolloutState {
	switch f := &g.fleet; {
	case m.isOverdue:
		f.Overdue = append(f.Overdue, nameOf(m.turn))
	case m.standing == unresponsive:
		f.Unresponsive = append(f.Unresponsive, nameOf(m.turn))
	case m.standing == passedOver:
		f.PassedOver = append(f.PassedOver, nameOf(m.turn))
	case m.standing == silent:
		f.Silent = append(f.Silent, nameOf(m.turn))
		return ""
	case m.standing == rolling:
		return v1.RolloutRolling
	case m.standing == waiting, m.standing == unapproved:
		return v1.RolloutWaiting
	default:
		return v1.RolloutUpToDate
	}
	return v1.RolloutPassedOver
}

func count(counts *v1.ClusterCounts, state v1.RolloutState) {
	switch state {
	case v1.RolloutUpToDate:
		counts.UpToDate++
	case v1.RolloutRolling:
		counts.Rolling++
	case v1.RolloutWaiting:
		counts.Waiting++
	case v1.RolloutPassedOver:
		counts.PassedOver++
	}
}
