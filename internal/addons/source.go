package addons

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

// SourceKey names a ConfigMap or a Secret that holds manifests.
type SourceKey struct {
	Secret          bool
	Namespace, Name string
}

// KeyOf returns the key of a source that a profile names.
func KeyOf(s v1alpha1.ManifestSource) SourceKey {
	switch {
	case s.Secret != nil:
		return SourceKey{Secret: true, Namespace: s.Secret.Namespace, Name: s.Secret.Name}
	case s.ConfigMap != nil:
		return SourceKey{Namespace: s.ConfigMap.Namespace, Name: s.ConfigMap.Name}
	}
	return SourceKey{}
}

// String returns the kind, namespace and name, for a message.
func (k SourceKey) String() string {
	if k.Secret {
		return "Secret " + k.Namespace + "/" + k.Name
	}
	return "ConfigMap " + k.Namespace + "/" + k.Name
}

// Source is one version of a ConfigMap or Secret, parsed. It never changes, so clusters can share it.
type Source struct {
	objects []object
	err     error
}

// Parse reads every key of a source, in name order. A fault is kept in the Source, and blocks the add-ons that use it.
func Parse(key SourceKey, data map[string][]byte) *Source {
	source := &Source{}
	for i, name := range slices.Sorted(maps.Keys(data)) {
		if key.Secret {
			source.err = source.read(place{key, fmt.Sprintf("key %d", i+1)}, data[name])
		} else {
			source.err = source.read(place{key, "key " + name}, data[name])
		}
		if source.err != nil {
			return &Source{err: source.err}
		}
	}
	return source
}

func (s *Source) read(file place, text []byte) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return file.fault("is not text", err, "save it as UTF-8")
	}
	// Files that were joined with cat bring their byte order marks along.
	text = bytes.ReplaceAll(text, []byte("\n\uFEFF"), []byte("\n"))
	reader := kyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for count := 1; ; count++ {
		at := place{file.source, fmt.Sprintf("document %d of %s", count, file.within)}
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var values []any
		if err == nil {
			values, err = decode(document)
		}
		if err != nil {
			return at.fault("is neither YAML nor JSON", err, "correct it")
		}
		if err := s.add(at, values); err != nil {
			return err
		}
	}
}

// preamble is what may stand before a document's content.
var preamble = regexp.MustCompile(`^(---)?(\s|#.*)*`)

// decode reads one YAML document, or JSON values in a row, of which a YAML parser would read only the first.
func decode(document []byte) ([]any, error) {
	var values []any
	for {
		var raw json.RawMessage
		var err error
		trimmed := document[len(preamble.Find(document)):]
		decoder := json.NewDecoder(bytes.NewReader(trimmed))
		isJSON := len(trimmed) > 0 && (trimmed[0] == '{' || trimmed[0] == '[') && decoder.Decode(&raw) == nil
		if !isJSON {
			if raw, err = yamlToJSON(document); err != nil {
				return nil, err
			}
		}
		var value any
		if err := kjson.Unmarshal(raw, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
		if !isJSON {
			return values, nil
		}
		document = trimmed[decoder.InputOffset():]
	}
}

// yamlToJSON refuses text after the first value, which the conversion would drop without a word.
func yamlToJSON(document []byte) ([]byte, error) {
	decoder := yamlv2.NewDecoder(bytes.NewReader(document))
	if decoder.Decode(new(any)) == nil && !errors.Is(decoder.Decode(new(any)), io.EOF) {
		return nil, errors.New("a line of --- is missing between two objects")
	}
	return yaml.YAMLToJSON(document)
}

// add keeps each object in value, which may be empty, an array or a List.
func (s *Source) add(at place, value any) error {
	switch v := value.(type) {
	case nil:
		return nil
	case []any:
		for _, item := range v {
			if err := s.add(at, item); err != nil {
				return err
			}
		}
		return nil
	case map[string]any:
		kind, _ := v["kind"].(string)
		if items, ok := v["items"]; len(v) == 0 || ok && strings.HasSuffix(kind, "List") {
			return s.add(at, items)
		}
		o, err := newObject(at, v)
		s.objects = append(s.objects, o)
		return err
	}
	return at.fault("is not a Kubernetes object", nil, "keep only manifests in this source")
}

// place says where in a source something stands, without quoting from a Secret.
type place struct {
	source SourceKey
	within string
}

func (p place) String() string { return p.within + " of " + p.source.String() }

// fault gives the place, the fact and the way out. The detail may quote the source, so a Secret's is left out.
func (p place) fault(fact string, detail error, wayOut string) error {
	if detail != nil && !p.source.Secret {
		fact += " (" + detail.Error() + ")"
	}
	return fmt.Errorf("%s %s: %s", p, fact, wayOut)
}
