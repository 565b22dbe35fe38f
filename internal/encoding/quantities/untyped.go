package quantities

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// IsField reports whether a field of that name has quantities, in a provider's object whose Go type is not known.
func IsField(name string) bool {
	return name == "requests" || name == "limits" || name == "sizeLimit" || name == "size"
}

// CheckAll is Check for a JSON tree in which any string may be a quantity.
func CheckAll(path *field.Path, tree any) field.ErrorList { return checkUntyped(path, tree, true) }

// CheckFields is Check for a provider's object, in which the names of the fields say where quantities are.
func CheckFields(path *field.Path, tree any) field.ErrorList { return checkUntyped(path, tree, false) }

func checkUntyped(path *field.Path, tree any, hasQuantities bool) field.ErrorList {
	var errs field.ErrorList
	switch tree := tree.(type) {
	case string:
		if hasQuantities && IsOutOfRange(tree) {
			errs = append(errs, field.Invalid(path, tree, ErrOutOfRange.Error()))
		}
	case []any:
		for i, item := range tree {
			errs = append(errs, checkUntyped(path.Index(i), item, hasQuantities)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			errs = append(errs, checkUntyped(path.Child(key), tree[key], hasQuantities || IsField(key))...)
		}
	}
	return errs
}
