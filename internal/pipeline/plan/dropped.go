package plan

import (
	"fmt"
	"slices"
)

// dropped returns the paths, below a value, of declared objects that the API server has emptied. An apply is refused
// for a field that the schema lacks, except inside an object whose schema lists no field at all: there it is pruned.
func dropped(want, live any) []string {
	var paths []string
	switch want := want.(type) {
	case map[string]any:
		if isEmptied(want, live) {
			return []string{""}
		}
		has, _ := live.(map[string]any)
		for key, item := range want {
			for _, below := range dropped(item, has[key]) {
				paths = append(paths, "."+key+below)
			}
		}
	case []any:
		if has, _ := live.([]any); len(has) == len(want) {
			for i, item := range want {
				for _, below := range dropped(item, has[i]) {
					paths = append(paths, fmt.Sprintf("[%d]%s", i, below))
				}
			}
		}
	}
	slices.Sort(paths)
	return paths
}

func isEmptied(want map[string]any, live any) bool {
	has, isMap := live.(map[string]any)
	return isMap && len(has) == 0 && saysSomething(want)
}

// saysSomething is false of zero values, which a provider's Go types may leave out.
func saysSomething(value any) bool {
	fields, isMap := value.(map[string]any)
	for _, item := range fields {
		if saysSomething(item) {
			return true
		}
	}
	return !isMap && !isEmpty(value) && value != false && value != int64(0)
}
