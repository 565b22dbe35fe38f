package injection

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// standIn takes a value's place. It is a plain scalar in any YAML.
const standIn = "tenantry0value0placeholder"

// changesYAML is true if the text is a YAML map or list, with the value or with a harmless word in its place, and the two
// differ in more than that word.
func changesYAML(text, value string) bool {
	actual := parseYAML(text)
	harmless := parseYAML(strings.ReplaceAll(text, value, standIn))
	if !slices.ContainsFunc(slices.Concat(actual, harmless), isCollection) {
		return false
	}
	return !sameNodes(actual, harmless, value)
}

// parseYAML returns the root of each document, or nil if the text is not YAML. Aliases are not expanded.
func parseYAML(text string) []*yaml.Node {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots
		} else if err != nil {
			return nil
		}
		roots = append(roots, document.Content...)
	}
}

func isCollection(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode
}

func sameNodes(actual, harmless []*yaml.Node, value string) bool {
	return slices.EqualFunc(actual, harmless, func(a, h *yaml.Node) bool {
		return a.Kind == h.Kind && a.Value == strings.ReplaceAll(h.Value, standIn, value) && sameNodes(a.Content, h.Content, value)
	})
}
