package turns

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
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
