package turns

import "slices"

// maxPreviousTargets is how many revisions back a cluster recognises a revert.
const maxPreviousTargets = 5

// mayBeFixedBy reports whether a cluster that is unhealthy or asleep still waits for its turn: the change takes it back
// to what it has run, or replaces a spec of which no machine has come up.
func (in Inputs) mayBeFixedBy(change revisionChange) bool {
	return in.isRevert() || (change.replacesUnprovenSpec && in.hasFailed())
}

func (in Inputs) isRevert() bool { return slices.Contains(in.record().Previous, targetOf(in.latest())) }

// previousTargets are those that the cluster has run, once it has moved to a target. A revert forgets what it takes back.
func (in Inputs) previousTargets(target string) []string {
	record := in.record()
	if i := slices.Index(record.Previous, target); i >= 0 {
		return record.Previous[:i]
	}
	isUnfinished := !record.TurnChecks.IsZero() || in.Tenant.Status.Provisioning
	if in.Recorded == nil || record.Target() == target || isUnfinished {
		return record.Previous
	}
	all := append(record.Previous, record.Target())
	return all[max(0, len(all)-maxPreviousTargets):]
}
