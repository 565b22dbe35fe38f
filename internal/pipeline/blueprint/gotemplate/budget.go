package gotemplate

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// The limits. Work is counted, never timed, so that the same input always gets the same answer.
const (
	maxWork        = 16 << 20
	maxOutputBytes = 256 << 10
	maxValueBytes  = 512 << 10
	maxValueDepth  = 100
)

// The costs, in units of work. They are set so that a unit takes about the same time whatever it is spent on.
const (
	costOfSourceByte   = 16
	costOfOutputByte   = 16
	costOfDataByte     = 2
	costOfMapEntry     = 128
	costOfIteration    = 256
	costOfTemplateCall = 4096
	// bytesPerElement is the size of a list item or a map entry, besides its content.
	bytesPerElement = 16
)

var (
	errTooMuchWork   = errors.New("the templates do too much work: shorten their loops, or the lists and strings that they work on")
	errTooMuchOutput = fmt.Errorf("the template's output is larger than %d KiB", maxOutputBytes>>10)
	errValueTooLarge = fmt.Errorf("the template builds a value that is larger than %d KiB", maxValueBytes>>10)
	errValueTooDeep  = fmt.Errorf("the template builds a value that is nested more than %d deep, or contains itself", maxValueDepth)
	// Printing a list or a dict would show the address of a pointer in it, which differs from run to run.
	errNestedPointer = errors.New("the template puts the result of semver into a list or a dict: use its fields, or toString")
)

// Budget counts the work of all templates that go into one object. The zero value is a full budget.
type Budget struct {
	spent    float64
	exceeded error
}

// Spend counts work, and returns an error once there has been too much.
func (b *Budget) Spend(units int) error { return b.spend(float64(units)) }

// Exceeded returns the first limit that was exceeded, or nil.
func (b *Budget) Exceeded() error { return b.exceeded }

// spend takes a float64 so that the product of two sizes cannot overflow.
func (b *Budget) spend(units float64) error {
	if b.spent += max(units, 0); b.spent > maxWork {
		return b.fail(errTooMuchWork)
	}
	return b.exceeded
}

func (b *Budget) fail(err error) error {
	if b.exceeded == nil {
		b.exceeded = err
	}
	return b.exceeded
}

// reserve refuses a function call whose result could have that many bytes, before it allocates them.
func (b *Budget) reserve(bytes float64) error {
	if bytes > maxValueBytes {
		return b.fail(errValueTooLarge)
	}
	return nil
}

// spendOn counts the work of walking a value, and returns its size.
func (b *Budget) spendOn(value any) (int, error) {
	return b.spendWithin(value, maxValueBytes)
}

// spendOnInput is spendOn for a variable, whose size was checked when it was admitted.
func (b *Budget) spendOnInput(value any) error {
	_, err := b.spendWithin(value, math.MaxInt)
	return err
}

func (b *Budget) spendWithin(value any, limit int) (int, error) {
	s := sizer{limit: limit}
	if err := s.add(reflect.ValueOf(value), 0); err != nil {
		return 0, b.fail(err)
	}
	return s.bytes, b.Spend(costOfDataByte*s.bytes + costOfMapEntry*s.entries)
}

// sizer counts a part that is shared as often as it appears, as printing it would, and stops at its limit.
type sizer struct{ bytes, entries, limit int }

func (s *sizer) add(value reflect.Value, depth int) error {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	s.bytes += bytesPerElement
	if value.Kind() == reflect.String {
		s.bytes += value.Len()
	}
	switch {
	case s.bytes > s.limit:
		return errValueTooLarge
	case depth > maxValueDepth:
		return errValueTooDeep
	}

	switch value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			if err := s.add(value.Index(i), depth+1); err != nil {
				return err
			}
		}
	case reflect.Map:
		// In key order, so that a value that breaks two limits always gets the same error.
		keys := value.MapKeys()
		s.entries += len(keys)
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			s.bytes += bytesPerElement + key.Len()
			if err := s.add(value.MapIndex(key), depth+1); err != nil {
				return err
			}
		}
	case reflect.Pointer:
		if depth > 0 {
			return errNestedPointer
		}
		s.bytes += len(fmt.Sprint(value.Interface()))
	}
	return nil
}
