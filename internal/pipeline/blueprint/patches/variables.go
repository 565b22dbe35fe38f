package patches

import (
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/gotemplate"
)

// Variables are what patches and conditions read.
type Variables struct {
	// Params are JSON values by name. An unset param has no entry.
	Params map[string]any
	// FromTenant are the params whose strings a tenant chose.
	FromTenant map[string]bool
	Builtins   Builtins
}

func (v Variables) data() gotemplate.Data {
	data := gotemplate.Data{Values: map[string]any{}, Untrusted: map[string]bool{}}
	maps.Copy(data.Values, v.Params)
	maps.Copy(data.Untrusted, v.FromTenant)
	data.Values[BuiltinName] = v.Builtins.tree()
	if len(v.FromTenant) > 0 {
		data.Untrusted[BuiltinName] = true // The cluster's network may come from a tenant's params.
	}
	return data
}

var segmentPattern = regexp.MustCompile(`^([^\[\]]+)(?:\[([0-9]{1,9})\])?$`)

// segment is one part of a variable's path, such as servers[0].
type segment struct {
	key string
	// index is -1 if there is none.
	index int
}

func parseVariable(variable string) ([]segment, error) {
	var segments []segment
	for part := range strings.SplitSeq(variable, ".") {
		match := segmentPattern.FindStringSubmatch(part)
		if match == nil {
			return nil, fmt.Errorf("variable %q must have the form NAME, NAME.FIELD or NAME[INDEX]", variable)
		}
		index, err := strconv.Atoi(match[2])
		if err != nil {
			index = -1
		}
		segments = append(segments, segment{match[1], index})
	}
	return segments, nil
}

func lookup(values map[string]any, variable string) (any, error) {
	segments, err := parseVariable(variable)
	if err != nil {
		return nil, err
	}
	var value any = values
	for _, segment := range segments {
		object, _ := value.(map[string]any)
		var found bool
		if value, found = object[segment.key]; !found {
			return nil, fmt.Errorf("variable %s is not set: set it, or guard the patch with enabledIf", variable)
		}
		if segment.index < 0 {
			continue
		}
		list, _ := value.([]any)
		if segment.index >= len(list) {
			return nil, fmt.Errorf("variable %s is not set: %s has %d items", variable, segment.key, len(list))
		}
		value = list[segment.index]
	}
	return value, nil
}

// referencesOf are the paths into the variables that an operation reads. One that does not parse reads none.
func referencesOf(operation clusterv1.JSONPatch) [][]string {
	if operation.ValueFrom == nil {
		return nil
	}
	segments, err := parseVariable(operation.ValueFrom.Variable)
	if err != nil {
		return templateReferences(operation.ValueFrom.Template)
	}
	path := make([]string, len(segments))
	for i, segment := range segments {
		path[i] = segment.key
	}
	return [][]string{path}
}

func templateReferences(text string) [][]string {
	template, err := gotemplate.Compile(text)
	if err != nil {
		return nil
	}
	return append([][]string(nil), template.References()...)
}
