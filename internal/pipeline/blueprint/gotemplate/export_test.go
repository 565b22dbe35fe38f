package gotemplate

import (
	"maps"
	"slices"
)

// Functions are the names of the functions that a template may call, besides Go's comparisons, logic, len and index.
func Functions() []string { return slices.Sorted(maps.Keys(functions)) }
