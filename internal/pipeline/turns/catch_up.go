package turns

import (
	"errors"
	"fmt"
	"strings"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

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

// CanTake is false if the cluster's spec or its machines have it passed over for the newer revision. Recorded must be set.
func (in Inputs) CanTake(current, latest *blueprint.Blueprint) bool {
	return in.checkCanTake(current, latest) == nil && in.compare(current, latest).blocker == nil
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
