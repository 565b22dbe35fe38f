package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v2"
)

// documents splits text into JSON values. Any JSON is YAML too, but for values in a row, and at a tenth of the speed.
func documents(text []byte) ([]json.RawMessage, error) {
	if values, err := jsonDocuments(text); err == nil {
		return values, nil
	}
	return yamlDocuments(text)
}

func jsonDocuments(text []byte) ([]json.RawMessage, error) {
	var values []json.RawMessage
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

// yamlDocuments uses kubectl's parser, so that `yes` and `010` mean here what they will mean to the API server.
// It reads the file as one stream, so that an error has the file's own line number.
func yamlDocuments(text []byte) ([]json.RawMessage, error) {
	// Files that were joined with cat bring their byte order marks along.
	text = bytes.ReplaceAll(text, []byte("\n\uFEFF"), []byte("\n"))
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	// A repeated key is most often two objects with no --- between them. But it is how a merge key overrides a value.
	decoder.SetStrict(!bytes.Contains(text, []byte("<<:")))

	var values []json.RawMessage
	for {
		var tree any
		err := decoder.Decode(&tree)
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if repeated, ok := errors.AsType[*yaml.TypeError](err); ok {
			return nil, fmt.Errorf("%s: remove one of the two, or put a line of --- between two objects", repeated.Errors[0])
		}
		if err != nil {
			return nil, fmt.Errorf("is neither YAML nor JSON: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		value, err := json.Marshal(withStringKeys(tree))
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", len(values)+1, err)
		}
		values = append(values, value)
	}
}

func withStringKeys(tree any) any {
	switch node := tree.(type) {
	case map[any]any:
		out := make(map[string]any, len(node))
		for key, value := range node {
			out[fmt.Sprint(key)] = withStringKeys(value)
		}
		return out
	case []any:
		for i := range node {
			node[i] = withStringKeys(node[i])
		}
	}
	return tree
}
