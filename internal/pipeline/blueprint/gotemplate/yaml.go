package gotemplate

import (
	"bytes"
	"fmt"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// yamlToJSON reads a template's output as Cluster API does.
func yamlToJSON(output []byte, budget *Budget) ([]byte, error) {
	if bytes.ContainsRune(output, '&') && bytes.ContainsRune(output, '*') {
		// Aliases can make a short text stand for a huge value, so it is measured before they are expanded.
		var document yamlv3.Node
		if err := yamlv3.Unmarshal(output, &document); err != nil {
			return nil, fmt.Errorf("the template's output is not YAML: %w", err)
		}
		if remaining := maxValueBytes; !fits(&document, &remaining) {
			return nil, budget.fail(errValueTooLarge)
		}
	}
	value, err := yaml.YAMLToJSON(output)
	if err != nil {
		return nil, fmt.Errorf("the template's output is not YAML: %w", err)
	}
	return value, nil
}

func fits(node *yamlv3.Node, remaining *int) bool {
	if *remaining -= bytesPerElement + len(node.Value); *remaining < 0 {
		return false
	}
	if node.Alias != nil {
		return fits(node.Alias, remaining)
	}
	for _, child := range node.Content {
		if !fits(child, remaining) {
			return false
		}
	}
	return true
}
