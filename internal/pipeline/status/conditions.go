package status

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// unknown is the verdict on what cannot be judged while the cluster has no plan.
func (in Input) unknown() verdict {
	return verdict{status: metav1.ConditionUnknown, reason: in.Stall.Reason}
}

func paused(why string) verdict {
	if why == "" {
		return fails(v1.ReasonNotPaused, "")
	}
	return verdict{metav1.ConditionTrue, v1.ReasonPaused, why}
}

func (in Input) inSync() verdict {
	if in.Stall != nil {
		return in.unknown()
	}
	switch lacks := in.unwritten(); {
	case len(in.Failures) > 0:
		return fails(in.Failures[0].Reason, in.Failures[0].Message)
	case lacks != nil:
		return fails(lacks.Reason, lacks.Message)
	case len(in.Plan.Held) > 0:
		return fails(v1.ReasonLimitReached, in.held())
	case len(in.Plan.Foreign) > 0:
		return fails(v1.ReasonForeignFields, "these fields are not declared, and stay because taking one out can replace machines: "+stall.FirstFew(in.Plan.Foreign, "; "))
	}
	return holds(v1.ReasonAsDeclared)
}

func (in Input) held() string {
	var missing int64
	holds := make([]string, len(in.Plan.Held))
	for i, hold := range in.Plan.Held {
		missing += hold.Want - hold.Granted
		holds[i] = fmt.Sprintf("%s has %d of %d", hold.Object, hold.Granted, hold.Want)
	}
	return fmt.Sprintf("%s, which holds back %d (%s): lower other counts, or ask for a higher limit", in.Choice.Blueprint.Limit, missing, stall.FirstFew(holds, ", "))
}

func (in Input) withinLimits(limit limits.Limit, desired int64) verdict {
	for _, failure := range in.Failures {
		if failure.Reason == v1.ReasonLimitReached {
			return fails(failure.Reason, failure.Message)
		}
	}
	switch {
	case in.Profile == nil:
		return in.unknown()
	case in.Plan != nil && len(in.Plan.Held) > 0:
		return fails(v1.ReasonLimitReached, in.held())
	case !limit.Allows(desired):
		return fails(v1.ReasonAboveLimit, fmt.Sprintf("the cluster asks for %d nodes, but %s: nothing is deleted, and it cannot grow until it is below that", desired, limit))
	case in.Exempt && limit.Nodes != nil:
		return fails(v1.ReasonNamespaceExempt, fmt.Sprintf("the namespace has the label %s=%s, so only Tenantry itself keeps to the limit: take the label off", v1.LimitsLabel, v1.LimitsExempt))
	}
	return holds(v1.ReasonWithinLimit)
}

func (in Input) balanceable() verdict {
	bp := in.Choice.Blueprint
	if bp == nil {
		return in.unknown()
	}
	pools := make([]v1.Pool, len(bp.Pools))
	for i, pool := range bp.Pools {
		pools[i] = pool.Pool
	}
	if obstacles := autoscaler.Unbalanceable(pools, bp.Profile.Infrastructure.Template.Kind, bp.Profile.Autoscaler.BalancingIgnoreLabels); len(obstacles) > 0 {
		return fails(v1.ReasonPoolsDiffer, stall.FirstFew(obstacles, "; "))
	}
	return holds(v1.ReasonBalanceable)
}

func (in Input) profileUpToDate() verdict {
	if in.Stall != nil {
		return in.unknown()
	}
	switch in.Choice.Rollout.State {
	case v1.RolloutRolling:
		return fails(v1.ReasonRollingOut, strings.TrimSuffix("it holds a turn until it is Ready on "+in.Choice.Blueprint.Revision+"; "+in.Choice.Why, "; "))
	case v1.RolloutPassedOver:
		return fails(v1.ReasonPassedOver, in.Choice.Why)
	case v1.RolloutWaiting:
		if turns.OnHold(in.Profile) {
			return fails(v1.ReasonRolloutOnHold, in.Choice.Why)
		}
		return fails(v1.ReasonWaitingForTurn, in.Choice.Why)
	}
	return holds(v1.ReasonUpToDate)
}
