package status

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// WithInspection is a TenantCluster's status with nothing changed but what an inspection has found.
func WithInspection(tenant *v1.TenantCluster, seen *snapshot.Inspection, now time.Time) v1.TenantClusterStatus {
	w := newWriter(tenant, now)
	w.setDrainable(seen)
	w.status.ObservedGeneration = tenant.Status.ObservedGeneration
	return w.status
}

// setDrainable is the only place that has the names from inside a workload cluster. Other messages reach the log and
// the profile's events, so they point here. seen may be nil.
func (w *writer) setDrainable(seen *snapshot.Inspection) {
	w.status.Findings = v1.Findings{}
	switch {
	case seen == nil:
		meta.RemoveStatusCondition(&w.status.Conditions, v1.DrainableCondition)
	case seen.HasFindings():
		w.status.Findings = seen.Findings
		reason := v1.ReasonBudgetBlocksDrain
		if seen.BlocksWaking() {
			reason = v1.ReasonWebhookBlocksWaking
		}
		w.set(v1.DrainableCondition, isFalse(reason, strings.Join(slices.Concat(seen.Webhooks, seen.Budgets), "; ")))
	case seen.Failure != "":
		w.set(v1.DrainableCondition, verdict{metav1.ConditionUnknown, v1.ReasonClusterUnreachable, "the cluster could not be checked: " + seen.Failure})
	default:
		w.set(v1.DrainableCondition, isTrue(v1.ReasonNothingFound))
	}
}
