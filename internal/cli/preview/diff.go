package preview

import (
	"fmt"
	"maps"
	"strings"

	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
)

// differences compares two objects.
func differences(before, after map[string]any) []plan.FieldChange {
	var changes []plan.FieldChange
	for _, d := range jsontree.Diff(before, after, jsontree.DiffOptions{WholeObjects: true}) {
		var path strings.Builder
		for _, element := range d.Path {
			if element.Item == "" {
				path.WriteString("." + element.Field)
			} else {
				fmt.Fprintf(&path, "[%s=%q]", element.Field, element.Item)
			}
		}
		// The order of a list may matter: the first machine type is the default.
		if d.Reordered {
			path.WriteString(" (order)")
		}
		changes = append(changes, plan.FieldChange{Path: strings.TrimPrefix(path.String(), "."), From: d.Before, To: d.After})
	}
	return changes
}

// editedFields tells of a ConfigMap or Secret only that it changes: either may hold what no log should.
func editedFields(kind string, before, after map[string]any) []plan.FieldChange {
	before = maps.Clone(before)
	after = maps.Clone(after)
	for _, name := range []string{"apiVersion", "kind", "status"} {
		delete(before, name)
		delete(after, name)
	}
	fields := differences(before, after)
	if len(fields) > 0 && (kind == "Secret" || kind == "ConfigMap") {
		return []plan.FieldChange{{Path: "(contents not shown)"}}
	}
	return fields
}
