package turns

import (
	"cmp"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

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
