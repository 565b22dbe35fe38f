package status

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Profile returns a profile's status.
func Profile(profile *v1.TenantProfile, revision string, fleet turns.Fleet, now time.Time) v1.TenantProfileStatus {
	status := *profile.Status.DeepCopy()
	status.ObservedGeneration, status.Revision, status.Clusters, status.Turns = profile.Generation, revision, &fleet.Counts, fleet.Turns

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
	note(len(fleet.Silent) > 0, v1.ReasonRollingOut, "not heard from on this revision: "+stall.FirstFew(fleet.Silent, ", "))
	note(fleet.Counts.Waiting > 0, v1.ReasonRollingOut, fmt.Sprintf("waiting for a turn: %d", fleet.Counts.Waiting))
	note(fleet.Counts.Waiting > 0 && turns.IsPaused(profile), v1.ReasonRolloutOnHold, "spec.rollout.maxConcurrentClusters is 0")
	note(len(fleet.Turns) > 0, v1.ReasonRollingOut, "rolling: "+turns.Names(fleet.Turns))
	setCondition(&status.Conditions, v1.UpToDateCondition, upToDate, profile.Generation, metav1.NewTime(now))
	return status
}
