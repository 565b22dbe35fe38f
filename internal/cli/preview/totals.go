package preview

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
)

// Totals sum up a report.
type Totals struct {
	// Changing are the clusters that have a change, and Machines all that are replaced or removed.
	Changing, Machines int64
	// Blocked counts the clusters to which nothing would be written, and the deletions that a guard would refuse.
	Blocked int64
	// Deletions counts the objects that are pruned, and the pools that are removed.
	Deletions int64
	// Replacing are the clusters whose machines are replaced, or may be.
	Replacing int64
}

// Totals sums up the report.
func (r Report) Totals() (t Totals) {
	for _, d := range r.Deletions {
		if d.Refused != "" {
			t.Blocked++
		} else {
			t.Deletions++
			t.Machines += d.MachineCount
		}
	}
	for _, c := range r.Clusters {
		t.Changing += int64(min(1, len(c.Changes)))
		t.Machines += c.MachineCount()
		t.Deletions += int64(len(c.RemovedPools()))
		if c.Blocked != "" {
			t.Blocked++
		}
		if c.Replaces() {
			t.Replacing++
		}
	}
	return t
}

// MachineCount is how many of its machines are replaced or removed.
func (c Cluster) MachineCount() int64 {
	machines := sets.New[string]()
	instances := map[string]int64{}
	for _, change := range c.Changes {
		machines.Insert(change.Machines...)
		instances[change.Name] = max(instances[change.Name], change.Instances)
	}
	count := int64(len(machines))
	for _, n := range instances {
		count += n
	}
	return count
}

// RemovedPools are the changes that delete a group of machines.
func (c Cluster) RemovedPools() (removed []Change) {
	for _, change := range c.Changes {
		if change.Action == plan.Delete && change.ReplacesMachines {
			removed = append(removed, change)
		}
	}
	return removed
}

// Replaces reports whether a machine that the cluster keeps is replaced, or may be.
func (c Cluster) Replaces() bool {
	return c.ReplacesLater || slices.ContainsFunc(c.Changes, func(change Change) bool {
		isReplaced := change.ReplacesMachines && (len(change.Machines) > len(change.RemovedMachines) || change.Instances > 0)
		return change.Action != plan.Delete && (isReplaced || change.MayReplaceMachines)
	})
}
