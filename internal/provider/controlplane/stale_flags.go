package controlplane

import (
	"slices"
	"strings"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

// CanKeepStaleFlags reports whether StaleFlags can find any for the kind.
func CanKeepStaleFlags(p v1alpha1.ProfileControlPlane) bool {
	return kindOf(p.Template.GroupVersionKind()).countsFlags
}

// StaleFlags are the API server's flags that a change removes from the spec, and that its pods would keep.
func StaleFlags(before, after Input) []string {
	if !CanKeepStaleFlags(after.Profile) {
		return nil
	}
	was := apiServerFlags(before)
	now := apiServerFlags(after)
	if len(was) != len(now) {
		return nil
	}
	return slices.DeleteFunc(was, func(name string) bool { return slices.Contains(now, name) })
}

// apiServerFlags are the names of the extraArgs. A malformed template has none, and Spec reports it.
func apiServerFlags(in Input) []string {
	spec, err := Spec(in)
	if err != nil {
		return nil
	}
	args, _ := jsontree.Get[[]string](spec, "apiServer", "extraArgs")
	for i, arg := range args {
		args[i], _, _ = strings.Cut(arg, "=")
	}
	return args
}
