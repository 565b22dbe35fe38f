package admit

import (
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
)

const capacityField = "metadata.annotations[" + v1.CapacityAnnotation + "]"

// ChangesCapacity reports whether the write sets, changes or removes the annotation that a quota counts by.
func (g Growth) ChangesCapacity() bool {
	return (g.New.Capacity == nil) != (g.Old.Capacity == nil) || !maps.Equal(g.New.Capacity, g.Old.Capacity)
}

// AddsCapacity reports whether each machine is to count as more than it does.
func (g Growth) AddsCapacity() bool {
	return !maps.Equal(g.Old.Capacity, g.Old.Capacity.Larger(g.New.Capacity))
}

// Counted is the object before the write. Recording the capacity of machines that run already is no growth: refusing
// that would only keep them from being counted.
func (g Growth) Counted() limits.Scalable {
	old := g.Old.Scalable
	if old.Capacity == nil || (len(old.Capacity) == 0 && g.Old.MachineTemplate == g.New.MachineTemplate) {
		old.Capacity = g.New.Capacity
	}
	return old
}

// NoRoomInQuota is the refusal of growth that does not fit a TenantQuota.
func (g Growth) NoRoomInQuota(s *limits.Shortage) *metav1.StatusCause {
	cause := &metav1.StatusCause{Type: limits.QuotaCause, Field: "spec.replicas"}
	b := s.Bound
	if s.UnknownCapacity {
		cause.Message = fmt.Sprintf("%s, and the capacity of these machines is not known: use a pool whose machine type gives its capacity", b)
		return cause
	}
	if !g.AddsNodes() {
		cause.Field = capacityField
	}
	has := limits.Sum(s.Has)
	cause.Message = fmt.Sprintf("the namespace's clusters would need %s, but %s: they have %s, so there is room for %s more. The largest users are: %s. Lower another count, or ask for a higher quota",
		b.Amount(s.Needs), b, b.Number(has), b.Number(max(0, b.Max-has)), largestUsers(b, s.Has))
	return cause
}
