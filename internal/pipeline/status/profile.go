package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// Profile returns a profile's status. Every user may read it, so it counts clusters, and neither names nor quotes one.
func Profile(profile *v1.TenantProfile, revision string, fleet turns.Fleet, now time.Time) v1.TenantProfileStatus {
	status := *profile.Status.DeepCopy()
	status.ObservedGeneration = profile.Generation
	status.Revision = revision
	status.Clusters = &fleet.Counts
	status.Turns = fleet.PublishedTurns
	status.Stages = fleet.Stages

	var parts []string
	upToDate := isTrue(v1.ReasonUpToDate)
	// The last reason that applies is the condition's.
	note := func(applies bool, reason, part string) {
		if applies {
			parts = append(parts, part)
			upToDate = isFalse(reason, strings.Join(parts, "; "))
		}
	}
	count := func(clusters int, reason, what string) {
		note(clusters > 0, reason, fmt.Sprintf("%s: %d", what, clusters))
	}
	count(len(fleet.PassedOver), v1.ReasonPassedOver, "passed over, as their condition ProfileUpToDate explains")
	count(len(fleet.Unresponsive), v1.ReasonPassedOver, "passed over, because no manager reports on them (check their watch-filter label)")
	count(len(fleet.Overdue), v1.ReasonPassedOver, "passed over, because they kept their stage waiting for 14 days")
	count(len(fleet.Silent), v1.ReasonRollingOut, "not heard from on this revision")
	count(int(fleet.Counts.Waiting), v1.ReasonRollingOut, "waiting for a turn")
	note(fleet.Counts.Waiting > 0 && turns.IsPaused(profile), v1.ReasonRolloutOnHold, "spec.rollout.maxConcurrentClusters is 0")
	if i := slices.IndexFunc(fleet.Places, func(p turns.Place) bool { return p.WaitsFor == v1.WaitsForApproval }); i >= 0 {
		if stage := fleet.Places[i].Stage; turns.AwaitsApproval(profile, stage, revision) {
			note(true, v1.ReasonWaitingForApproval, fmt.Sprintf("stage %s waits for its approvedRevision to be %s", stage, revision))
		} else {
			note(!turns.IsPaused(profile), v1.ReasonRolloutOnHold, fmt.Sprintf("the maxConcurrentClusters of stage %s is 0", stage))
		}
	}
	if freeze := schedule.Freezes(profile.Spec.Rollout.Freezes).At(now); freeze != nil {
		note(fleet.Counts.Waiting > 0, v1.ReasonRolloutOnHold, "a freeze lasts until "+freeze.To.UTC().Format(time.RFC3339))
	}
	for _, stage := range fleet.Stages {
		note(stage.State == v1.StageSoaking && fleet.Counts.Waiting > 0, v1.ReasonRollingOut, fmt.Sprintf("stage %s is soaking", stage.Name))
	}
	count(len(fleet.Turns), v1.ReasonRollingOut, "rolling")
	setCondition(&status.Conditions, v1.UpToDateCondition, upToDate, profile.Generation, metav1.NewTime(now))
	setCondition(&status.Conditions, v1.StalledCondition, profileStalled(profile, fleet.Stalls), profile.Generation, metav1.NewTime(now))
	return status
}

// stallSubjects say what is counted for each reason.
var stallSubjects = map[string]string{
	v1.ReasonProgressDeadlineExceeded: "clusters whose turn is overdue",
	v1.ReasonClusterStalled:           "clusters that have stalled in their turn",
	v1.ReasonClusterUnhealthy:         "clusters that are unhealthy during a soak",
	v1.ReasonStageUnproven:            "stages in which no cluster has run the change",
}

func profileStalled(profile *v1.TenantProfile, stalls []*stall.Error) verdict {
	if len(stalls) == 0 {
		return isFalse(v1.ReasonNotStalled, "")
	}
	counts := map[string]int{}
	for _, s := range stalls {
		counts[s.Reason]++
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s: %d", cmp.Or(stallSubjects[reason], reason), counts[reason]))
	}
	return verdict{metav1.ConditionTrue, stalls[0].Reason, fmt.Sprintf(
		"%s. Run tenantry rollout status %s for which and why. Revert the profile, fix the cluster, or annotate it with %s=%s",
		strings.Join(parts, "; "), profile.Name, v1.TurnAnnotation, v1.TurnSkip)}
}
