// Package schedule says when recurring windows are open. It is pure, and of Tenantry it imports only the API.
//
// If daylight saving time skips a start, the window opens that much later. A repeated start opens the window once.
package schedule

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

const (
	day = 24 * time.Hour
	// MaxGap is the longest that windows may stay closed.
	MaxGap      = 14 * day
	minDuration = time.Hour
	// maxClockChange is more than any change of daylight saving time moves a clock.
	maxClockChange = 3 * time.Hour
)

// Windows are open whenever one of them is. With none, they are always open.
type Windows []window

type window struct {
	// starts gives what the zone's clocks show, as times in UTC. The library's own zones would skip a start in the
	// hour that spring leaves out, and repeat one in autumn.
	starts cron.Schedule
	// ends is nil for a window that has a duration.
	ends     cron.Schedule
	duration time.Duration
	zone     *time.Location
}

// Parse reads the windows at path. It leaves out those that it returns an error for.
func Parse(path *field.Path, declared []v1.Window) (Windows, field.ErrorList) {
	var windows Windows
	var errs field.ErrorList
	for i, w := range declared {
		before := len(errs)
		starts, err := parseCron(w.Start)
		if err != nil {
			errs = append(errs, field.Invalid(path.Index(i).Child("start"), w.Start, `must be a cron line such as "0 22 * * MON-FRI": `+err.Error()))
		}
		zone, err := loadZone(w.TimeZone)
		if err != nil {
			errs = append(errs, field.Invalid(path.Index(i).Child("timeZone"), w.TimeZone, "must be an IANA time zone such as Europe/Berlin"))
		}
		ends, endErrs := parseEnd(path.Index(i), w)
		errs = append(errs, endErrs...)
		if len(errs) == before {
			windows = append(windows, window{starts, ends, w.Duration.Duration, zone})
		}
	}
	return windows, errs
}

// parseEnd gives nil for a window that has a duration.
func parseEnd(path *field.Path, w v1.Window) (cron.Schedule, field.ErrorList) {
	duration := w.Duration.Duration
	if w.End == "" {
		if duration < minDuration || duration > MaxGap {
			return nil, field.ErrorList{field.Invalid(path.Child("duration"), duration.String(), "must be from 1h to 336h, unless the window has an end")}
		}
		return nil, nil
	}
	if duration != 0 {
		return nil, field.ErrorList{field.Forbidden(path.Child("end"), "the window has a duration: keep one of the two")}
	}
	ends, err := parseCron(w.End)
	if err != nil {
		return nil, field.ErrorList{field.Invalid(path.Child("end"), w.End, `must be a cron line such as "0 8 * * MON": `+err.Error())}
	}
	return ends, nil
}

// parseNew is Parse for admission. It also follows each window that has an end through a year.
func parseNew(path *field.Path, declared []v1.Window) (Windows, field.ErrorList) {
	windows, errs := Parse(path, declared)
	if len(errs) > 0 {
		return windows, errs
	}
	for i, w := range windows {
		first := w.starts.Next(sampleStart)
		for clock := first; w.ends != nil && !clock.IsZero() && clock.Sub(first) < 366*day; clock = w.nextStart(clock) {
			if length := w.ends.Next(clock).Sub(clock); length < minDuration || length > MaxGap {
				errs = append(errs, field.Invalid(path.Index(i).Child("end"), declared[i].End, "must come from 1h to 336h after each start"))
				break
			}
		}
	}
	return windows, errs
}

// sampleStart begins the years in which admission tries windows.
var sampleStart = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

func parseCron(line string) (cron.Schedule, error) {
	if strings.Contains(line, "=") {
		return nil, errors.New("the zone goes in timeZone")
	}
	// The library takes a list of no values, and then searches five years for a start, minute by minute.
	if slices.ContainsFunc(strings.Fields(line), func(values string) bool { return strings.Trim(values, ",") == "" }) {
		return nil, errors.New("a field has no value")
	}
	return cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse("TZ=UTC " + line)
}

