package turns

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// nextChange depends on no other cluster, so that a waiting cluster's status stays as it is while turns pass.
func (in Inputs) nextChange(calendar schedule.Calendar) v1.NextChange {
	opens := metav1.NewTime(calendar.Next(in.Now)).Rfc3339Copy()
	switch {
	case in.IsOnHold():
		return v1.NextChange{WaitsFor: v1.WaitsForApproval}
	case calendar.Freezes.At(in.Now) != nil:
		return v1.NextChange{WaitsFor: v1.WaitsForFreeze, NotBefore: opens}
	case !calendar.IsOpen(in.Now):
		return v1.NextChange{WaitsFor: v1.WaitsForWindow, NotBefore: opens}
	}
	return v1.NextChange{WaitsFor: v1.WaitsForTurn}
}

// describeWait tells a tenant what comes and when.
func (in Inputs) describeWait(next v1.NextChange) string {
	what := "a change of TenantProfile " + in.Profile.Name
	if next.Version != "" {
		what = "the upgrade to " + next.Version
	}
	at := next.NotBefore.UTC().Format(time.RFC3339)
	var when string
	switch {
	case IsPaused(in.Profile):
		when = "waits, since the rollout is paused: spec.rollout.maxConcurrentClusters is 0"
	case in.IsOnHold():
		when = fmt.Sprintf("waits, since the rollout is paused at stage %s, whose maxConcurrentClusters is 0", in.stage().name)
	case next.WaitsFor == v1.WaitsForFreeze:
		reason := freezesOf(in.Profile).At(in.Now).Reason
		when = strings.Replace(fmt.Sprintf("comes after the freeze (%s), at %s or later", reason, at), " ()", "", 1)
	case next.WaitsFor == v1.WaitsForWindow:
		when = fmt.Sprintf("comes in the cluster's window, at %s or later", at)
	default:
		when = "comes in the cluster's turn"
	}
	return fmt.Sprintf("%s %s; machines that it replaces: %d", what, when, next.ReplacedMachines)
}
