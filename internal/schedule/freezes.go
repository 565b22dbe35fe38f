package schedule

import (
	"slices"
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Freezes may overlap, and be in any order.
type Freezes []v1.Freeze

// At returns a freeze that is in force at that time, or nil.
func (all Freezes) At(at time.Time) *v1.Freeze {
	i := slices.IndexFunc(all, func(f v1.Freeze) bool { return !at.Before(f.From.Time) && at.Before(f.To.Time) })
	if i < 0 {
		return nil
	}
	return &all[i]
}

// After is when a span that begins at a time has passed, if the freezes do not count.
func (all Freezes) After(start time.Time, span time.Duration) time.Time {
	at := start
	for _, f := range slices.SortedFunc(slices.Values(all), func(a, b v1.Freeze) int { return a.From.Compare(b.From.Time) }) {
		if !f.To.After(at) {
			continue
		}
		before := max(0, f.From.Sub(at))
		if before >= span {
			break
		}
		span -= before
		at = f.To.Time
	}
	return at.Add(span)
}

// Calendar is open while a window is, and no freeze is in force.
type Calendar struct {
	Windows Windows
	Freezes Freezes
}

// IsOpen reports whether the calendar is open at that time.
func (c Calendar) IsOpen(at time.Time) bool { return c.Next(at).Equal(at) }

// Next is the first moment, from the given one on, at which it is open. It is zero if no window opens in five years.
func (c Calendar) Next(from time.Time) time.Time {
	at := c.Windows.Next(from)
	for freeze := c.Freezes.At(at); freeze != nil; freeze = c.Freezes.At(at) {
		at = c.Windows.Next(freeze.To.Time)
	}
	return at
}

// NextChange is when to ask again whether it is open, and why not. It is zero if that never changes.
func (c Calendar) NextChange(from time.Time) time.Time {
	times := []time.Time{c.Next(from)}
	if len(c.Windows) > 0 {
		closes, _ := c.Windows.end(from)
		times = append(times, closes)
	}
	for _, f := range c.Freezes {
		times = append(times, f.From.Time, f.To.Time)
	}
	times = slices.DeleteFunc(times, func(at time.Time) bool { return !at.After(from) })
	if len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}
