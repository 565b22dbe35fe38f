package limits

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Reservation says that an object may have Replicas, unless it is seen at a version after Base.
type Reservation struct {
	Ref
	UID types.UID `json:"uid"`
	// Base is the resourceVersion that the request was based on. A create has none.
	Base     string `json:"base,omitempty"`
	Replicas int64  `json:"replicas"`
	// Use is the capacity of all those machines together, if it is known.
	Use Amounts `json:"use,omitempty"`
	// Request is the admission request that may take the reservation back.
	Request types.UID `json:"request,omitempty"`
	// Expires is when the request can no longer succeed. It is zero once the outcome is known.
	Expires time.Time `json:"expires,omitzero"`
}

// Reserve is the reservation for an object as a request would have it, at the version that the request is based on.
func Reserve(object Scalable, expires time.Time) Reservation {
	return Reservation{
		Ref: object.Ref, UID: object.UID, Base: object.ResourceVersion, Replicas: object.Replicas, Use: object.Capacity.times(object.Replicas), Expires: expires,
	}
}

// AtLeast has the reservation stand for the object as it is too, since the request may fail. One write can raise the
// capacity and lower the replicas.
func (r Reservation) AtLeast(old Scalable) Reservation {
	r.Replicas = max(r.Replicas, old.Replicas)
	r.Use = r.Use.Larger(old.Capacity.times(old.Replicas))
	return r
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
	if len(l) == 0 {
		return Desired(view)
	}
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
			added.Use = added.Use.Larger(r.Use)
			added.Request = cmp.Or(added.Request, r.Request)
			if r.Expires.After(added.Expires) {
				added.Expires = r.Expires
			}
		}
	}
	return append(out, added)
}

// Without takes back the reservation of a request that was refused after all, and puts back the object's earlier ones
// from the ledger as it was before. It reports false if a later reservation has come to stand for it.
func (l Ledger) Without(refused Reservation, before Ledger) (Ledger, bool) {
	out := slices.DeleteFunc(slices.Clone(l), func(r Reservation) bool { return r.Request == refused.Request })
	if len(out) == len(l) {
		return l, false
	}
	for _, r := range before {
		if r.UID == refused.UID {
			out = out.With(r)
		}
	}
	return out, true
}

// UnderWay are the reservations of a settled ledger whose outcome is not known.
func (l Ledger) UnderWay() Ledger {
	return slices.DeleteFunc(slices.Clone(l), func(r Reservation) bool { return r.Expires.IsZero() })
}

// inUnitsOf goes with a view in the same units.
func (l Ledger) inUnitsOf(name corev1.ResourceName) Ledger {
	if name == v1.ResourceNodes {
		return l
	}
	out := slices.Clone(l)
	for i := range out {
		out[i].Replicas = out[i].Use[name]
	}
	return out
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
			out = out.With(Reserve(live[i], time.Time{}))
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
