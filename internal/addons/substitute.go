package addons

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// waitingError is for a value that will be known later. Every other error needs someone to act.
type waitingError struct{ error }

// substitution replaces placeholders. One that is a whole value keeps its type, except where Kubernetes takes only
// text: an env value of $(cluster.endpoint.port) must not become a number.
type substitution struct {
	typed, text placeholders.Values
	// literal is for args and env, where the kubelet would expand a $(NAME) in a tenant's param.
	literal placeholders.Values
}

func newSubstitution(values placeholders.Values) substitution {
	return substitution{typed: values, text: values.AsText(nil), literal: values.AsText(overrides.Literal)}
}

func (s substitution) apply(o object) (object, error) {
	var tree map[string]any
	if err := kjson.Unmarshal(o.json, &tree); err != nil {
		return o, o.at.fault("cannot be read again", err, "correct it")
	}
	values := s.typed
	if o.Group == "" && (o.Kind == "ConfigMap" || o.Kind == "Secret") {
		values = s.text
	}
	replaced, err := s.inMap(tree, "", values)
	if err != nil {
		return o, placeholderError(o, err)
	}
	out, err := newObject(o.at, replaced)
	out.written = o.written
	return out, err
}

// in returns Unset for an unset value, and for a map or a list in which nothing else is left.
func (s substitution) in(tree any, parent string, values placeholders.Values) (any, error) {
	switch v := tree.(type) {
	case map[string]any:
		out, err := s.inMap(v, parent, values)
		if err == nil && len(out) == 0 && len(v) > 0 {
			return placeholders.Unset{}, nil
		}
		return out, err
	case []any:
		out := make([]any, 0, len(v))
		for _, item := range v {
			value, err := s.in(item, parent, values)
			if err != nil {
				return nil, err
			}
			if value != (placeholders.Unset{}) {
				out = append(out, value)
			}
		}
		if len(out) == 0 && len(v) > 0 {
			return placeholders.Unset{}, nil
		}
		return out, nil
	}
	return values.Replace(tree)
}

func (s substitution) inMap(tree map[string]any, parent string, values placeholders.Values) (map[string]any, error) {
	out := make(map[string]any, len(tree))
	// In key order, so that the first fault is the same one every time.
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		name, err := s.typed.Text(key)
		if err != nil {
			return nil, err
		}
		value, err := s.in(tree[key], key, s.valuesFor(parent, key, values))
		if err != nil {
			return nil, err
		}
		if value != (placeholders.Unset{}) {
			out[name] = value
		}
	}
	return out, nil
}

func (s substitution) valuesFor(parent, key string, inherited placeholders.Values) placeholders.Values {
	switch {
	case (parent == "containers" || parent == "initContainers") && (key == "args" || key == "command"), parent == "env" && key == "value":
		return s.literal
	case parent == "metadata", parent == "spec" && key == "selector", key == "matchLabels", key == "nodeSelector":
		return s.text
	}
	return inherited
}

func placeholderError(o object, err error) error {
	var missing *placeholders.Error
	if !errors.As(err, &missing) {
		return o.at.fault("has a placeholder that cannot be replaced", err, "correct it")
	}
	name := "$(" + missing.Name + ")"
	if o.at.source.Secret {
		name = "a placeholder"
	}
	if missing.Pending {
		return waitingError{fmt.Errorf("%s uses %s, whose value is not known yet", o, name)}
	}
	if missing.NotText {
		return fmt.Errorf("%s uses %s inside a text, but it is unset, a list or an object: give it a value, or make it a whole value", o, name)
	}
	return fmt.Errorf("%s uses %s, which the profile does not have: correct the name, or add the param", o, name)
}
