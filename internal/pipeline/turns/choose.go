package turns

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// Choice is what a cluster is built from now, and where that leaves it in its profile's rollout.
type Choice struct {
	Blueprint *blueprint.Blueprint
	// Record is what the Cluster is to record.
	Record  snapshot.Record
	Rollout v1.ClusterRolloutStatus
	// Next is zero unless the cluster waits for a change.
	Next v1.NextChange
	// Why says what a cluster waits for, or why it is passed over.
	Why string
	// Recheck is when time alone changes the choice. It is zero if it does not.
	Recheck time.Time
	// DropsRequest is true if a request for a turn has been used, or is of no use, and must not wait for a later revision.
	DropsRequest bool
}

// Choose picks the revision for one cluster and resolves it. Its error is a *stall.Error.
func Choose(in Inputs) (Choice, error) {
	choice, err := in.pick()
	if err != nil {
		return choice, err
	}

	choice.Rollout.Target += expirySuffix(in.Profile, in.Now)
	var nextProgress time.Time
	choice.Rollout, nextProgress = in.withProgress(choice.Rollout)
	_, nextRollout := in.rolloutAfter()
	nextSleep, _ := schedule.NextChange(in.Tenant.Spec.Hibernation, in.Now)
	for _, at := range []time.Time{nextProgress, nextRollout, nextSleep, nextExpiry(in.Profile, in.Now, 0), nextExpiry(in.Profile, in.Now, ExpiryWarning)} {
		choice.Recheck = Earliest(choice.Recheck, at)
	}

	if choice.Rollout.State == v1.RolloutUpToDate && in.Revision != "" && in.NeedsApproval() {
		choice.Next.WaitsFor = v1.WaitsForApproval
		choice.Why = in.DescribeApproval()
	}

	in.completeRecord(&choice)
	if choice.Rollout.State == v1.RolloutRolling && in.record().Turn == choice.Record.Turn {
		choice.Rollout = in.withDeadline(choice.Rollout)
		choice.Recheck = Earliest(choice.Recheck, in.nextTurnEvent())
	}
	return choice, nil
}

// completeRecord adds what the Cluster records whichever revision is picked.
func (in Inputs) completeRecord(choice *Choice) {
	record := &choice.Record
	record.RolloutAfter = choice.Blueprint.RolloutAfter
	record.KeptNetwork = choice.Blueprint.KeptNetwork
	record.Previous = in.previousTargets(record.Target())
	record.FormerProfiles = in.formerProfiles(choice.Blueprint.Inputs)
	if in.record().Turn == v1.TurnSkip {
		record.Turn = v1.TurnSkip
	}
	if TracksProgress(in.Profile) {
		record.Rollout = choice.Rollout
	}
}

func (in Inputs) pick() (Choice, error) {
	switch {
	case in.Cluster != nil && !snapshot.IsManaged(in.Cluster, in.Tenant.Name):
		return Choice{}, stall.NameConflict(snapshot.ClusterKey(in.Tenant.Name))
	case in.Profile == nil:
		return Choice{}, stall.Wait(v1.ReasonProfileNotFound, "spec.profile: there is no TenantProfile %s: create it, or wait for it to arrive", in.Tenant.Spec.Profile)
	case in.Cluster == nil && snapshot.WasInitialized(in.Tenant):
		return Choice{}, stall.RebuildRefused(snapshot.ClusterKey(in.Tenant.Name))
	case in.Cluster == nil && in.Revision == "":
		return Choice{}, NotStored(in.Profile)
	case in.Cluster == nil:
		return in.chooseForNewCluster()
	case in.Recorded == nil:
		return Choice{}, stall.New(v1.ReasonRevisionNotFound, "Cluster %s is built from TenantProfileRevision %q, which is missing, and the live profile "+
			"might replace its machines: restore the revision, or see RevisionNotFound in the troubleshooting guide", in.Cluster.Name, in.record().Revision)
	case in.ChangesProfile():
		return in.changeProfile()
	case in.Revision == "" || !in.Behind():
		return in.keepRevision(in.Revision == "")
	}
	return in.catchUp()
}

