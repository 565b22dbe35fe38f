package patches

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/gotemplate"
)

// These are the causes of notes. A note is a value that is written as a ClusterClass would write it, but is hardly meant.
var (
	// ErrBlank is of a template that gives null, which the API server refuses in an apply.
	ErrBlank = errors.New("the template prints nothing, so the field would be null: give the patch an enabledIf, or print a value")
	// ErrExponent is of a template that prints a large integer as a float.
	ErrExponent = errors.New("every number is a float in a template, so convert it first, as in {{ int .NAME }}")
)

// MisreadError is the cause of a note on a template that prints a tenant's string where YAML does not keep it as it is.
type MisreadError struct{ Text string }

func (*MisreadError) Error() string {
	return "the template's YAML would read it as other text: leave out line breaks, backslashes, quotes and #, or have the profile print it with quote"
}

// Noting returns the same set, which calls note for each note of each Apply.
func (s Set) Noting(note func(*Error)) Set {
	s.note = note
	return s
}

// inspect records the notes on an operation's value.
func (r *run) inspect(patch v1.Patch, where string, operation clusterv1.JSONPatch, output gotemplate.Output) {
	if operation.Value != nil || operation.ValueFrom.Template == "" {
		return
	}
	add := func(cause error) {
		note := r.failure(where, cause, referencesOf(operation))
		note.Subject = fmt.Sprintf("patch %q", patch.Name)
		r.notes = append(r.notes, note)
	}
	if string(output.JSON) == "null" {
		add(ErrBlank)
	} else if err := exponentIn(output.JSON, r.variables.Params); err != nil {
		add(err)
	}
	for _, text := range output.Misread {
		add(&MisreadError{Text: text})
	}
}

// exponentIn returns an error if a template's output, as JSON, has one of the integers in the data as text such as 2.097152e+06.
func exponentIn(output []byte, data any) error {
	if !bytes.Contains(output, []byte("e+")) {
		return nil
	}
	var parts []any
	switch data := data.(type) {
	case int64:
		if printed := fmt.Sprint(float64(data)); strings.Contains(printed, "e+") && bytes.Contains(output, []byte(printed)) {
			return fmt.Errorf("%d is printed as %s: %w", data, printed, ErrExponent)
		}
	case []any:
		parts = data
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			parts = append(parts, data[key])
		}
	}
	for _, part := range parts {
		if err := exponentIn(output, part); err != nil {
			return err
		}
	}
	return nil
}
