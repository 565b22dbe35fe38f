package model

import (
	"fmt"
	"slices"
)

// breach is one way in which an invariant can be broken. Where the circumstances tell causes apart, each has its own.
type breach struct {
	invariant int
	what      string
}

func (b breach) String() string { return fmt.Sprintf("invariant %d: %s", b.invariant, b.what) }

// 1. No ready machine goes unless an admitted edit warned of it, or asked for fewer.
var (
	unwarnedLoss         = breach{1, "a ready machine goes, and no edit warned of it"}
	unwarnedWhileGrowing = breach{1, "an edit replaces a ready machine with no warning, while its pool has yet to grow to a size that was set by hand"}
	adoptionRemediates   = breach{1, "the health check that an adoption brings deletes a ready machine"}
	unaskedUpgrade       = breach{1, "a cluster leaves its minor, though no version that it ran has expired"}
)

// 2. What is written fits the limit and the quota, or is no larger than before.
var (
	aboveLimit              = breach{2, "a cluster grows past its limit"}
	aboveLimitOfLeftProfile = breach{2, "a cluster that names another profile grows past the limit of the one that it is built from"}
	cloudAboveAdmitted      = breach{2, "a cloud may grow a pool past what it counts as"}
	aboveQuota              = breach{2, "a namespace grows past its quota"}
	aboveQuotaOnOldTemplate = breach{2, "a pool that keeps its old template grows past the quota"}
)

// 3. A change that has failed in one cluster reaches no other by a later turn, and a revert reaches all that took it.
var (
	failureSpreads            = breach{3, "an image that has failed reaches another cluster"}
	failureSpreadsFromSleeper = breach{3, "an image that has failed reaches another cluster, after the first has slept"}
	revertMissesTurn          = breach{3, "a revert does not reach a cluster that has a turn"}
	revertPassesOver          = breach{3, "a revert passes over a cluster that the image made unhealthy, and that has no turn"}
	unapprovedRevision        = breach{3, "a revision reaches a stage that has not approved it, and is no revert"}
	turnInFreeze              = breach{3, "a turn starts in a freeze"}
	tooManyPools              = breach{3, "a pool begins to replace its machines while another has not finished"}
	upgradePassesFailure      = breach{3, "an upgrade goes on to the next minor, though a pool's machines of this one have failed"}
)

// 4. Nothing that the platform or the clock does stops a healthy cluster from being scaled and repaired.
var (
	stalls         = breach{4, "nothing is written to a running cluster any more"}
	stallsOnExpiry = breach{4, "nothing is written to a running cluster any more, since its version has expired and the next minor is not offered"}
	lacksTemplate  = breach{4, "a template that is in use is missing"}
)

// 5. No tenant delays another for longer than the deadline, but by its windows, or by a turn in which the change has failed.
var (
	turnIsKept        = breach{5, "a turn in which nothing happens keeps others waiting"}
	turnIsKeptByPause = breach{5, "a paused cluster's turn keeps others waiting"}
	turnIsKeptByDrain = breach{5, "a turn with a blocked drain keeps others waiting"}
	turnIsKeptByBound = breach{5, "the turn of a cluster at its limit or quota keeps others waiting"}
)

// 6. Nothing is newly built that admission would refuse.
var (
	textRunsAsCode          = breach{6, "a tenant's text is built as code"}
	uncheckedTextRunsAsCode = breach{6, "a tenant's text is built as code, since no profile used it when it was admitted"}
	forbiddenIsBuilt        = breach{6, "a machine type or an override that is not on offer is built"}
	forbiddenIsBuiltFirst   = breach{6, "a new cluster is built with a machine type that its namespace may not use"}
	withdrawnIsBuilt        = breach{6, "a cluster that is behind takes up a machine type or an override that has been withdrawn"}
)

// 7. A pool wakes with what it had, unless an edit warned otherwise.
var (
	sleepsUnderWebhook = breach{7, "a pool goes to sleep though a webhook would keep it from waking"}
	wakesSmaller       = breach{7, "a pool wakes smaller"}
	wakesWithoutRoom   = breach{7, "a pool wakes smaller, since its room under the limit or the quota has gone"}
)

// 8. The status names the revision, version and counts that are built, and with no more edits everything comes to rest.
var (
	wrongStatus          = breach{8, "the status is not that of what is built"}
	pausedStatusIsAhead  = breach{8, "the status of a paused cluster names a revision that has not been written"}
	readyButNotAsAskedTo = breach{8, "a cluster is Ready, and is not as its tenant asks"}
	neverRests           = breach{8, "the controllers do not come to rest"}
)

// finding is a breach in one history.
type finding struct {
	breach
	detail string
}

func (w *world) report(b breach, format string, args ...any) {
	if !w.isDamaged() && !w.hasFound(b) {
		w.findings = append(w.findings, finding{b, fmt.Sprintf(format, args...)})
		w.trace("FOUND %s: %s", b, fmt.Sprintf(format, args...))
	}
}

func (w *world) hasFound(b breach) bool {
	return slices.ContainsFunc(w.findings, func(f finding) bool { return f.breach == b })
}

// isDamaged ends a history: whatever else went wrong in it might only follow from what has. A delay and a wrong status
// damage nothing.
func (w *world) isDamaged() bool {
	return slices.ContainsFunc(w.findings, func(f finding) bool { return f.invariant != 5 && f.breach != pausedStatusIsAhead })
}
