package limits

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// Reservation says that an object may have Replicas, unless it is seen at a version after Base.
type Reservation struct {
	Ref
	UID types.UID `json:"uid"`
	// Base is the resourceVersion that the request was based on. A create has none.
	Base     string `json:"base,omitempty"`
	Replicas int64  `json:"replicas"`
	// Expires is when the request can no longer succeed. It is zero once the outcome is known.
	Expires time.Time `json:"expires,omitzero"`
}

// Ledger is one cluster's reservations. It keeps the last one of every object, even after the request has ended,
// so that any view of the objects, however stale, gives an upper bound of the truth when it is counted with it.
type Ledger []Reservation

// openFor reports whether the object, as seen, may not show the reservation's outcome yet.
func (r Reservation) openFor(seen Scalable) bool {
	return r.Base != "" && !newer(seen.ResourceVersion, r.Base)
}

func newer(a, b string) bool {
	if b == "" {
		return a != ""
	}
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

// Bound is the most nodes that the cluster can be asking for, given a view of its objects.
func (l Ledger) Bound(view []Scalable) int64 {
	view = slices.Clone(view)
	unseen := map[Ref]int64{}
	for _, r := range l {
		i := indexOf(view, r.UID)
		switch {
		case i < 0:
			unseen[r.Ref] = max(unseen[r.Ref], r.Replicas)
		case r.openFor(view[i]):
			view[i].Replicas = max(view[i].Replicas, r.Replicas)
		}
	}
	var pending int64
	for ref, replicas := range unseen {
		// Of two objects with one name only one can exist.
		if i := slices.IndexFunc(view, func(s Scalable) bool { return s.Ref == ref && !s.Deleting }); i >= 0 {
			view[i].Replicas = max(view[i].Replicas, replicas)
		} else {
			pending += replicas
		}
	}
	return Desired(view) + pending
}

// With returns the ledger with a new reservation, which stands for the object's earlier ones too.
func (l Ledger) With(added Reservation) Ledger {
	out := make(Ledger, 0, len(l)+1)
	for _, r := range l {
		switch {
		case r.UID != added.UID || newer(r.Base, added.Base):
			out = append(out, r)
		case r.Base == added.Base:
			added.Replicas = max(added.Replicas, r.Replicas)
		}
	}
	return append(out, added)
}

// Settle closes what a live view shows to have ended, so that its room can be had again.
// gone says whether an object is known to have been deleted.
func (l Ledger) Settle(live []Scalable, now time.Time, gone func(types.UID) bool) Ledger {
	var out Ledger
	for _, r := range l {
		inFlight := now.Before(r.Expires)
		i := indexOf(live, r.UID)
		switch {
		case i < 0:
			if r.Base == "" && inFlight && !gone(r.UID) {
				out = append(out, r)
			}
		case inFlight && r.openFor(live[i]):
			out = out.With(r)
		default:
			out = out.With(Reservation{Ref: r.Ref, UID: r.UID, Base: live[i].ResourceVersion, Replicas: live[i].Replicas})
		}
	}
	return out
}

// Adds reports whether the object, as requested, makes a live view ask for more nodes than it does.
// A MachineDeployment that adopts MachineSets of its size does not.
func Adds(live []Scalable, requested Scalable) bool {
	others := slices.DeleteFunc(slices.Clone(live), func(s Scalable) bool { return s.UID == requested.UID })
	return Desired(append(others, requested)) > Desired(live)
}

func indexOf(view []Scalable, uid types.UID) int {
	return slices.IndexFunc(view, func(s Scalable) bool { return s.UID == uid })
}