// zones keeps a fleet's reconciles from reading a zone's file each time.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if zone, known := zones.Load(name); known {
		return zone.(*time.Location), nil
	}
	if strings.EqualFold(name, "Local") || name == "localtime" {
		return nil, errors.New("it differs from host to host")
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

// Validate is Parse, and also refuses windows that stay closed for longer than MaxGap.
func Validate(path *field.Path, declared []v1.Window) field.ErrorList {
	windows, errs := parseNew(path, declared)
	if len(errs) == 0 && len(windows) > 0 && !windows.openOftenEnough() {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, "must open for an hour in any 14 days: add a window, or start one more often")}
	}
	return errs
}

// openOftenEnough goes by whole days through 28 years, after which weekdays and dates repeat.
func (all Windows) openOftenEnough() bool {
	first := sampleStart
	next, lastOpen := make([]time.Time, len(all)), first
	for i, w := range all {
		next[i] = w.starts.Next(first)
	}
	for today := first; today.Year() < first.Year()+28; today = today.Add(day) {
		if today.Sub(lastOpen) > MaxGap {
			return false
		}
		for i, w := range all {
			if !next[i].IsZero() && next[i].Before(today.Add(day)) {
				if until := w.endClock(next[i]).Add(-minDuration).Truncate(day); until.After(lastOpen) {
					lastOpen = until
				}
				next[i] = w.starts.Next(today.Add(day - time.Second))
			}
		}
	}
	return true
}

// IsOpen reports whether a window is open at that time.
func (all Windows) IsOpen(at time.Time) bool { return len(all) == 0 || all.Next(at).Equal(at) }

// Next is the first moment, from the given one on, at which a window is open. It is zero if none opens in five years.
func (all Windows) Next(from time.Time) time.Time {
	if len(all) == 0 {
		return from
	}
	var first time.Time
	for _, w := range all {
		if at := w.next(from); first.IsZero() || (!at.IsZero() && at.Before(first)) {
			first = at
		}
	}
	return first
}

func (w window) next(from time.Time) time.Time {
	for clock := w.firstStart(from); !clock.IsZero(); clock = w.nextStart(clock) {
		switch start := w.instant(clock); {
		case start.After(from):
			return start
		case from.Before(w.closes(clock)):
			return from
		}
	}
	return time.Time{}
}

// endClock is what the zone's clocks show when the window that starts at a clock time ends, but for a change of theirs.
func (w window) endClock(start time.Time) time.Time {
	if w.ends == nil {
		return start.Add(w.duration)
	}
	if end := w.ends.Next(start); !end.IsZero() && end.Sub(start) < MaxGap {
		return end
	}
	return start.Add(MaxGap)
}

// closes is when the window that starts at a clock time ends.
func (w window) closes(start time.Time) time.Time {
	if w.ends == nil {
		return w.instant(start).Add(w.duration)
	}
	return w.instant(w.endClock(start))
}

// nextStart passes over the starts that have the same end.
func (w window) nextStart(start time.Time) time.Time {
	if w.ends == nil {
		return w.starts.Next(start)
	}
	return w.starts.Next(w.endClock(start).Add(-time.Second))
}

// firstStart is a start, as the zone's clocks show it, before which none can still be open at that time.
func (w window) firstStart(at time.Time) time.Time {
	earliest := at.Add(-cmp.Or(w.duration, MaxGap) - maxClockChange)
	return w.starts.Next(earliest.UTC().Add(w.offset(earliest)))
}

// instant is when the zone's clocks first show a time. For one that they skip, it is when they would have shown it.
func (w window) instant(clock time.Time) time.Time {
	before, after := w.offset(clock.Add(-day)), w.offset(clock.Add(day))
	if w.offset(clock.Add(-before)) != before && w.offset(clock.Add(-after)) == after {
		return clock.Add(-after)
	}
	return clock.Add(-before)
}

func (w window) offset(at time.Time) time.Duration {
	_, seconds := at.In(w.zone).Zone()
	return time.Duration(seconds) * time.Second
}
