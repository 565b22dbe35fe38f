package controllers

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// recordEvents gives an event for each step of a rollout that the new status shows. Like the status, they name no cluster.
func (r *TenantProfile) recordEvents(profile *v1.TenantProfile, was v1.TenantProfileStatus) {
	now := profile.Status
	if was.Revision == "" || now.Clusters == nil || now.Clusters.Total == 0 {
		return
	}
	// Events are told apart by their action, not by their text.
	record := func(eventType, reason, subject, note string) {
		r.events.Eventf(profile, nil, eventType, reason, "RollOut "+subject, "%s", note)
	}
	if was.Revision != now.Revision {
		record(corev1.EventTypeNormal, "NewRevision", "revision", "The present revision is "+now.Revision)
	}
	for _, stage := range now.Stages {
		wasOpen := slices.ContainsFunc(was.Stages, func(s v1.StageStatus) bool { return s.Name == stage.Name && s.State != v1.StageDone })
		if stage.State == v1.StageDone && wasOpen && stage.Clusters.Total > 0 {
			record(corev1.EventTypeNormal, "StageDone", stage.Name, "Stage "+stage.Name+" has finished "+now.Revision)
		}
	}
	for _, c := range now.Conditions {
		if last := meta.FindStatusCondition(was.Conditions, c.Type); last == nil || last.Reason == c.Reason {
			continue
		}
		switch {
		case c.Type == v1.StalledCondition && c.Reason != v1.ReasonNotStalled:
			record(corev1.EventTypeWarning, c.Reason, "revision", c.Message)
		case c.Reason == v1.ReasonWaitingForApproval:
			record(corev1.EventTypeNormal, c.Reason, "revision", c.Message)
		case c.Reason == v1.ReasonUpToDate:
			record(corev1.EventTypeNormal, "RolledOut", "revision", "Every cluster is on "+now.Revision)
		}
	}
}
