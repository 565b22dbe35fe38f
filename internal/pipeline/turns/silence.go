package turns

import (
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

const (
	// SilenceTimeout is how long a rollout waits for a cluster's report once no other cluster is reporting.
	SilenceTimeout = 30 * time.Second
	// maxSilence bounds that wait in a large fleet, in which reports keep arriving.
	maxSilence = 10 * time.Minute
)

// UnresponsiveClusters remembers, from one call of Grant to the next, since when one profile's clusters have owed a report.
// It is kept in memory on purpose: time during which no manager ran must not count against a cluster.
type UnresponsiveClusters struct {
	pending    map[v1.Turn]pendingReport
	lastReport time.Time
}

// pendingReport is a report that the profile is waiting for from one cluster.
type pendingReport struct {
	since time.Time
	// reported is what the cluster had reported by then.
	reported v1.ClusterRolloutStatus
	overdue  bool
}

// update records which clusters owe a report now, and returns when the next one is overdue.
func (s *UnresponsiveClusters) update(members []member, now time.Time) (next time.Time) {
	pending := map[v1.Turn]pendingReport{}
	kept := 0
	for _, m := range members {
		if d, owed := s.pending[m.turn]; owed && d.reported == m.report {
			pending[m.turn] = d
			kept++
		} else if m.owesReport(now) {
			pending[m.turn] = pendingReport{since: now, reported: m.report}
		}
	}
	if kept < len(s.pending) {
		s.lastReport = now
	}
	for turn, d := range pending {
		deadline := Earliest(latest(d.since, s.lastReport).Add(SilenceTimeout), d.since.Add(maxSilence))
		d.overdue = d.overdue || !now.Before(deadline)
		if !d.overdue {
			next = Earliest(next, deadline)
		}
		pending[turn] = d
	}
	s.pending = pending
	return next
}
