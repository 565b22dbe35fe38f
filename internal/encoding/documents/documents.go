// Package documents reads the Kubernetes objects in a text, as kubectl does.
// It is pure, and imports no other package of this module.
package documents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// Error says why a text cannot be read.
type Error struct {
	// Document counts from 1.
	Document int
	// Fact says what is wrong, and WayOut how to fix it.
	Fact, WayOut string
	// Detail may be nil. It is the only field that may quote the text, which can come from a Secret.
	Detail error
}

func (e *Error) Error() string {
	if e.Detail == nil {
		return fmt.Sprintf("document %d %s: %s", e.Document, e.Fact, e.WayOut)
	}
	return fmt.Sprintf("document %d %s (%s): %s", e.Document, e.Fact, e.Detail, e.WayOut)
}

// Read returns the objects in YAML or JSON text, in order, with Lists flattened. Its error is an *Error.
func Read(text []byte) ([]Object, error) {
	values, err := split(text)
	if err != nil {
		return nil, err
	}
	var objects []Object
	for i, value := range values {
		found, err := flatten(Object{Document: i + 1, JSON: value})
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// split returns the documents that are not empty, as JSON.
func split(text []byte) ([]json.RawMessage, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, &Error{1, "is not text", "save it as UTF-8", err}
	}
	values, err := decode(text)
	if fault, ok := errors.AsType[*Error](err); ok && separatorAtCR.Match(text) {
		return nil, &Error{fault.Document, "has lines that end in CR alone, so kubectl would not find its lines of ---", "save it with LF or CRLF", nil}
	}
	return values, err
}

// separatorAtCR matches a line of --- that a CR without an LF starts or ends. YAML takes that for a line break, and
// kubectl, which splits the documents first, does not.
var separatorAtCR = regexp.MustCompile(`\r---|(?m:^)---[^\r\n]*\r[^\n]`)

func decode(text []byte) ([]json.RawMessage, error) {
	var values []json.RawMessage
	for decoder := kyaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), len(text)+1); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, refuseLoss(text, values)
		} else if err != nil {
			return nil, &Error{len(values) + 1, "is neither YAML nor JSON", syntaxAdvice(text), err}
		}
		if len(value) > 0 && string(value) != "null" {
			values = append(values, value)
		}
	}
}

// syntaxAdvice points at the white space that an editor does not show, and that the parser's error does not name.
func syntaxAdvice(text []byte) string {
	switch {
	case bytes.ContainsRune(text, '\u00a0'):
		return "correct it, and look for no-break spaces (U+00A0), which YAML does not take for spaces"
	case bytes.Contains(text, []byte("\n\t")):
		return "correct it, and look for tabs, with which YAML cannot be indented"
	}
	return "correct it"
}

// refuseLoss refuses YAML from which kubectl's decoder would silently drop data: the first of two equal keys, or
// whatever follows a document's first value. A dropped object would skip validation, or be missing from a cluster.
func refuseLoss(text []byte, values []json.RawMessage) error {
	if len(values) > 0 && bytes.HasPrefix(bytes.TrimSpace(text), values[0]) {
		return nil // The text is JSON, which was not converted.
	}
	const fact, wayOut = "holds more than one object", "a line of --- is missing before the second"
	for decoder, count := yaml.NewDecoder(bytes.NewReader(text)), 0; ; {
		var node yaml.Node
		var value any
		err := decoder.Decode(&node)
		if err == nil {
			dropEmptyDuplicates(&node)
			err = node.Decode(&value)
		}
		if value != nil {
			count++
		}
		switch repeated, isRepeat := errors.AsType[*yaml.TypeError](err); {
		case errors.Is(err, io.EOF):
			return nil
		case isRepeat:
			return &Error{count + 1, "has a key twice", "remove one, unless a line of --- is missing between two objects", errors.New(repeated.Errors[0])}
		case err != nil:
			return &Error{max(count, 1), fact, wayOut, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))}
		case count > len(values):
			return &Error{max(len(values), 1), fact, wayOut, nil}
		}
	}
}

// dropEmptyDuplicates removes each key that has no value and is set again later, since decoding loses nothing there.
func dropEmptyDuplicates(node *yaml.Node) {
	if node.Kind == yaml.MappingNode {
		last := map[string]int{}
		for i := 0; i < len(node.Content); i += 2 {
			last[node.Content[i].Value] = i
		}
		var kept []*yaml.Node
		for i := 0; i < len(node.Content); i += 2 {
			if key, value := node.Content[i], node.Content[i+1]; value.Tag != "!!null" || last[key.Value] == i {
				kept = append(kept, key, value)
			}
		}
		node.Content = kept
	}
	for _, child := range node.Content {
		dropEmptyDuplicates(child)
	}
}
