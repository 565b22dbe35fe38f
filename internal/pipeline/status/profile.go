package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Profile returns a profile's status.
func Profile(profile *v1.TenantProfile, revision string, fleet turns.Fleet, now time.Time) v1.TenantProfileStatus {
	status := *profile.Status.DeepCopy()
	status.ObservedGeneration, status.Revision, status.Clusters, status.Turns = profile.Generation, revision, &fleet.Counts, fleet.Turns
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
	note(len(fleet.PassedOver) > 0, v1.ReasonPassedOver, "passed over, as their condition ProfileUpToDate explains: "+stall.FirstFew(fleet.PassedOver, ", "))
	note(len(fleet.Unresponsive) > 0, v1.ReasonPassedOver, "passed over, because no manager reports on them (check their watch-filter label): "+stall.FirstFew(fleet.Unresponsive, ", "))
	note(len(fleet.Overdue) > 0, v1.ReasonPassedOver, "passed over, because they kept their stage waiting for 14 days: "+stall.FirstFew(fleet.Overdue, ", "))
	note(len(fleet.Silent) > 0, v1.ReasonRollingOut, "not heard from on this revision: "+stall.FirstFew(fleet.Silent, ", "))
	note(fleet.Counts.Waiting > 0, v1.ReasonRollingOut, fmt.Sprintf("waiting for a turn: %d", fleet.Counts.Waiting))
	note(fleet.Counts.Waiting > 0 && turns.IsPaused(profile), v1.ReasonRolloutOnHold, "spec.rollout.maxConcurrentClusters is 0")
	if i := slices.IndexFunc(fleet.Places, func(p turns.Place) bool { return p.WaitsFor == turns.WaitsForApproval }); i >= 0 {
		note(!turns.IsPaused(profile), v1.ReasonRolloutOnHold, fmt.Sprintf("the maxConcurrentClusters of stage %s is 0", fleet.Places[i].Stage))
	}
	for _, stage := range fleet.Stages {
		note(stage.State == v1.StageSoaking && fleet.Counts.Waiting > 0, v1.ReasonRollingOut, fmt.Sprintf("stage %s is soaking", stage.Name))
	}
	note(len(fleet.Turns) > 0, v1.ReasonRollingOut, "rolling: "+turns.Names(fleet.Turns))
	setCondition(&status.Conditions, v1.UpToDateCondition, upToDate, profile.Generation, metav1.NewTime(now))
	if turns.TracksProgress(profile) {
		setCondition(&status.Conditions, v1.StalledCondition, profileStalled(fleet.Stalls), profile.Generation, metav1.NewTime(now))
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1.StalledCondition)
	}
	return status
}

func profileStalled(stalls []*stall.Error) verdict {
	if len(stalls) == 0 {
		return isFalse(v1.ReasonNotStalled, "")
	}
	messages := make([]string, len(stalls))
	for i, s := range stalls {
		messages[i] = s.Message
	}
	return verdict{metav1.ConditionTrue, stalls[0].Reason, fmt.Sprintf("%s. Revert the profile, fix the cluster, or annotate it with %s=%s",
		stall.FirstFew(messages, "; "), v1.TurnAnnotation, v1.TurnSkip)}
}
