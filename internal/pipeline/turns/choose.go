package turns

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// Choice is what a cluster is built from now, and where that leaves it in its profile's rollout.
type Choice struct {
	Blueprint *blueprint.Blueprint
	Rollout   v1.ClusterRolloutStatus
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
	if in.Cluster != nil && in.Cluster.Annotations[v1.TurnAnnotation] == v1.TurnSkip {
		choice.Blueprint.Turn = v1.TurnSkip
	}
	choice.Rollout.Target += expirySuffix(in.Profile, in.Now)
	_, nextRollout := in.rolloutAfter()
	nextSleep, _ := schedule.NextChange(in.Tenant.Spec.Hibernation, in.Now)
	for _, at := range []time.Time{nextRollout, nextSleep, nextExpiry(in.Profile, in.Now, 0), nextExpiry(in.Profile, in.Now, ExpiryWarning)} {
		choice.Recheck = Earliest(choice.Recheck, at)
	}
	if after := choice.Blueprint.RolloutAfter; len(after) > 0 {
		choice.record(v1.RolloutAfterAnnotation, after)
	}
	if kept := choice.Blueprint.KeptNetwork; kept != nil {
		choice.record(v1.ClusterNetworkAnnotation, kept)
	}
	var recheck time.Time
	choice.Rollout, recheck = in.withProgress(choice.Rollout)
	if choice.Recheck = Earliest(choice.Recheck, recheck); TracksProgress(in.Profile) {
		choice.record(v1.RolloutAnnotation, choice.Rollout)
	}
	return choice, nil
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
		return choose(in.Latest())
	case in.Recorded == nil:
		return Choice{}, stall.New(v1.ReasonRevisionNotFound, "Cluster %s is built from TenantProfileRevision %q, which is missing, and the live profile "+
			"might replace its machines: restore the revision, or see RevisionNotFound in the troubleshooting guide", in.Cluster.Name, Recorded(in.Tenant, in.Cluster).Revision)
	case in.ChangesProfile():
		return in.changeProfile()
	case in.Revision == "" || !in.Behind():
		return in.keepRevision(in.Revision == "")
	}
	return in.catchUp()
}

// catchUp decides for a cluster that is behind.
func (in Inputs) catchUp() (Choice, error) {
	current, currentErrs := blueprint.Resolve(in.Current())
	latest, latestErrs := blueprint.Resolve(in.Latest())
	changed := blueprint.ChangedImmutables(in.Current(), in.Latest())
	pause := snapshot.PauseReason(in.Tenant, in.Cluster)
	switch {
	case latestErrs != nil && currentErrs != nil:
		return Choice{}, invalid(latestErrs)
	case pause != "" && currentErrs == nil:
		// Nothing is written to it, so not even an edit that replaces no machine can reach it.
		return in.delay(pause, true, in.compare(current, latest))
	case snapshot.IsRestored(in.Cluster) && currentErrs == nil:
		// Until Tenantry owns its fields again, it could not remove those that the newer revision lacks.
		return in.delay("its objects are being taken over after a restore", true, in.compare(current, latest))
	case latestErrs != nil:
		return in.stayBehind(v1.RolloutPassedOver, "it does not fit the newer revision: "+blueprint.Describe(latestErrs), false)
	case len(changed) > 0:
		return in.stayBehind(v1.RolloutPassedOver, "the newer revision would change the immutable param "+strings.Join(changed, ", "), false)
	}

	// Taking a revision that it cannot reach would stall the cluster, which could then be neither scaled nor repaired.
	if err := pace.CheckReachable(latest, in.Groups); err != nil && currentErrs == nil && pace.CheckReachable(current, in.Groups) == nil {
		return in.stayBehind(v1.RolloutPassedOver, fmt.Sprintf("it cannot go to %s: %s", latest.Version, err), false)
	}

	change := in.compare(current, latest)
	unhealthy, until := in.unhealthy()
	mayStart := change.obstacle == "" && unhealthy == "" && windowsOf(in.Profile, in.Tenant).IsOpen(in.Now)
	switch turn := in.turn(); {
	case turn == turnRequested, turn == turnTaken, turn == turnOffered && mayStart:
		return in.takeTurn(change)
	case currentErrs != nil, in.neverRan(), !change.needsTurn:
		return choose(in.Latest())
	case in.isSkipped():
		return in.stayBehind(v1.RolloutPassedOver, skipped, false)
	case change.obstacle != "":
		return in.stayBehind(v1.RolloutPassedOver, change.obstacle, false)
	case unhealthy != "":
		return in.delay(unhealthy, false, change)
	}
	choice, err := in.stayBehind(v1.RolloutWaiting, in.waitingFor(), false)
	choice.Rollout.Proof, choice.Recheck = v1.ProofPending, until
	return choice, err
}

