package quantities

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Unmarshal decodes JSON into a Go type that may have quantities. For one that is out of range, it returns a *field.Error.
func Unmarshal(text []byte, into any) error {
	if !MayContainOutOfRange(text) {
		return json.Unmarshal(text, into)
	}
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return err
	}
	if errs := Check(tree, reflect.TypeOf(into)); len(errs) > 0 {
		return errs[0]
	}
	// The text may have more than the tree shows: a key that is set twice, or a number that was rounded to 0.
	checked, err := json.Marshal(tree)
	if err != nil {
		return err
	}
	return json.Unmarshal(checked, into)
}

// Check returns an error for each quantity of a JSON tree that is out of range. The Go type says where quantities are.
func Check(tree any, goType reflect.Type) field.ErrorList { return check(nil, tree, goType) }

func check(path *field.Path, tree any, goType reflect.Type) field.ErrorList {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	var errs field.ErrorList
	switch tree := tree.(type) {
	case string:
		if goType == reflect.TypeFor[resource.Quantity]() && IsOutOfRange(tree) {
			errs = append(errs, field.Invalid(path, tree, ErrOutOfRange.Error()))
		}
	case []any:
		if goType.Kind() == reflect.Slice {
			for i, item := range tree {
				errs = append(errs, check(path.Index(i), item, goType.Elem())...)
			}
		}
	case map[string]any:
		if goType.Kind() == reflect.Map {
			for _, key := range slices.Sorted(maps.Keys(tree)) {
				errs = append(errs, check(path.Key(key), tree[key], goType.Elem())...)
			}
		} else if goType.Kind() == reflect.Struct {
			errs = checkFields(path, tree, goType)
		}
	}
	return errs
}

func checkFields(path *field.Path, tree map[string]any, goType reflect.Type) field.ErrorList {
	var errs field.ErrorList
	for member := range goType.Fields() {
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if member.Anonymous && name == "" {
			errs = append(errs, check(path, tree, member.Type)...)
			continue
		}
		name = cmp.Or(name, member.Name)
		errs = append(errs, check(path.Child(name), tree[name], member.Type)...)
	}
	return errs
}
