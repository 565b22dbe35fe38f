package addons

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

// decodeInto reads the object as its Go type.
func (o *object) decodeInto(typed runtime.Object) error {
	if err := quantities.Unmarshal(o.json, typed); err != nil {
		return o.at.fault("does not fit the schema of its kind", err, "correct it")
	}
	return nil
}

// keepChanges writes into the object what differs between two typed copies of it. Encoding the typed copy itself
// would drop the fields that this build of the types does not know, and add empty ones.
func (o *object) keepChanges(before, after runtime.Object) error {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	var tree map[string]any
	if err := kjson.Unmarshal(o.json, &tree); err != nil {
		return o.at.fault("cannot be read again", err, "correct it")
	}
	from, err := runtime.DefaultUnstructuredConverter.ToUnstructured(before)
	if err != nil {
		return o.at.fault("cannot be written as JSON", err, "correct it")
	}
	to, err := runtime.DefaultUnstructuredConverter.ToUnstructured(after)
	if err != nil {
		return o.at.fault("cannot be written as JSON", err, "correct it")
	}
	return o.encode(overlayMap(tree, from, to))
}

func overlay(written, before, after any) any {
	switch after := after.(type) {
	case map[string]any:
		writtenMap, _ := written.(map[string]any)
		beforeMap, _ := before.(map[string]any)
		return overlayMap(writtenMap, beforeMap, after)
	case []any:
		writtenList, _ := written.([]any)
		beforeList, _ := before.([]any)
		return overlayList(writtenList, beforeList, after)
	}
	return after
}

func overlayMap(written, before, after map[string]any) map[string]any {
	if written == nil {
		written = map[string]any{}
	}
	for key := range before {
		if _, kept := after[key]; !kept {
			delete(written, key)
		}
	}
	for key, value := range after {
		if !reflect.DeepEqual(before[key], value) {
			written[key] = overlay(written[key], before[key], value)
		}
	}
	return written
}

func overlayList(written, before, after []any) []any {
	for i, item := range after {
		if len(before) == len(after) {
			after[i] = overlay(written[i], before[i], item)
		} else if j := slices.IndexFunc(before, func(old any) bool { return reflect.DeepEqual(old, item) }); j >= 0 {
			after[i] = written[j]
		}
	}
	return after
}
