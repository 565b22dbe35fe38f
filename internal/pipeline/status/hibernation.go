package status

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

func (in Input) hibernation() *v1.HibernationStatus {
	spec := in.Tenant.Spec.Hibernation
	if !spec.IsSet() {
		return nil
	}
	status := &v1.HibernationStatus{Asleep: in.Asleep()}
	if at, isFound := schedule.NextChange(spec, in.Now); isFound {
		status.Until = metav1.NewTime(at)
	}
	return status
}

// hibernated is the condition Ready of a cluster that is asleep and waits for nothing.
func hibernated(spec v1.Hibernation, status *v1.HibernationStatus) verdict {
	until := "while a window of spec.hibernation is open"
	if spec.Enabled {
		until = "while spec.hibernation.enabled is true"
	} else if !status.Until.IsZero() {
		until = "until " + status.Until.UTC().Format(time.RFC3339)
	}
	return verdict{metav1.ConditionTrue, v1.ReasonHibernated, "the pools are at zero " + until}
}

// staysAwake says why a pool keeps its machines though its cluster is to sleep.
func (in Input) staysAwake() *stall.Error {
	for _, t := range in.Step.Workers() {
		if t.WaitsForAutoscaler {
			return stall.Wait(v1.ReasonHibernating, "waiting for the autoscaler to stop before the pools go to zero: see the condition %s", v1.AutoscalerReadyCondition)
		} else if in.Asleep() && !t.Asleep {
			return hibernationRefused(t.ID.Pool, t.CannotWake)
		}
	}
	for _, r := range in.Step.Removals {
		if r.KeptAwake != "" {
			return hibernationRefused(r.Group.ID.Pool, r.KeptAwake)
		}
	}
	return nil
}

func hibernationRefused(pool, why string) *stall.Error {
	return stall.New(v1.ReasonHibernationRefused, "pool %s keeps its machines, since it could not get them back: %s", pool, why)
}