// catchUp decides for a cluster that is behind.
func (in Inputs) catchUp() (Choice, error) {
	current, _ := blueprint.Resolve(in.Current())
	destination := in.Latest()
	latest, misfits := blueprint.Resolve(destination)
	if current == nil && latest == nil {
		return Choice{}, invalid(misfits)
	}
	// Not even an edit that replaces no machine can reach a cluster that cannot be written to.
	if err := in.checkWritable(); err != nil && current != nil {
		return in.delay(err.Error(), true, in.compare(current, latest))
	}
	if latest == nil {
		return in.passOver("it does not fit the newer revision: " + blueprint.Describe(misfits))
	}
	obstacle := in.checkCanTake(current, latest)
	if obstacle != nil {
		if current == nil {
			return Choice{}, stall.New(v1.ReasonInvalidSpec, "the spec needs the newer revision, but %s", obstacle)
		}
		// An upgrade that cannot start must not hold back the rest of the revision, which may be a revert.
		destination = in.withoutUpgrade(destination, current)
		latest, _ = blueprint.Resolve(destination)
		if latest == nil || in.checkCanTake(current, latest) != nil {
			return in.passOver(obstacle.Error())
		}
	}

	change := in.compare(current, latest)
	if obstacle != nil && !change.needsTurn {
		return in.passOver(obstacle.Error())
	}
	healthyUntil, unhealthy := in.checkHealthy()
	mayRoll := unhealthy == nil || in.mayBeFixedBy(change)
	calendar := calendarOf(in.Profile, in.Tenant)
	mayStart := mayRoll && change.blocker == nil && calendar.IsOpen(in.Now)
	switch turn := in.turn(); {
	case turn == turnRequested, turn == turnTaken:
		return takeTurn(destination, in.checksAfter(change))
	case turn == turnOffered && mayStart:
		checks := in.checksAfter(change)
		checks.WasUnhealthy = unhealthy != nil && !in.isAsleepOrWaking()
		return takeTurn(destination, checks)
	case current == nil, in.hasNeverRun() && !in.runsWhatItsStageRuns(), !change.needsTurn:
		return in.takeWithoutTurn(destination)
	case in.isSkipped():
		return in.passOver(skipped)
	case change.blocker != nil:
		return in.passOver(describeBlocker(change.blocker))
	case !mayRoll:
		choice, err := in.delay(unhealthy.Error(), false, change)
		if change.replacesUnprovenSpec {
			choice.Recheck = Earliest(choice.Recheck, in.nextTurnEvent()) // Its machine may fail by then.
		}
		return choice, err
	}
	next := in.nextChange(calendar)
	next.ReplacedMachines = change.machines
	if latest.Version != current.Version {
		next.Version = latest.Version
	}
	choice, err := in.stayBehind(v1.RolloutWaiting, in.describeWait(next), false)
	choice.Next = next
	choice.Rollout.Proof = v1.ProofPending
	choice.Recheck = Earliest(choice.Recheck, Earliest(healthyUntil, calendar.NextChange(in.Now)))
	return choice, err
}

// checkWritable returns why the cluster's objects cannot be moved to another revision for now, or nil.
func (in Inputs) checkWritable() error {
	if pause := snapshot.PauseReason(in.Tenant, in.Cluster); pause != "" {
		return errors.New(pause)
	}
	// Until Tenantry owns its fields again, it could not remove those that the other revision lacks.
	if snapshot.IsRestored(in.Cluster) {
		return errors.New("its objects are being taken over after a restore")
	}
	return nil
}

