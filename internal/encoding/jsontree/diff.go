package jsontree

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Difference is one place in which two trees differ. A value is nil where that tree has none.
type Difference struct {
	Path          []Element
	Before, After any
	// Reordered is true of a list that has the same items in another order.
	Reordered bool
}

// Element is one step of a path: a field, or the item of a list in which that field has the value Item.
type Element struct {
	Field string
	Item  string
}

// DiffOptions narrow a comparison.
type DiffOptions struct {
	// Matters, if set, is given the fields on a path. It must also be true of the parents of a field that matters.
	Matters func(fields []string) bool
	// IgnoreMissing leaves out what the later tree lacks.
	IgnoreMissing bool
	// WholeObjects gives one difference for an object that comes or goes, and not one for each of its fields.
	WholeObjects bool
}

// Diff compares two JSON trees, in a stable order. A list is compared item by item if each has a name or a version of its own.
func Diff(before, after any, options DiffOptions) []Difference {
	return options.diff(nil, nil, before, after)
}

func (o DiffOptions) diff(path []Element, fields []string, before, after any) []Difference {
	if o.Matters != nil && len(fields) > 0 && !o.Matters(fields) {
		return nil
	}
	if reflect.DeepEqual(before, after) || (o.IgnoreMissing && after == nil) {
		return nil
	}

	was := childrenOf(before)
	now := childrenOf(after)
	_, wasList := before.([]any)
	_, isList := after.([]any)
	onlyOneHasChildren := was == nil || now == nil
	if len(was)+len(now) == 0 || (onlyOneHasChildren && (o.WholeObjects || wasList || isList)) {
		return []Difference{{Path: path, Before: before, After: after}}
	}

	elements := sets.KeySet(was).Union(sets.KeySet(now)).UnsortedList()
	slices.SortFunc(elements, func(a, b Element) int { return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Item, b.Item)) })
	var found []Difference
	for _, element := range elements {
		below := fields
		if element.Item == "" {
			below = append(slices.Clip(fields), element.Field)
		}
		found = append(found, o.diff(append(slices.Clip(path), element), below, was[element], now[element])...)
	}
	if len(found) == 0 && isList {
		return []Difference{{Path: path, Reordered: true}}
	}
	return found
}

// childrenOf gives a map's fields, or a list's items if each has a key of its own. For any other value it is nil.
func childrenOf(tree any) map[Element]any {
	children := map[Element]any{}
	switch tree := tree.(type) {
	case map[string]any:
		for name, value := range tree {
			children[Element{Field: name}] = value
		}
		return children
	case []any:
		for _, item := range tree {
			fields, _ := item.(map[string]any)
			for _, key := range []string{"name", "version"} {
				if value, _ := fields[key].(string); value != "" {
					children[Element{Field: key, Item: value}] = item
					break
				}
			}
		}
		if len(children) == len(tree) {
			return children
		}
	}
	return nil
}
