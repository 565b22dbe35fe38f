package snapshot

import "time"

// Inspection is what was seen inside a workload cluster that stands in the way of a drain, or of waking.
type Inspection struct {
	At time.Time
	// Budgets and Webhooks are sentences, which have names that the tenant chose.
	Budgets, Webhooks []string
	// Failure says why there may be more, or is empty.
	Failure string
}

// HasFindings is false of a nil Inspection.
func (i *Inspection) HasFindings() bool { return i != nil && len(i.Budgets)+len(i.Webhooks) > 0 }

// BlocksWaking reports whether the cluster would not come back once its workers had gone. It is false of a nil Inspection.
func (i *Inspection) BlocksWaking() bool { return i != nil && len(i.Webhooks) > 0 }
