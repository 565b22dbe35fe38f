package apply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

const (
	// freeRepairs is how often one repair is made at once, before it counts as a conflict with another writer.
	freeRepairs = 5
	// quietPeriod is how long a repair must last for the conflict to be over.
	quietPeriod = 30 * time.Second
	firstDelay  = time.Second
	maxDelay    = 5 * time.Minute
)

// Backoff slows down a repair that another writer keeps undoing. Its zero value is ready to use. It is kept in
// memory: after a restart, a conflict costs a few more writes before it is found again.
type Backoff struct {
	mutex    sync.Mutex
	clusters map[types.NamespacedName]map[snapshot.Key]*repeatedRepair
}

type repeatedRepair struct {
	// identity tells this repair from another one of the same object.
	identity, description string
	count                 int
	last                  time.Time
	// isUndone is true while the repair is needed again.
	isUndone bool
}

func (r *repeatedRepair) isConflict() bool {
	return r.count > freeRepairs || (r.count == freeRepairs && r.isUndone)
}

func (r *repeatedRepair) due() time.Time {
	if r.count < freeRepairs {
		return r.last
	}
	const maxDoublings = 16
	return r.last.Add(min(firstDelay<<min(r.count-freeRepairs, maxDoublings), maxDelay))
}

// Due returns the steps that may be taken now: all but the repairs that have to wait.
func (b *Backoff) Due(cluster types.NamespacedName, steps []plan.Step, now time.Time) []plan.Step {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	repairs := b.clusters[cluster]
	for key, r := range repairs {
		isNeeded := slices.ContainsFunc(steps, func(s plan.Step) bool { return s.Repair != nil && s.Key() == key && identify(s) == r.identity })
		if isStillUndone := isNeeded && r.isUndone; !isStillUndone && !now.Before(r.last.Add(quietPeriod)) {
			delete(repairs, key)
		}
		r.isUndone = isNeeded
	}
	if len(repairs) == 0 {
		delete(b.clusters, cluster)
		return steps
	}
	return slices.DeleteFunc(slices.Clone(steps), func(s plan.Step) bool {
		r := repairs[s.Key()]
		return s.Repair != nil && r != nil && r.isUndone && now.Before(r.due())
	})
}

// Record counts the repairs among the steps that were taken.
func (b *Backoff) Record(cluster types.NamespacedName, done []plan.Step, now time.Time) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, step := range done {
		if step.Repair == nil {
			continue
		}
		if b.clusters == nil {
			b.clusters = map[types.NamespacedName]map[snapshot.Key]*repeatedRepair{}
		}
		if b.clusters[cluster] == nil {
			b.clusters[cluster] = map[snapshot.Key]*repeatedRepair{}
		}
		r := b.clusters[cluster][step.Key()]
		if r == nil || r.identity != identify(step) {
			r = &repeatedRepair{identity: identify(step), description: describeConflict(step)}
			b.clusters[cluster][step.Key()] = r
		}
		r.count = r.count + 1
		r.last = now
		r.isUndone = false
	}
}

// Conflict describes the cluster's conflicts, and says when the next repair is due or a conflict may be over.
// It returns zero values if there is none.
func (b *Backoff) Conflict(cluster types.NamespacedName, now time.Time) (message string, requeueAfter time.Duration) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	var descriptions []string
	for _, r := range b.clusters[cluster] {
		if !r.isConflict() {
			continue
		}
		next := r.last.Add(quietPeriod)
		if r.isUndone {
			next = r.due()
		}
		wait := next.Sub(now)
		if wait <= 0 {
			wait = firstDelay
		}
		descriptions = append(descriptions, r.description)
		requeueAfter = min(cmp.Or(requeueAfter, wait), wait)
	}
	if len(descriptions) == 0 {
		return "", 0
	}
	slices.Sort(descriptions)
	return stall.FirstFew(descriptions, "; ") + ": Tenantry repairs it less and less often. Stop that writer, or declare what it writes", requeueAfter
}

// Forget drops what is known of a cluster that is no longer written to.
func (b *Backoff) Forget(cluster types.NamespacedName) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.clusters, cluster)
}

// identify includes the replicas, because a tenant's new number is planned as a repair while another writer owns the field.
func identify(step plan.Step) string {
	replicas, _, _ := unstructured.NestedInt64(step.Object.Object, "spec", "replicas")
	return fmt.Sprint(step.Repair.Fields, step.Repair.Managers, replicas)
}

func describeConflict(step plan.Step) string {
	if len(step.Repair.Fields) == 0 {
		return fmt.Sprintf("%s keeps being deleted", step.Key())
	}
	fields := stall.FirstFew(step.Repair.Fields, ", ")
	if managers := step.Repair.Managers; len(managers) > 0 {
		return fmt.Sprintf("field manager %s keeps changing %s of %s", strings.Join(managers, ", "), fields, step.Key())
	}
	// The API server does not record who removes a field.
	description := fmt.Sprintf("%s of %s keeps being removed", fields, step.Key())
	if others := plan.OtherManagers(step.Live); len(others) > 0 {
		description += ", probably by field manager " + stall.FirstFew(others, " or ")
	}
	return description
}
