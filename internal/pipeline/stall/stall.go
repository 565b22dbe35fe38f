// Package stall holds the error by which any stage says that nothing can be built, and why.
// It is pure, and imports only the API.
package stall

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// SchemaMismatch is in the API server's error for a field that the schema lacks, or has another type for.
// Of several such fields it names one, picked at random.
const SchemaMismatch = "failed to create typed patch object"

// Error becomes a TenantCluster's conditions. Retrying does not fix it: a change of some watched object does.
type Error struct {
	Reason  string
	Message string
	// Waiting is true if the cause is an object that may simply not have arrived yet.
	Waiting bool
	// Details are the items of which the message has the first few, if it lists any.
	Details []string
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

// NotInstalled is the error for a kind that the API server does not serve.
func NotInstalled(kind schema.GroupVersionKind) *Error {
	return New(v1.ReasonProviderNotInstalled, "the kind %s of %s is not installed: install its provider", kind.Kind, kind.GroupVersion())
}

// NameConflict is the error for a name that is taken. The other object may have machines, so deleting it is no advice.
func NameConflict(object fmt.Stringer) *Error {
	return New(v1.ReasonNameConflict, "%s exists and was not built for this TenantCluster, so it is left alone: use another name", object)
}

// RebuildRefused is the error for a missing object that would come back empty.
func RebuildRefused(object fmt.Stringer) *Error {
	return New(v1.ReasonRebuildRefused, "%s is missing, and building it again would pass an empty cluster off as the old one: "+
		"restore it, or remove the annotation %s from the TenantCluster to rebuild", object, v1.InitializedAnnotation)
}

// FirstFew joins the first few items and says how many more there are, to keep a message short.
func FirstFew(items []string, separator string) string {
	const few = 5
	if len(items) <= few {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:few], separator), separator, len(items)-few)
}
