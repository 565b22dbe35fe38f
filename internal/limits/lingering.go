package limits

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LingerTime is how long a machine may be in deletion before it counts against growth.
const LingerTime = 2 * time.Minute

// IsLingering reports whether a deletion, which may be nil, has taken that long.
func IsLingering(deletion *metav1.Time, now time.Time) bool {
	return deletion != nil && now.Sub(deletion.Time) >= LingerTime
}

// Lingering are those of a cluster's machines that stay in deletion, as a blocked drain has them do. No replicas count
// them any more, so each stands for itself, with the capacity of its group.
func Lingering(objects []Scalable, now time.Time) []Scalable {
	var lingering []Scalable
	for _, o := range objects {
		if o.Kind == KindMachine && IsLingering(o.DeletionTimestamp, now) {
			lingering = append(lingering, Scalable{Ref: Ref{Kind: kindLingering, Name: o.Name}, Replicas: 1, Capacity: capacityOfGroup(objects, o)})
		}
	}
	return lingering
}

// kindLingering keeps such a machine apart from the Machine itself, which may have a reservation.
const kindLingering = "LingeringMachine"

// WithLingering are the objects that growth is judged by.
func WithLingering(objects []Scalable, now time.Time) []Scalable {
	return append(slices.Clip(objects), Lingering(objects, now)...)
}

// capacityOfGroup follows a Machine to its MachineSet, and that to its MachineDeployment, until one has a capacity.
func capacityOfGroup(objects []Scalable, o Scalable) Amounts {
	for o.Capacity == nil {
		i := slices.IndexFunc(objects, func(parent Scalable) bool { return parent.asLabel() == o.Parent })
		if i < 0 {
			return nil
		}
		o = objects[i]
	}
	return o.Capacity
}

// WithLingering is the view that growth is judged by.
func (v View) WithLingering(now time.Time) View {
	clusters := make(map[string][]Scalable, len(v.Clusters))
	for name, objects := range v.Clusters {
		clusters[name] = WithLingering(objects, now)
	}
	v.Clusters = clusters
	return v
}
