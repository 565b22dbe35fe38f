// Package placeholders replaces $(cluster.*), $(pool.*) and $(params.*) inside parsed JSON trees.
// It is pure, and imports no other package of this module.
package placeholders

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Every other $(...) belongs to a shell, to cloud-init or to the kubelet.
var pattern = regexp.MustCompile(`\$\((?:cluster|pool|params)\.[^()]*\)`)

// Values maps a name such as cluster.name to a string, an int64 or a bool.
// A nil value has a known name but is not known yet itself.
type Values map[string]any

// Error is a placeholder that could not be replaced.
type Error struct {
	// Name is what stands between the parentheses.
	Name string
	// Pending is true if the name is known and its value is not yet.
	Pending bool
	// Path leads from the root of the tree to the placeholder.
	Path string

	known []string
}

func (e *Error) Error() string {
	if e.Pending {
		return fmt.Sprintf("$(%s) is not known yet", e.Name)
	}
	return fmt.Sprintf("unknown placeholder $(%s): use one of %s", e.Name, strings.Join(e.known, ", "))
}

// Contains reports whether the text holds a placeholder.
func Contains(text []byte) bool {
	return pattern.Match(text)
}

// Replace returns a copy of the tree with the placeholders in its keys and strings replaced, once: a value is
// never searched again. A placeholder that is a whole string keeps its value's type. The error is an *Error.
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

func (v Values) replace(tree any) (any, *Error) {
	switch node := tree.(type) {
	case string:
		if node != "" && pattern.FindString(node) == node {
			return v.lookup(node)
		}
		return v.text(node)
	case []any:
		out := make([]any, len(node))
		for i, item := range node {
			var err *Error
			if out[i], err = v.replace(item); err != nil {
				err.Path = fmt.Sprintf("[%d]%s", i, err.Path)
				return nil, err
			}
		}
		return out, nil
	case map[string]any:
		out := make(map[string]any, len(node))
		// In order, so that the first error is always the same one.
		for _, key := range slices.Sorted(maps.Keys(node)) {
			name, err := v.text(key)
			if err == nil {
				out[name], err = v.replace(node[key])
			}
			if err != nil {
				err.Path = "." + key + err.Path
				return nil, err
			}
		}
		return out, nil
	}
	return tree, nil
}

func (v Values) text(text string) (string, *Error) {
	if !strings.Contains(text, "$(") {
		return text, nil
	}
	var first *Error
	out := pattern.ReplaceAllStringFunc(text, func(placeholder string) string {
		value, err := v.lookup(placeholder)
		if first == nil {
			first = err
		}
		return fmt.Sprint(value)
	})
	return out, first
}

func (v Values) lookup(placeholder string) (any, *Error) {
	name := placeholder[len("$(") : len(placeholder)-len(")")]
	value, known := v[name]
	if value == nil {
		return nil, &Error{Name: name, Pending: known, known: slices.Sorted(maps.Keys(v))}
	}
	return value, nil
}
