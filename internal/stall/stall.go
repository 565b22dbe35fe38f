// Package stall holds the error by which any stage says that nothing can be built, and why.
// It is pure, and imports no other package of this module.
package stall

import (
	"fmt"
	"strings"
)

// Error becomes a TenantCluster's conditions. Retrying does not mend it: a change of some watched object does.
type Error struct {
	Reason  string
	Message string
	// Waiting is true if the cause is an object that may simply not have arrived yet.
	Waiting bool
}

func (e *Error) Error() string { return e.Message }

// New returns an error that needs someone to act.
func New(reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Wait returns an error that ends when an object arrives.
func Wait(reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...), Waiting: true}
}

// FirstFew joins the first few items and says how many more there are, to keep a message short.
func FirstFew(items []string, separator string) string {
	const few = 5
	if len(items) <= few {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:few], separator), separator, len(items)-few)
}
