package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// cappedByQuota says which groups a quota keeps from what they are asked to be, or is empty. It leaves out the
// namespace's use, so that a neighbour's every change does not rewrite it.
func (in Input) cappedByQuota() string {
	var shortages []string
	capped := map[string][]string{}
	for _, t := range in.Step.Targets {
		shortage := t.Quota.Shortage
		if shortage == "" {
			continue
		}
		granted, asked := t.Replicas.Share()
		text := fmt.Sprintf("%s has %d of %d", t.Key(), granted, asked)
		if t.Quota.KeepsCapacity {
			text = fmt.Sprintf("%s keeps its machines and their capacity", t.Key())
		}
		if capped[shortage] == nil {
			shortages = append(shortages, shortage)
		}
		capped[shortage] = append(capped[shortage], text)
	}
	for i, shortage := range shortages {
		shortages[i] = fmt.Sprintf("%s, so there is no room for more (%s)", shortage, stall.FirstFew(capped[shortage], ", "))
	}
	if len(shortages) == 0 {
		return ""
	}
	return strings.Join(shortages, "; ") + ": lower other replicas in the namespace, or ask for a higher quota"
}

// QuotaInput is what a TenantQuota's status is made from.
type QuotaInput struct {
	Quota *v1.TenantQuota
	View  limits.View
	// Started is true once the requests that were admitted without the quota have ended.
	Started bool
	// Exempt is true in a namespace that the limit webhook keeps out of.
	Exempt bool
}

// Quota returns a TenantQuota's status.
func Quota(in QuotaInput, now time.Time) v1.TenantQuotaStatus {
	const maxWaiting = 32
	quota := limits.QuotaOf(*in.Quota)
	used := in.View.Allowance(quota, "").Others
	status := v1.TenantQuotaStatus{
		ObservedGeneration: in.Quota.Generation, Conditions: slices.Clone(in.Quota.Status.Conditions), Hard: in.Quota.Spec.Hard,
		Waiting: in.View.Waiting[:min(len(in.View.Waiting), maxWaiting)],
	}
	for _, usage := range quota.Usages(used) {
		status.Used = usage.Used
		status.Summary = usage.Summary
	}
	if quota.OnCapacity() != nil {
		status.NodesWithoutCapacity = in.View.WithoutCapacity()
	}

	ready := isTrue(v1.ReasonEnforced)
	if len(in.View.Unrecorded) > 0 {
		ready = isFalse(v1.ReasonWaitingForCapacity, fmt.Sprintf("the capacity of %s is yet to be recorded: if that lasts, see whether its TenantCluster is paused or stalled",
			stall.FirstFew(in.View.Unrecorded, ", ")))
	} else if !in.Started {
		ready = isFalse(v1.ReasonWaitingForRequests, "growth that was admitted before the quota may still be stored: this ends within 65 seconds")
	}
	setCondition(&status.Conditions, v1.ReadyCondition, ready, in.Quota.Generation, metav1.NewTime(now))

	var above []string
	for _, b := range quota {
		if used[b.Resource] > b.Max {
			above = append(above, string(b.Resource))
		}
	}
	within := isTrue(v1.ReasonWithinLimit)
	if len(above) > 0 {
		within = isFalse(v1.ReasonAboveQuota, fmt.Sprintf("the clusters ask for more %s than this allows: nothing is deleted, and none can add any until they are below it",
			strings.Join(above, " and ")))
	} else if in.Exempt {
		within = exempt()
	}
	setCondition(&status.Conditions, v1.WithinLimitsCondition, within, in.Quota.Generation, metav1.NewTime(now))
	return status
}
