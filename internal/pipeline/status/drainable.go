package status

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// setDrainable is the only place that has the names from inside a workload cluster. Other messages reach the log and
// the profile's events, so they point here.
func (w *writer) setDrainable(in Input) {
	seen := in.Groups.Inspection
	switch {
	case seen == nil || in.AtRest:
		meta.RemoveStatusCondition(&w.status.Conditions, v1.DrainableCondition)
	case seen.HasFindings():
		reason := v1.ReasonBudgetBlocksDrain
		if seen.BlocksWaking() {
			reason = v1.ReasonWebhookBlocksWaking
		}
		w.set(v1.DrainableCondition, isFalse(reason, stall.FirstFew(slices.Concat(seen.Webhooks, seen.Budgets), "; ")))
	case seen.Failure != "":
		w.set(v1.DrainableCondition, verdict{metav1.ConditionUnknown, v1.ReasonClusterUnreachable, "the cluster could not be checked: " + seen.Failure})
	default:
		w.set(v1.DrainableCondition, isTrue(v1.ReasonNothingFound))
	}
}
