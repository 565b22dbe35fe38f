package input

import (
	"fmt"
	"path"
	"strings"

	"github.com/tenantry-io/tenantry/internal/encoding/documents"
	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

// Object is one object of a file.
type Object struct {
	documents.Object
	File string
}

// String names the file and the object, as the prefix of a message.
func (o Object) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s %s", o.File, o.Kind, path.Join(o.Namespace, o.Name)))
}

// Decode fills a typed object, and ignores fields that it does not know.
func (o Object) Decode(into any) error {
	if err := quantities.Unmarshal(o.JSON, into); err != nil {
		return fmt.Errorf("%s: %w", o, err)
	}
	return nil
}

func parse(file string, text []byte) ([]Object, error) {
	found, err := documents.Read(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	objects := make([]Object, len(found))
	for i, object := range found {
		objects[i] = Object{Object: object, File: file}
	}
	return objects, nil
}
