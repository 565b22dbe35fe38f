package controllers

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/metrics"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// recordEvents gives an event for each adoption and repair, and for each write that costs machines.
func (r *TenantCluster) recordEvents(tenant *v1.TenantCluster, done []plan.Step) {
	for _, step := range done {
		// Events are told apart by their related object and its version, not by their text.
		related := step.Live
		if related == nil {
			related = step.Object
		}
		record := func(eventType, reason, note string) {
			const maxNote = 1024
			r.events.Eventf(tenant, related, eventType, reason, string(step.Action), "%s", strings.ToValidUTF8(note[:min(len(note), maxNote)], ""))
		}
		switch {
		case step.Adopts:
			record(corev1.EventTypeNormal, "Adopted", "Took over "+step.Key().String())
		case step.Repair != nil:
			metrics.Repaired(step.Object.GetKind())
			record(corev1.EventTypeWarning, "DriftRepaired", describeRepair(step))
		case step.Action == plan.Delete && step.Role == render.RoleWorkers:
			record(corev1.EventTypeNormal, "PoolRemoved", "Deleted "+step.Key().String()+", whose pool is no longer declared")
		case step.Effect == impact.Replaces:
			record(corev1.EventTypeNormal, "RolloutStarted", "The machines of "+step.Key().String()+" are replaced, for a change of "+stall.FirstFew(step.Fields, ", "))
		}
	}
}

func describeRepair(step plan.Step) string {
	repair := step.Repair
	if len(repair.Fields) == 0 {
		return "Built " + step.Key().String() + " again, which had been deleted"
	}
	by := "had been removed"
	if len(repair.Managers) > 0 {
		by = strings.Join(repair.Managers, ", ") + " had changed"
	}
	return "Put back " + stall.FirstFew(repair.Fields, ", ") + " of " + step.Key().String() + ", which " + by
}