// delay passes a cluster over for a reason that does not keep it from proving the change later.
func (in Inputs) delay(why string, keepRequest bool, change revisionChange) (Choice, error) {
	choice, err := in.stayBehind(v1.RolloutPassedOver, why, keepRequest)
	if change.needsTurn && change.obstacle == "" {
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
	choice := Choice{Blueprint: bp, Rollout: v1.ClusterRolloutStatus{Target: targetOf(from), State: v1.RolloutUpToDate}}
	if len(from.Upgrades) > 0 {
		choice.record(v1.UpgradesAnnotation, from.Upgrades)
	}
	return choice, nil
}

// takeTurn moves the cluster to the newest revision.
func (in Inputs) takeTurn(change revisionChange) (Choice, error) {
	from := in.Latest()
	from.Turn, from.TurnChecks = targetOf(from), in.checksAfter(change).String()
	choice, err := choose(from)
	choice.Rollout.State, choice.Rollout.Proof = v1.RolloutRolling, v1.ProofPending
	return choice, err
}

// keepRevision builds from what the Cluster records. A turn goes on until it has passed its checks. A request for one is
// dropped, unless it may still be used: it must not wait there for whatever revision comes next.
func (in Inputs) keepRevision(keepRequest bool) (Choice, error) {
	from, turn := in.Current(), in.turn()
	choice, err := choose(from)
	if err != nil {
		return choice, err
	}
	choice.DropsRequest = !keepRequest
	switch {
	case turn == turnRequested && keepRequest:
		choice.Blueprint.Turn = in.Cluster.Annotations[v1.TurnAnnotation]
	case in.isSkipped() && !in.isReady():
		choice.Rollout.State, choice.Why = v1.RolloutPassedOver, skipped
	case turn == turnTaken && in.Cluster.Annotations[v1.TurnAnnotation] != "":
		choice.Rollout.Proof = v1.ProofPending
		if choice.Why, choice.Recheck = in.failedCheck(choice.Blueprint); choice.Why != "" || !in.isReady() {
			choice.Blueprint.Turn, choice.Blueprint.TurnChecks = targetOf(from), in.checks().String()
			choice.Rollout.State = v1.RolloutRolling
		} else if len(in.unprovenTypes(choice.Blueprint)) == 0 && !in.provesNothing() {
			choice.Rollout.Proof = v1.ProofProved
		}
	}
	return choice, nil
}

func (in Inputs) stayBehind(state v1.RolloutState, why string, keepRequest bool) (Choice, error) {
	choice, err := in.keepRevision(keepRequest)
	choice.Rollout.Target, choice.Why = targetOf(in.Latest()), why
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
	// One that stalls on the revision that it was given a turn for keeps the turn. Otherwise it would go back to its
	// old revision, be Ready, and be given the turn again, without end.
	if turn := in.turn(); turn == turnTaken || (turn != noTurn && in.Behind()) {
		rollout.State = v1.RolloutRolling
	} else if in.Recorded != nil && !in.Behind() {
		rollout.State, rollout.Proof = v1.RolloutUpToDate, ""
	} else if in.neverRan() {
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

// waitingFor names no other cluster and no time, so that a waiting cluster's status stays as it is while turns pass.
func (in Inputs) waitingFor() string {
	switch {
	case IsPaused(in.Profile):
		return fmt.Sprintf("the rollout of TenantProfile %s is paused: spec.rollout.maxConcurrentClusters is 0", in.Profile.Name)
	case in.IsOnHold():
		return fmt.Sprintf("the rollout of TenantProfile %s is paused at stage %s, whose maxConcurrentClusters is 0", in.Profile.Name, in.stage().name)
	}
	return fmt.Sprintf("waiting for TenantProfile %s to give it the next turn: the profile's status says how far the rollout has got", in.Profile.Name)
}

// record has the Cluster keep a value, as JSON, in an annotation.
func (c *Choice) record(annotation string, value any) {
	if c.Blueprint.Records == nil {
		c.Blueprint.Records = map[string]string{}
	}
	text, _ := json.Marshal(value) // It has only strings, numbers and times.
	c.Blueprint.Records[annotation] = string(text)
}