// checkCanTake returns why the cluster must not be built from the newer revision, or nil. current may be nil.
func (in Inputs) checkCanTake(current, latest *blueprint.Blueprint) error {
	if changed := blueprint.ChangedImmutables(in.Current(), in.Latest()); len(changed) > 0 {
		return errors.New("the newer revision would change the immutable param " + strings.Join(changed, ", "))
	}
	// Admission has judged the TenantCluster only by the revision that it had then.
	if errs := impact.Refuse(current, latest).Errors(); len(errs) > 0 {
		return errors.New("admission would refuse it under the newer revision: " + blueprint.Describe(errs))
	}
	if current != nil && current.Version != latest.Version && pace.WaitsForHook(latest.Version, in.Groups) {
		return errors.New(pace.DescribeHooks(latest.Version, in.Groups.UpgradeHooks))
	}
	return in.checkReachable(current, latest)
}

// checkReachable keeps a cluster from a revision that would stall its upgrade, and so its scaling and its repairs.
func (in Inputs) checkReachable(current, latest *blueprint.Blueprint) error {
	if err := pace.CheckReachable(latest, in.Groups); err != nil && current != nil && pace.CheckReachable(current, in.Groups) == nil {
		return fmt.Errorf("it cannot go to %s: %w", latest.Version, err)
	}
	return nil
}

func (in Inputs) passOver(why string) (Choice, error) {
	return in.stayBehind(v1.RolloutPassedOver, why, false)
}

// delay passes a cluster over for a reason that does not keep it from proving the change later.
func (in Inputs) delay(why string, keepRequest bool, change revisionChange) (Choice, error) {
	choice, err := in.stayBehind(v1.RolloutPassedOver, why, keepRequest)
	if change.needsTurn && change.blocker == nil {
		choice.Rollout.Proof = v1.ProofPending
	}
	return choice, err
}

// choose builds from the inputs, with no turn.
func choose(from blueprint.Inputs) (Choice, error) {
	bp, errs := blueprint.Resolve(from)
	if errs != nil {
		return Choice{}, invalid(errs)
	}
	return Choice{
		Blueprint: bp,
		Record:    snapshot.Record{Revision: from.Revision, Params: from.NamespaceParams, Upgrades: from.Upgrades},
		Rollout:   v1.ClusterRolloutStatus{Target: targetOf(from), State: v1.RolloutUpToDate},
	}, nil
}

// takeWithoutTurn moves the cluster to the newest revision. An earlier change that it has not finished stays unfinished.
func (in Inputs) takeWithoutTurn(destination blueprint.Inputs) (Choice, error) {
	choice, err := choose(destination)
	if err == nil && !in.isReady() {
		choice.Record.TurnChecks = in.record().TurnChecks
	}
	return choice, err
}

// takeTurn moves the cluster to the newest revision.
func takeTurn(destination blueprint.Inputs, checks snapshot.TurnChecks) (Choice, error) {
	choice, err := choose(destination)
	choice.Record.Turn = choice.Record.Target()
	choice.Record.TurnChecks = checks
	choice.Rollout.State = v1.RolloutRolling
	choice.Rollout.Proof = v1.ProofPending
	return choice, err
}

// keepRevision builds from what the Cluster records. A request for a turn is dropped, unless it may still be used: it
// must not wait there for whatever revision comes next.
func (in Inputs) keepRevision(keepRequest bool) (Choice, error) {
	choice, err := choose(in.Current())
	if err != nil {
		return choice, err
	}
	choice.DropsRequest = !keepRequest
	record := in.record()
	switch turn := in.turn(); {
	case turn == turnRequested && keepRequest:
		choice.Record.Turn = record.Turn
	case in.isSkipped() && !in.isReady():
		choice.Rollout.State = v1.RolloutPassedOver
		choice.Why = skipped
	case turn == turnTaken && record.Turn != "":
		in.continueTurn(&choice)
	case !in.isSkipped() && (record.Turn == record.Target() || !record.TurnChecks.IsZero()):
		in.finishWithoutTurn(&choice)
	}
	return choice, nil
}

