// Package jsontree edits and compares the fields of a provider's spec, whose Go type Tenantry does not have.
// It is pure, and of Tenantry it imports only quantities.
package jsontree

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	strictjson "sigs.k8s.io/json"

	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

// Copy returns a deep copy that can be written to, even of nil.
func Copy(spec map[string]any) map[string]any {
	if spec == nil {
		return map[string]any{}
	}
	return runtime.DeepCopyJSON(spec)
}

// Get reads a field, or the zero value if it is absent. A key that T does not know is an error,
// since writing the value back would drop it.
func Get[T any](spec map[string]any, path ...string) (T, error) {
	var value T
	tree, _, err := unstructured.NestedFieldNoCopy(spec, path...)
	if err != nil {
		return value, at(path, err)
	}
	if errs := quantities.Check(tree, reflect.TypeFor[T]()); len(errs) > 0 {
		return value, at(path, errs[0])
	}
	text, err := json.Marshal(tree)
	if err != nil {
		return value, at(path, err)
	}
	unknown, err := strictjson.UnmarshalStrict(text, &value)
	return value, at(path, errors.Join(append(unknown, err)...))
}

// Set writes a field as its Go type spells it. A nil or empty value removes the field.
func Set(spec map[string]any, value any, path ...string) error {
	text, err := json.Marshal(value)
	if err != nil {
		return at(path, err)
	}
	if s := string(text); s == "null" || s == "{}" || s == "[]" {
		unstructured.RemoveNestedField(spec, path...)
		return nil
	}
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return at(path, err)
	}
	parent := spec
	for _, key := range path[:len(path)-1] {
		// A key with nothing after it in YAML is a null, and means the same as none.
		if parent[key] == nil {
			parent[key] = map[string]any{}
		}
		child, ok := parent[key].(map[string]any)
		if !ok {
			return at(path, fmt.Errorf("%s must be an object", key))
		}
		parent = child
	}
	parent[path[len(path)-1]] = tree
	return nil
}

// Edit replaces a field by what change makes of it.
func Edit[T any](spec map[string]any, change func(T) T, path ...string) error {
	value, err := Get[T](spec, path...)
	if err != nil {
		return err
	}
	return Set(spec, change(value), path...)
}

func at(path []string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("spec.%s: %w", strings.Join(path, "."), err)
}
