package snapshot

import (
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Inspection is what was seen inside a workload cluster that stands in the way of a drain, or of waking.
type Inspection struct {
	// At is zero if the findings are from the status.
	At time.Time
	v1.Findings
	// Failure says why there may be more, or is empty.
	Failure string
}

// ReportedInspection has the findings in a TenantCluster's status, which outlast a manager. It is nil if there are none.
func ReportedInspection(tenant *v1.TenantCluster) *Inspection {
	reported := &Inspection{Findings: tenant.Status.Findings}
	if !reported.HasFindings() {
		return nil
	}
	return reported
}

// HasFindings is false of a nil Inspection.
func (i *Inspection) HasFindings() bool { return i != nil && len(i.Budgets)+len(i.Webhooks) > 0 }

// BlocksWaking reports whether the cluster would not come back once its workers had gone. It is false of a nil Inspection.
func (i *Inspection) BlocksWaking() bool { return i != nil && len(i.Webhooks) > 0 }
