package preview

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
)

// differences compares two JSON trees.
func differences(path string, before, after any) []plan.FieldChange {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	was, now := parts(before), parts(after)
	if was == nil || now == nil {
		return []plan.FieldChange{{Path: strings.TrimPrefix(path, "."), From: before, To: after}}
	}
	var out []plan.FieldChange
	for _, part := range sets.List(sets.KeySet(was).Insert(slices.Collect(maps.Keys(now))...)) {
		out = append(out, differences(path+part, was[part], now[part])...)
	}
	if len(out) == 0 {
		// Only the order of a list differs, which may matter: the first machine type is the default.
		return []plan.FieldChange{{Path: strings.TrimPrefix(path, ".") + " (order)"}}
	}
	return out
}

// parts are a map's fields, or the items of a list in which each has its own name or version. Any other value has none.
func parts(tree any) map[string]any {
	out := map[string]any{}
	switch tree := tree.(type) {
	case map[string]any:
		for name, value := range tree {
			out["."+name] = value
		}
		return out
	case []any:
		for _, item := range tree {
			fields, _ := item.(map[string]any)
			for _, key := range []string{"name", "version"} {
				if value, isKeyed := fields[key].(string); isKeyed {
					out[fmt.Sprintf("[%s=%q]", key, value)] = item
					break
				}
			}
		}
		if len(out) == len(tree) {
			return out
		}
	}
	return nil
}

// editedFields tells of a ConfigMap or Secret only that it changes: either may hold what no log should.
func editedFields(kind string, before, after map[string]any) []plan.FieldChange {
	before, after = maps.Clone(before), maps.Clone(after)
	for _, name := range []string{"apiVersion", "kind", "status"} {
		delete(before, name)
		delete(after, name)
	}
	fields := differences("", before, after)
	if len(fields) > 0 && (kind == "Secret" || kind == "ConfigMap") {
		return []plan.FieldChange{{Path: "(contents not shown)"}}
	}
	return fields
}
