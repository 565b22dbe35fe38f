// Package placeholders replaces $(cluster.*), $(pool.*) and $(params.*) inside parsed JSON trees.
// It is pure, and imports no other package of this module.
package placeholders

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// Every other $(...) belongs to a shell, to cloud-init or to the kubelet.
var pattern = regexp.MustCompile(`\$\((?:cluster|pool|params)\.[^()]*\)`)

// Values maps a name such as cluster.name to a JSON value, Unset or Sample.
// A nil value has a known name but is not known yet itself.
type Values map[string]any

// Unset is the value of an optional param that has none, and of a field that an object lacks.
type Unset struct{}

// Sample stands for any value, with any fields, where a profile is checked without a cluster. It reads as "a".
type Sample struct{}

// Error is a placeholder that could not be replaced.
type Error struct {
	// Name is what stands between the parentheses.
	Name string
	// Pending is true if the name is known and its value is not yet.
	Pending bool
	// NotText is true if the placeholder is part of a text, and its value is unset, a list or an object.
	NotText bool
	// Path leads from the root of the tree to the placeholder.
	Path string

	unset bool
	known []string
}

func (e *Error) Error() string {
	switch {
	case e.Pending:
		return fmt.Sprintf("$(%s) is not known yet", e.Name)
	case e.unset:
		return fmt.Sprintf("$(%s) is part of a text, and is not set: give it a value", e.Name)
	case e.NotText:
		return fmt.Sprintf("$(%s) is a list or an object, which cannot be part of a text: make it a whole value", e.Name)
	}
	return fmt.Sprintf("unknown placeholder $(%s): use one of %s", e.Name, strings.Join(e.known, ", "))
}

// Contains reports whether the text has a placeholder.
func Contains(text []byte) bool {
	return pattern.Match(text)
}

// Names are the names of the placeholders in a text, in order.
func Names(text string) []string {
	names := pattern.FindAllString(text, -1)
	for i := range names {
		names[i] = nameOf(names[i])
	}
	return names
}

// Replace returns a copy of the tree with the placeholders in its keys and strings replaced, once: a value is
// never searched again. A placeholder that is a whole string keeps its value's type. If that is Unset, its key or item
// is removed, and so is a map or list that this leaves empty; if nothing is left, the result is Unset.
// The error is an *Error.
func (v Values) Replace(tree any) (any, error) {
	out, err := v.replace(tree)
	if err != nil {
		err.Path = strings.TrimPrefix(err.Path, ".")
		return nil, err
	}
	return out, nil
}

// Text replaces the placeholders in a string that stays a string.
func (v Values) Text(text string) (string, error) {
	out, err := v.text(text)
	if err != nil {
		return "", err
	}
	return out, nil
}

// IsUnset reports whether the whole text is one placeholder whose value is Unset.
func (v Values) IsUnset(text string) bool {
	if !isWhole(text) {
		return false
	}
	value, _ := v.lookup(text)
	return value == Unset{}
}

// AsText returns the values for a place that takes only strings: every string, number and boolean in them is
// turned into text, and passed through escape unless that is nil.
func (v Values) AsText(escape func(string) string) Values {
	var convert func(any) any
	convert = func(value any) any {
		switch value := value.(type) {
		case nil, Unset, Sample:
			return value
		case []any:
			out := make([]any, len(value))
			for i, item := range value {
				out[i] = convert(item)
			}
			return out
		case map[string]any:
			out := make(map[string]any, len(value))
			for key, item := range value {
				out[key] = convert(item)
			}
			return out
		}
		if escape == nil {
			return format(value)
		}
		return escape(format(value))
	}
	return convert(map[string]any(v)).(map[string]any)
}

func (v Values) replace(tree any) (any, *Error) {
	switch node := tree.(type) {
	case string:
		if !isWhole(node) {
			return v.text(node)
		}
		value, err := v.lookup(node)
		if err != nil || value == (Unset{}) {
			return value, err
		}
		return runtime.DeepCopyJSONValue(value), nil
	case []any:
		return v.replaceList(node)
	case map[string]any:
		return v.replaceMap(node)
	}
	return tree, nil
}

func (v Values) replaceList(list []any) (any, *Error) {
	out := make([]any, 0, len(list))
	for i, item := range list {
		value, err := v.replace(item)
		if err != nil {
			err.Path = fmt.Sprintf("[%d]%s", i, err.Path)
			return nil, err
		}
		if value != (Unset{}) {
			out = append(out, value)
		}
	}
	if len(out) == 0 && len(list) > 0 {
		return Unset{}, nil
	}
	return out, nil
}

func (v Values) replaceMap(object map[string]any) (any, *Error) {
	out := make(map[string]any, len(object))
	// In order, so that the first error is always the same one.
	for _, key := range slices.Sorted(maps.Keys(object)) {
		var value any
		name, err := v.text(key)
		if err == nil {
			value, err = v.replace(object[key])
		}
		if err != nil {
			err.Path = "." + key + err.Path
			return nil, err
		}
		if value != (Unset{}) {
			out[name] = value
		}
	}
	if len(out) == 0 && len(object) > 0 {
		return Unset{}, nil
	}
	return out, nil
}

func (v Values) text(text string) (string, *Error) {
	if !strings.Contains(text, "$(") {
		return text, nil
	}
	var first *Error
	out := pattern.ReplaceAllStringFunc(text, func(placeholder string) string {
		value, err := v.lookup(placeholder)
		switch value.(type) {
		case Unset, []any, map[string]any:
			err = &Error{Name: nameOf(placeholder), NotText: true, unset: value == Unset{}}
		}
		if first == nil {
			first = err
		}
		return format(value)
	})
	return out, first
}

func (v Values) lookup(placeholder string) (any, *Error) {
	name := nameOf(placeholder)
	value, known := v[name]
	if !known {
		value = v.field(name)
	}
	switch value {
	case nil:
		return nil, &Error{Name: name, Pending: known, known: slices.Sorted(maps.Keys(v))}
	case Sample{}:
		return "a", nil
	}
	return value, nil
}

// field reaches into the value with the longest name that the given one starts with. It is nil if that is no object.
func (v Values) field(name string) any {
	for end := strings.LastIndexByte(name, '.'); end > 0; end = strings.LastIndexByte(name[:end], '.') {
		value, known := v[name[:end]]
		if !known {
			continue
		}
		for key := range strings.SplitSeq(name[end+1:], ".") {
			switch object := value.(type) {
			case Unset, Sample:
				return value
			case map[string]any:
				if value = object[key]; value == nil {
					return Unset{}
				}
			default:
				return nil
			}
		}
		return value
	}
	return nil
}

func isWhole(text string) bool {
	return strings.HasPrefix(text, "$(") && pattern.FindString(text) == text
}

func nameOf(placeholder string) string { return placeholder[len("$(") : len(placeholder)-len(")")] }

func format(value any) string {
	if number, isFloat := value.(float64); isFloat {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
