package schedule

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// maxStarts is how many starts of one window are followed in search of an end. Windows that overlap may have none.
const maxStarts = 500

// Asleep reports whether a cluster is to sleep at that time. With the zero time, its windows do not count.
func Asleep(h v1.Hibernation, at time.Time) bool {
	if h.Enabled || at.IsZero() {
		return h.Enabled
	}
	windows, _ := Parse(nil, h.Windows) // Admission refuses those that do not parse.
	return len(windows) > 0 && windows.IsOpen(at)
}

// NextChange is when a cluster's windows next put it to sleep or wake it, or zero if they do not. If that is too far
// off to be found, it is an earlier time at which to ask again, and isFound is false.
func NextChange(h v1.Hibernation, from time.Time) (at time.Time, isFound bool) {
	windows, _ := Parse(nil, h.Windows)
	if h.Enabled || len(windows) == 0 || from.IsZero() {
		return time.Time{}, false
	}
	if opens := windows.Next(from); !opens.Equal(from) {
		return opens, !opens.IsZero()
	}
	return windows.end(from)
}

// ValidateHibernation is Parse, and also refuses a window that never opens.
func ValidateHibernation(path *field.Path, declared []v1.Window) field.ErrorList {
	windows, errs := parseNew(path, declared)
	for i := 0; i < len(windows) && len(windows) == len(declared); i++ {
		if windows[i].starts.Next(sampleStart).IsZero() {
			errs = append(errs, field.Invalid(path.Index(i).Child("start"), declared[i].Start, "no such day ever comes: check the day and the month"))
		}
	}
	return errs
}

// OpensWhileAwake reports whether the windows open, within MaxGap, at a time when the sleep windows are closed.
func (all Windows) OpensWhileAwake(sleep Windows, from time.Time) bool {
	for at := all.Next(from); !at.IsZero() && at.Sub(from) <= MaxGap; {
		wakes, _ := sleep.end(at)
		if wakes.Equal(at) {
			return true
		}
		at = all.Next(wakes)
	}
	return false
}

// end is the first moment, from the given one on, at which no window is open. If it is not found, it is no earlier than that.
func (all Windows) end(from time.Time) (end time.Time, isFound bool) {
	clocks := make([]time.Time, len(all))
	for i, w := range all {
		clocks[i] = w.firstStart(from)
	}
	end = from
	for range maxStarts {
		isFound = true
		for i, w := range all {
			if start := w.instant(clocks[i]); !clocks[i].IsZero() && !start.After(end) {
				if closes := w.closes(clocks[i]); closes.After(end) {
					end = closes
				}
				clocks[i], isFound = w.nextStart(clocks[i]), false
			}
		}
		if isFound {
			break
		}
	}
	return end, isFound
}
