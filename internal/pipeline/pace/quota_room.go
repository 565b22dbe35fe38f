package pace

import (
	"fmt"

	"github.com/tenantry-io/tenantry/internal/limits"
)

// quotaRoom shares out what a quota has left.
type quotaRoom struct {
	quota limits.Quota
	used  limits.Amounts
	// reservedBy is the shortage of a new control plane. Workers that took its room could not start.
	reservedBy string
}

// takeCapacity makes room for the machines that the group keeps to be of their new capacity: for all, or for none.
func (room *quotaRoom) takeCapacity(t *Target) {
	c := &t.Quota
	kept := min(t.Replicas.asked(), t.Replicas.counted)
	if kept == 0 {
		return
	}
	if t.changesTemplate() && len(c.counted) > 0 {
		c.Shortage = room.unknown(t)
	}
	more := limits.Amounts{}
	for _, b := range room.quota {
		more[b.Resource] = max(0, c.Capacity.Of(b.Resource, kept)-c.counted.Of(b.Resource, kept))
		if c.Shortage == "" && more[b.Resource] > max(0, b.Max-room.used[b.Resource]) {
			c.Shortage = b.String()
		}
	}
	c.KeepsCapacity = c.Shortage != ""
	if c.KeepsCapacity {
		c.Capacity = c.counted
		return
	}
	for name, amount := range more {
		room.used[name] += amount
	}
}

// fit returns how many of that many more machines there is room for.
func (room *quotaRoom) fit(t *Target, growth int64) int64 {
	c := &t.Quota
	if growth == 0 || c.KeepsCapacity {
		return 0
	}
	isUnrecorded := t.Live != nil && len(t.Live.Capacity) == 0 && !t.Replicas.Declared && room.quota.OnCapacity() != nil
	switch {
	case room.reservedBy != "":
		c.Shortage = room.reservedBy
	case room.unknown(t) != "":
		c.Shortage = room.unknown(t)
	case isUnrecorded:
		c.Shortage = fmt.Sprintf("%s has yet to count the group's machines", room.quota.OnCapacity().Source())
	}
	if c.Shortage != "" {
		return 0
	}
	for _, b := range room.quota {
		left := max(0, b.Max-room.used[b.Resource])
		if each := t.addedCapacity().Of(b.Resource, 1); each > 0 && left/each < growth {
			growth = left / each
			c.Shortage = b.String()
		}
	}
	return growth
}

func (room *quotaRoom) take(t *Target, growth int64) {
	for name := range room.used {
		room.used[name] += t.addedCapacity().Of(name, growth)
	}
}

// addedCapacity is what one more machine needs. Replicas that are not declared are written before the capacity is.
func (t Target) addedCapacity() limits.Amounts {
	if t.Replicas.Declared {
		return t.Quota.Capacity
	}
	return t.Quota.Capacity.Larger(t.Quota.counted)
}

// unknown says why the group's machines cannot be counted, or is empty.
func (room *quotaRoom) unknown(t *Target) string {
	if b := room.quota.OnCapacity(); b != nil && len(t.Quota.machineType.Capacity) == 0 {
		return fmt.Sprintf("%s, and the machine type %s gives no capacity", b, t.Quota.machineType.Name)
	}
	return ""
}
