package limits

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// SharedLedger has the reservations of all clusters under one namespace's quota. A Ledger's last entry of every object
// would make it grow with the namespace. So it drops what a view has shown, and then counts only with views as recent.
type SharedLedger struct {
	// Floor is the Versions of the view that it was last compacted by. Without one, only a live view can be counted.
	Floor    map[string]string `json:"floor,omitempty"`
	Clusters map[string]Ledger `json:"clusters,omitempty"`
}

// Claim is a write that asks for room in a quota.
type Claim struct {
	Cluster string
	// Object is as it would be, and Old as it is. For a create, the latter is zero.
	Object, Old Scalable
	Reservation Reservation
}

// Shortage is why a claim does not fit.
type Shortage struct {
	Bound Bound
	// UnknownCapacity is true if the machines cannot be counted at all. The rest is then empty.
	UnknownCapacity bool
	// Has is each cluster's use, with the growth that others were admitted to. Needs is the sum with the claim.
	Has   map[string]int64
	Needs int64
}

// Fits reports whether a view that may be stale proves that there is room. If not, only Check can tell.
func (s SharedLedger) Fits(cached View, quota Quota, claim Claim) bool {
	if !s.Covers(cached) || (claim.addsUnknown() && quota.OnCapacity() != nil) {
		return false
	}
	for _, objects := range cached.Clusters {
		if AnyPaused(objects) {
			return false
		}
	}
	with := s.With(claim)
	return !slices.ContainsFunc(quota, func(b Bound) bool { return claim.adds(b.Resource) && Sum(with.Bounds(cached, b.Resource)) > b.Max })
}

// Check returns why the claim does not fit, or nil. The ledger must have been settled by the view.
func (s SharedLedger) Check(live View, quota Quota, claim Claim) *Shortage {
	own := live.Clusters[claim.Cluster]
	if b := quota.OnCapacity(); b != nil && claim.addsUnknown() && Adds(own, claim.Object) {
		return &Shortage{Bound: *b, UnknownCapacity: true}
	}
	for _, b := range quota {
		if !claim.adds(b.Resource) || !Adds(inUnitsOf(b.Resource, own), inUnitsOf(b.Resource, []Scalable{claim.Object})[0]) {
			continue
		}
		if needs := Sum(s.With(claim).Bounds(live, b.Resource)); needs > b.Max {
			return &Shortage{Bound: b, Has: s.Bounds(live, b.Resource), Needs: needs}
		}
	}
	return nil
}

func (c Claim) adds(name corev1.ResourceName) bool {
	return c.Object.Capacity.Of(name, c.Object.Replicas) > c.Old.Capacity.Of(name, c.Old.Replicas)
}

func (c Claim) addsUnknown() bool { return len(c.Object.Capacity) == 0 && c.adds(v1.ResourceNodes) }

// Covers reports whether the view shows all that the ledger has dropped. A watch delivers one kind's changes in order,
// so a view that has any object at the floor has all earlier changes of that kind.
func (s SharedLedger) Covers(view View) bool {
	for kind, floor := range s.Floor {
		if newer(floor, view.Versions[kind]) {
			return false
		}
	}
	return len(s.Floor) > 0
}

// Bounds is the most of a resource that each cluster can be asking for, given a view that the ledger covers.
func (s SharedLedger) Bounds(view View, name corev1.ResourceName) map[string]int64 {
	out := make(map[string]int64, len(view.Clusters))
	for _, cluster := range slices.AppendSeq(slices.Collect(maps.Keys(view.Clusters)), maps.Keys(s.Clusters)) {
		out[cluster] = min(s.Clusters[cluster].inUnitsOf(name).Bound(inUnitsOf(name, view.Clusters[cluster])), MaxAmount)
	}
	return out
}

// With returns the ledger with the claim's reservation.
func (s SharedLedger) With(claim Claim) SharedLedger {
	clusters := map[string]Ledger{}
	maps.Copy(clusters, s.Clusters)
	clusters[claim.Cluster] = clusters[claim.Cluster].With(claim.Reservation)
	return SharedLedger{Floor: s.Floor, Clusters: clusters}
}

// Has reports whether the ledger has a reservation that stands for one of a cluster's own ledger.
func (s SharedLedger) Has(cluster string, r Reservation) bool {
	return slices.ContainsFunc(s.Clusters[cluster], func(own Reservation) bool {
		return own.UID == r.UID && own.Base == r.Base && own.Replicas >= r.Replicas && maps.Equal(own.Use, own.Use.Larger(r.Use))
	})
}

// Count returns how many reservations there are, and how many of those belong to requests that have ended.
func (s SharedLedger) Count(now time.Time) (all, expired int) {
	for _, ledger := range s.Clusters {
		for _, r := range ledger {
			all++
			if !now.Before(r.Expires) {
				expired++
			}
		}
	}
	return all, expired
}

// Compact drops the reservations whose outcome the view shows. It must be live, or one that the ledger covers.
func (s SharedLedger) Compact(view View) SharedLedger {
	return s.filtered(view, func(ledger Ledger, objects []Scalable) Ledger {
		return slices.DeleteFunc(slices.Clone(ledger), func(r Reservation) bool {
			i := indexOf(objects, r.UID)
			return i >= 0 && !r.openFor(objects[i])
		})
	})
}

// Settle keeps only the requests that a live view shows to be under way still.
func (s SharedLedger) Settle(live View, now time.Time, gone func(types.UID) bool) SharedLedger {
	return s.filtered(live, func(ledger Ledger, objects []Scalable) Ledger { return ledger.Settle(objects, now, gone).UnderWay() })
}

func (s SharedLedger) filtered(view View, filter func(Ledger, []Scalable) Ledger) SharedLedger {
	out := SharedLedger{Floor: view.Versions, Clusters: map[string]Ledger{}}
	for cluster, ledger := range s.Clusters {
		if kept := filter(ledger, view.Clusters[cluster]); len(kept) > 0 {
			out.Clusters[cluster] = kept
		}
	}
	return out
}

// Sum adds up the amounts of several clusters.
func Sum(byCluster map[string]int64) (total int64) {
	for _, amount := range byCluster {
		total += amount
	}
	return total
}
