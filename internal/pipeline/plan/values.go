package plan

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

// same reports whether two values mean the same, after a provider has passed them through its Go types.
func same(path fieldpath.Path, want, live any) bool {
	return sameValue(want, live, names(path))
}

// isLabelMap is true of the maps in which a key with an empty value, such as a Node's role, says something.
func isLabelMap(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "labels") || strings.HasSuffix(name, "annotations") || name == "nodeselector"
}

func sameValue(want, live any, at []string) bool {
	switch want := want.(type) {
	case map[string]any:
		has, ok := live.(map[string]any)
		for key, item := range has {
			// Go writes a struct with nothing set as {}.
			if fields, isMap := item.(map[string]any); want[key] == nil && !isEmpty(item) && (!isMap || len(fields) > 0) {
				return false
			}
		}
		for key, item := range want {
			ok = ok && sameValue(item, has[key], append(slices.Clip(at), key))
		}
		return ok
	case []any:
		has, _ := live.([]any)
		return slices.EqualFunc(want, has, func(a, b any) bool { return sameValue(a, b, at) })
	}
	if want == "" && len(at) > 1 && isLabelMap(at[len(at)-2]) {
		return live == ""
	}
	if (isEmpty(want) && isEmpty(live)) || value.Equals(value.NewValueInterface(want), value.NewValueInterface(live)) {
		return true
	}
	if !slices.ContainsFunc(at, quantities.IsField) {
		return false
	}
	a, errA := quantities.Parse(fmt.Sprint(want))
	b, errB := quantities.Parse(fmt.Sprint(live))
	return errA == nil && errB == nil && a.Equal(b)
}

func isEmpty(item any) bool {
	list, isList := item.([]any)
	return item == nil || item == "" || (isList && len(list) == 0)
}

// isAlwaysCompared is true of the fields whose value can change while the declaration's hash does not.
func isAlwaysCompared(path fieldpath.Path) bool {
	return hasPrefix(path, "spec", "replicas") || hasPrefix(path, "metadata", "annotations", clusterv1.AutoscalerMinSizeAnnotation) ||
		hasPrefix(path, "metadata", "annotations", v1.BuiltKindsAnnotation)
}

// undeclared are the fields of a managed set that the object does not have.
func undeclared(set *fieldpath.Set, object *unstructured.Unstructured) []fieldpath.Path {
	var out []fieldpath.Path
	for path := range set.Leaves().All() {
		if _, depth := follow(object.Object, path); depth < len(path) {
			// Name a list item once, not each of its fields.
			if path[depth].FieldName == nil {
				path = path[:depth+1]
			}
			if !slices.ContainsFunc(out, path.Equals) {
				out = append(out, path.Copy())
			}
		}
	}
	return out
}

// names are a path's field names, without its list items.
func names(path fieldpath.Path) []string {
	out := make([]string, 0, len(path))
	for _, element := range path {
		if element.FieldName != nil {
			out = append(out, *element.FieldName)
		}
	}
	return out
}

func hasPrefix(path fieldpath.Path, prefix ...string) bool {
	return len(path) >= len(prefix) && slices.EqualFunc(path[:len(prefix)], prefix, func(element fieldpath.PathElement, name string) bool {
		return element.FieldName != nil && *element.FieldName == name
	})
}

func spell(path fieldpath.Path) string {
	return strings.TrimPrefix(path.String(), ".")
}

// isAtomicMap is true of the maps that an apply replaces as a whole: selectors and references.
func isAtomicMap(path fieldpath.Path) bool {
	at := names(path)
	name := strings.ToLower(at[len(at)-1])
	return strings.HasSuffix(name, "selector") || strings.HasSuffix(name, "ref")
}

// SameValue is the comparison of drift, for a field of any object: whether a live value is what a provider makes of a declared one.
func SameValue(kind schema.GroupVersionKind, fields []string, want, live any) bool {
	// An empty list may mean more than none does, as kubeadm's taints do.
	if want == nil || live == nil {
		return live == nil && isDropped(kind, fields, want)
	}
	return sameValue(want, live, fields)
}
