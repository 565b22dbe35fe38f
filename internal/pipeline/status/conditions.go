package status

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// unknown is the verdict on what cannot be judged while the cluster has no plan.
func (in Input) unknown() verdict {
	return verdict{status: metav1.ConditionUnknown, reason: in.Stall.Reason}
}

func paused(why string) verdict {
	if why == "" {
		return isFalse(v1.ReasonNotPaused, "")
	}
	return verdict{metav1.ConditionTrue, v1.ReasonPaused, why}
}

func (in Input) inSync() verdict {
	if in.Stall != nil {
		return in.unknown()
	}
	switch obstacle := in.unwritten(); {
	case len(in.Failures) > 0:
		return isFalse(in.Failures[0].Reason, in.Failures[0].Message)
	case obstacle != nil:
		return isFalse(obstacle.Reason, obstacle.Message)
	case in.capped() != nil:
		return isFalse(in.capped().Reason, in.capped().Message)
	case len(in.Plan.UnmanagedFields) > 0:
		return isFalse(v1.ReasonForeignFields, "these fields are not declared, and stay because removing one can replace machines: "+stall.FirstFew(in.Plan.UnmanagedFields, "; "))
	}
	return isTrue(v1.ReasonAsDeclared)
}

// capped says which groups the node limit or a quota keeps from what they are asked to be. It is nil if there are none.
func (in Input) capped() *stall.Error {
	if in.Stall != nil {
		return nil
	}
	reason := v1.ReasonLimitReached
	byLimit := in.cappedByLimit()
	byQuota := in.cappedByQuota()
	parts := slices.DeleteFunc([]string{byLimit, byQuota}, func(part string) bool { return part == "" })
	if len(parts) == 0 {
		return nil
	}
	if byQuota != "" {
		reason = v1.ReasonQuotaReached
	}
	if i := slices.IndexFunc(in.Step.Removals, func(r pace.Removal) bool { return r.KeptByLimit }); i >= 0 {
		parts = append(parts, fmt.Sprintf("The removed pool %s keeps its machines, since deleting them would not let their successors start", in.Step.Removals[i].Group.ID.Pool))
	}
	return stall.New(reason, "%s", strings.Join(parts, ". "))
}

func (in Input) cappedByLimit() string {
	var missing int64
	var capped []string
	for _, t := range in.Step.Targets {
		if r := t.Replicas; r.CappedByLimit() && t.Quota.Shortage == "" {
			granted, asked := r.Share()
			missing += max(asked-granted, r.Want-r.Granted)
			capped = append(capped, fmt.Sprintf("%s has %d of %d", t.Key(), granted, asked))
		}
	}
	if missing == 0 {
		return ""
	}
	if lingering := len(in.Groups.Lingering); lingering > 0 {
		return fmt.Sprintf("%s, and %d of its machines stay in deletion, so there is no room for %d more (%s): see what keeps them from being drained",
			in.Choice.Blueprint.Limit, lingering, missing, stall.FirstFew(capped, ", "))
	}
	return fmt.Sprintf("%s, so there is no room for %d more (%s): lower other replicas, or ask for a higher limit", in.Choice.Blueprint.Limit, missing, stall.FirstFew(capped, ", "))
}

func (in Input) withinLimits(limit limits.Limit, desired int64) verdict {
	for _, failure := range in.Failures {
		if failure.Reason == v1.ReasonLimitReached || failure.Reason == v1.ReasonQuotaReached {
			return isFalse(failure.Reason, failure.Message)
		}
	}
	exceeded := in.Groups.Quota.Exceeded(in.Groups.Scalables)
	switch {
	case in.Profile == nil:
		return in.unknown()
	case in.capped() != nil:
		return isFalse(in.capped().Reason, in.capped().Message)
	case !limit.Allows(desired):
		return isFalse(v1.ReasonAboveLimit, fmt.Sprintf("the cluster asks for %d nodes, but %s: nothing is deleted, and it cannot grow until it is below that", desired, limit))
	case exceeded != nil:
		return isFalse(v1.ReasonAboveQuota, fmt.Sprintf("%s, and the namespace's clusters ask for more: nothing is deleted, and none can add any until they are below that", exceeded))
	case in.Exempt && (limit.Nodes != nil || len(in.Groups.Quota.Quota) > 0):
		return exempt()
	}
	return isTrue(v1.ReasonWithinLimit)
}

func exempt() verdict {
	return isFalse(v1.ReasonNamespaceExempt, fmt.Sprintf("the namespace has the label %s=%s, so only Tenantry itself keeps to the limit: remove the label", v1.LimitsLabel, v1.LimitsExempt))
}

func (in Input) profileUpToDate() verdict {
	if in.Stall != nil {
		return in.unknown()
	}
	switch in.Choice.Rollout.State {
	case v1.RolloutRolling:
		return isFalse(v1.ReasonRollingOut, strings.TrimSuffix("it has a turn until it is Ready on "+in.Choice.Blueprint.Revision+"; "+in.Choice.Why, "; "))
	case v1.RolloutPassedOver:
		return isFalse(v1.ReasonPassedOver, in.Choice.Why)
	case v1.RolloutWaiting:
		if in.IsOnHold() {
			return isFalse(v1.ReasonRolloutOnHold, in.Choice.Why)
		}
		return isFalse(v1.ReasonWaitingForTurn, in.Choice.Why)
	}
	if in.Choice.Next.WaitsFor == v1.WaitsForApproval {
		return isFalse(v1.ReasonWaitingForApproval, in.Choice.Why)
	}
	return isTrue(v1.ReasonUpToDate)
}
