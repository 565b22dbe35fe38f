package plan

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// FieldChange is a field with its value before and after. A value is nil where the field is not set, or is not shown.
type FieldChange struct {
	Path string `json:"path"`
	From any    `json:"from,omitempty"`
	To   any    `json:"to,omitempty"`
}

// Changes are the step's Fields with their values. Those of a Secret have none.
func (s Step) Changes() []FieldChange {
	var out []FieldChange
	for _, path := range s.paths {
		change := FieldChange{Path: spell(path)}
		if s.Object.GetKind() != "Secret" {
			change.From, _ = follow(s.Live.Object, path)
			change.To, _ = follow(s.Object.Object, path)
		}
		out = append(out, change)
	}
	return out
}

// follow returns the value at a path, or nil and the number of elements that lead anywhere.
func follow(node any, path fieldpath.Path) (any, int) {
	for depth, element := range path {
		if element.FieldName != nil {
			fields, _ := node.(map[string]any)
			var found bool
			node, found = fields[*element.FieldName]
			if !found {
				return nil, depth
			}
			continue
		}
		items, _ := node.([]any)
		i := slices.IndexFunc(items, func(item any) bool { return selects(element, item) })
		if i < 0 {
			return nil, depth
		}
		node = items[i]
	}
	return node, len(path)
}
