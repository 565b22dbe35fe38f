package addons

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/documents"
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
	// Digest stands for the content. It is long, since it vouches for a copy that a tenant may be able to edit.
	Digest string
	// Data is the content as a Secret holds it.
	Data map[string]any

	objects []object
	err     error
}

// Parse reads every key of a source, in name order. A fault is kept in the Source, and blocks the add-ons that use it.
func Parse(key SourceKey, data map[string][]byte) *Source {
	source := &Source{Data: map[string]any{}}
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(data)) {
		source.Data[name] = base64.StdEncoding.EncodeToString(data[name])
		fmt.Fprintf(hash, "%q %s\n", name, source.Data[name])
	}
	source.Digest = hex.EncodeToString(hash.Sum(nil))
	for i, name := range slices.Sorted(maps.Keys(data)) {
		if key.Secret {
			source.err = source.read(place{key, fmt.Sprintf("key %d", i+1)}, data[name])
		} else {
			source.err = source.read(place{key, "key " + name}, data[name])
		}
		if source.err != nil {
			source.objects = nil
			break
		}
	}
	return source
}

func (s *Source) read(file place, text []byte) error {
	found, err := documents.Read(text)
	if fault, ok := errors.AsType[*documents.Error](err); ok {
		return file.document(fault.Document).fault(fault.Fact, fault.Detail, fault.WayOut)
	}
	for _, document := range found {
		at := file.document(document.Document)
		tree := map[string]any{}
		if err := kjson.Unmarshal(document.JSON, &tree); err != nil {
			return at.fault("is not a Kubernetes object", err, "correct it")
		}
		tree["apiVersion"] = document.APIVersion
		tree["kind"] = document.Kind
		o, err := newObject(at, tree)
		if err != nil {
			return err
		}
		s.objects = append(s.objects, o)
	}
	return err
}

// place says where in a source something stands, without quoting from a Secret.
type place struct {
	source SourceKey
	within string
}

func (p place) String() string { return p.within + " of " + p.source.String() }

func (p place) document(number int) place {
	return place{p.source, fmt.Sprintf("document %d of %s", number, p.within)}
}

// fault gives the place, the fact and the way out. The detail may quote the source, so a Secret's is left out.
func (p place) fault(fact string, detail error, wayOut string) error {
	if detail != nil && !p.source.Secret {
		fact += " (" + detail.Error() + ")"
	}
	return fmt.Errorf("%s %s: %s", p, fact, wayOut)
}
