package injection

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// These take the place of a value, and of a template's tag. They are plain scalars in any YAML.
const (
	standIn    = "tenantry0value0placeholder"
	tagStandIn = "tenantry0tag0placeholder"
)

var (
	tag = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// A controlTag prints nothing, and an elseTag starts a branch that would not follow the one before it.
	controlTag = regexp.MustCompile(`(?s)\{\{-?\s*(if|range|with|end)\b.*?\}\}|\{%.*?%\}|\{#.*?#\}`)
	elseTag    = regexp.MustCompile(`(?s)\{[{%]-?\s*(else|elif)\b.*?[}%]\}`)
	// tagLine is a line with nothing but tags, once those have been replaced.
	tagLine = regexp.MustCompile(`(?m)^[ \t]*(` + tagStandIn + `[ \t]*)+$`)
)

// changesYAML is true if the text is a YAML map or list, with the value or with a harmless word in its place, and the two
// differ in more than that word. A text with the profile's own Jinja or Go tags may be YAML only once those have been run.
func changesYAML(text, value string) bool {
	harmless := strings.ReplaceAll(text, value, standIn)
	withoutTags := controlTag.ReplaceAllString(elseTag.ReplaceAllString(harmless, "\n"), "")
	withoutTags = tagLine.ReplaceAllString(tag.ReplaceAllString(withoutTags, tagStandIn), "")
	return differsWithValue(harmless, value) || (withoutTags != harmless && differsWithValue(withoutTags, value))
}

func differsWithValue(text, value string) bool {
	actual := parseYAML(strings.ReplaceAll(text, standIn, value))
	harmless := parseYAML(text)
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
