package plan

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	jsonpatch "gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
)

// removedSinceBackup removes from a restored object what its declaration has lost since the backup. Which fields were
// Tenantry's is lost with the managed fields, so this keeps to the parts that are Tenantry's alone.
func removedSinceBackup(object render.Object, live *unstructured.Unstructured) []jsonpatch.Operation {
	if object.GetAnnotations()[v1.AppliedHashAnnotation] == live.GetAnnotations()[v1.AppliedHashAnnotation] {
		return nil
	}
	var patch []jsonpatch.Operation
	for _, f := range object.Exclusive {
		has, found, _ := unstructured.NestedFieldNoCopy(live.Object, f.Path...)
		if !found {
			continue
		}
		want, _, _ := unstructured.NestedFieldNoCopy(object.Object, f.Path...)
		if f.Includes != nil {
			want = withOthers(want, has, f.Includes)
		}
		if isEmpty(want) {
			patch = append(patch, removal(live, f.Path, patch))
		} else if !reflect.DeepEqual(want, has) {
			patch = append(patch, jsonpatch.NewOperation("replace", pointerTo(f.Path...), want))
		}
	}
	return patch
}

// withOthers adds to a declared map or list the live entries that cannot have been Tenantry's.
func withOthers(want, live any, includes func(name string) bool) any {
	switch live := live.(type) {
	case map[string]any:
		out := maps.Clone(live)
		maps.DeleteFunc(out, func(key string, _ any) bool { return includes(key) })
		declared, _ := want.(map[string]any)
		maps.Copy(out, declared)
		return out
	case []any:
		declared, _ := want.([]any)
		out := slices.Clone(declared)
		for _, item := range live {
			name := nameOf(item)
			if name != "" && !includes(name) && !slices.ContainsFunc(declared, func(other any) bool { return nameOf(other) == name }) {
				out = append(out, item)
			}
		}
		return out
	}
	return want
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

// removal removes a field together with the parents that it would leave empty, which Cluster API's schemas refuse.
func removal(live *unstructured.Unstructured, path []string, earlier []jsonpatch.Operation) jsonpatch.Operation {
	for ; len(path) > 2; path = path[:len(path)-1] {
		parent := path[:len(path)-1]
		value, _, _ := unstructured.NestedFieldNoCopy(live.Object, parent...)
		siblings, _ := value.(map[string]any)
		for name := range siblings {
			pointer := pointerTo(append(slices.Clip(parent), name)...)
			isRemoved := slices.ContainsFunc(earlier, func(op jsonpatch.Operation) bool { return op.Operation == "remove" && op.Path == pointer })
			if name != path[len(path)-1] && !isRemoved {
				return jsonpatch.NewOperation("remove", pointerTo(path...), nil)
			}
		}
	}
	return jsonpatch.NewOperation("remove", pointerTo(path...), nil)
}

func pointerTo(path ...string) string {
	var pointer strings.Builder
	for _, name := range path {
		pointer.WriteString("/" + pointerEscaper.Replace(name))
	}
	return pointer.String()
}