// continueTurn keeps the turn until the cluster is Ready and has passed its checks.
func (in Inputs) continueTurn(choice *Choice) {
	if in.isReady() {
		open := in.firstOpenCheck(choice.Blueprint)
		if open == nil {
			choice.Rollout.Proof = in.proof(choice.Blueprint)
			return
		}
		choice.Why = open.message
		choice.Recheck = open.ends
	}
	choice.Rollout.State = v1.RolloutRolling
	choice.Rollout.Proof = v1.ProofPending
	choice.Record.Turn = choice.Record.Target()
	choice.Record.TurnChecks = in.record().TurnChecks
	choice.Record.TurnChecks.Failed = in.hasFailed()
}

// finishWithoutTurn is for a cluster that has lost its turn. It goes on rolling as far as it can, and the fleet does not wait.
func (in Inputs) finishWithoutTurn(choice *Choice) {
	if in.isReady() {
		choice.Rollout.Proof = in.proof(choice.Blueprint)
		return
	}
	choice.Rollout.State = v1.RolloutPassedOver
	choice.Rollout.Proof = v1.ProofPending
	choice.Why = "its turn was overdue, and has gone to the next cluster: it has the revision, and the condition Ready says what it waits for"
	choice.Record.TurnChecks = in.record().TurnChecks
	choice.Record.TurnChecks.From = cmp.Or(choice.Record.TurnChecks.From, choice.Record.Target())
}

// proof says whether a Ready cluster shows that its revision works.
func (in Inputs) proof(bp *blueprint.Blueprint) v1.Proof {
	if len(in.unprovenTypes(bp)) > 0 || in.isAsleepOrWaking() {
		return v1.ProofPending
	}
	return v1.ProofProved
}

func (in Inputs) stayBehind(state v1.RolloutState, why string, keepRequest bool) (Choice, error) {
	choice, err := in.keepRevision(keepRequest)
	choice.Rollout.Target = targetOf(in.Latest())
	choice.Why = why
	if choice.Rollout.State != v1.RolloutRolling {
		choice.Rollout.State = state
	}
	return choice, err
}

// Stuck is the place of a cluster for which nothing could be decided, so that the fleet does not wait for its report.
func Stuck(in Inputs) v1.ClusterRolloutStatus {
	if in.Profile == nil || in.Revision == "" {
		return in.Tenant.Status.Rollout
	}
	rollout := v1.ClusterRolloutStatus{Target: in.target(), State: v1.RolloutPassedOver, Proof: v1.ProofPending}
	turn := in.turn()
	switch {
	case turn == turnTaken, turn != noTurn && in.Behind():
		// One that stalls on the revision that it was given a turn for keeps the turn. Otherwise it would go back to its
		// old revision, be Ready, and be given the turn again, without end.
		rollout.State = v1.RolloutRolling
		rollout, _ = in.withProgress(rollout)
		return in.withDeadline(rollout)
	case in.Recorded != nil && !in.Behind() && in.record().TurnChecks.IsZero():
		rollout.State = v1.RolloutUpToDate
		rollout.Proof = ""
	case in.hasNeverRun():
		rollout.Proof = ""
	}
	rollout, _ = in.withProgress(rollout)
	return rollout
}

// NotStored is the error of a cluster that needs the revision of the profile's present spec before that is there.
func NotStored(profile *v1.TenantProfile) *stall.Error {
	return stall.Wait(v1.ReasonWaitingForProfile, "waiting for the revision of TenantProfile %s to be stored", profile.Name)
}

func invalid(errs field.ErrorList) *stall.Error {
	if blueprint.WaitsForPlatform(errs) {
		return stall.Wait(v1.ReasonWaitingForParam, "%s", blueprint.Describe(errs))
	}
	return stall.New(v1.ReasonInvalidSpec, "%s", blueprint.Describe(errs))
}
