// Package patches applies a profile's patches as Cluster API applies the inline patches of a ClusterClass, and
// evaluates enabledIf. It is pure, and of Tenantry it imports the API, cache and gotemplate.
package patches

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/cache"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/gotemplate"
)

const (
	// maxDocumentBytes keeps a patched object below what etcd stores.
	maxDocumentBytes = 1 << 20
	// costOfDocumentByte is the work of applying one definition, which reads and writes the whole document.
	costOfDocumentByte = 2
	opRemove           = "remove"
)

// Target is the template that is being patched.
type Target struct {
	Kind v1.PatchTarget
	// MachineType is empty for a target that has no machines.
	MachineType string
}

// Error is a patch or a condition that fails for one cluster's values.
type Error struct {
	// Subject says what failed, such as: patch "proxy".
	Subject string
	// Params are those that caused the failure or, where that is not known, those that the failing part reads.
	Params []string
	Err    error
}

func (e *Error) Error() string {
	switch len(e.Params) {
	case 0:
		return fmt.Sprintf("%s fails: %v", e.Subject, e.Err)
	case 1:
		return fmt.Sprintf("%s fails with param %s: %v", e.Subject, e.Params[0], e.Err)
	}
	return fmt.Sprintf("%s fails with params %s: %v", e.Subject, strings.Join(e.Params, ", "), e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Set is a profile's patches, in order.
type Set struct {
	patches []v1.Patch
	key     cache.Key
	// note may be nil.
	note func(*Error)
}

// NewSet keeps the patches, which must not be modified afterwards.
func NewSet(patches []v1.Patch) Set {
	text, _ := json.Marshal(patches) // They were decoded from JSON.
	return Set{patches: patches, key: cache.KeyOf(text)}
}

// Selects reports whether some patch has a definition for the target.
func (s Set) Selects(target Target) bool {
	return slices.ContainsFunc(s.patches, func(patch v1.Patch) bool { return slices.ContainsFunc(patch.Definitions, target.matches) })
}

func (t Target) matches(definition v1.PatchDefinition) bool {
	matchesType := len(definition.MachineTypes) == 0 ||
		slices.ContainsFunc(definition.MachineTypes, func(pattern string) bool { return MatchesName(pattern, t.MachineType) })
	return definition.Target == t.Kind && matchesType
}

// MatchesName reports whether a name matches a pattern that may start or end with *, as in a ClusterClass's selector.
func MatchesName(pattern, name string) bool {
	if suffix, found := strings.CutPrefix(pattern, "*"); found {
		return strings.HasSuffix(name, suffix)
	}
	if prefix, found := strings.CutSuffix(pattern, "*"); found {
		return strings.HasPrefix(name, prefix)
	}
	return pattern == name
}

type result struct {
	document []byte
	notes    []*Error
	err      error
}

// results keeps a reconcile that changes nothing from running any template.
var results = cache.New[result](32 << 20)

// Apply returns the JSON document with the patches for the target applied. The result is shared, and must not be
// modified. If a patch fails, the error is an *Error.
func (s Set) Apply(target Target, document []byte, variables Variables) ([]byte, error) {
	inputs, err := json.Marshal([]any{target, variables})
	if err != nil {
		return nil, fmt.Errorf("encoding the variables: %w", err)
	}
	out := results.Get(cache.KeyOf(s.key[:], inputs, document), func() (result, int) {
		run := &run{variables: variables, data: variables.data()}
		patched, err := s.apply(run, target, document)
		if err != nil {
			return result{err: err}, 2 * len(err.Error())
		}
		return result{document: patched, notes: run.notes}, cap(patched) + 512*len(run.notes)
	})
	if s.note != nil {
		for _, note := range out.notes {
			s.note(note)
		}
	}
	return out.document, out.err
}

func (s Set) apply(run *run, target Target, document []byte) ([]byte, error) {
	for _, patch := range s.patches {
		var err *Error
		if document, err = run.apply(patch, target, document); err != nil {
			err.Subject = fmt.Sprintf("patch %q", patch.Name)
			return nil, err
		}
	}
	return document, nil
}

// Enabled evaluates the enabledIf of an add-on, a source or a resource, which the subject names. The error is an *Error.
func Enabled(subject, enabledIf string, variables Variables) (bool, error) {
	if enabledIf == "" {
		return true, nil
	}
	enabled, err := (&run{variables: variables, data: variables.data()}).enabled(enabledIf)
	if err != nil {
		err.Subject = subject
		return false, err
	}
	return enabled, nil
}

// run is the patching of one document.
type run struct {
	variables Variables
	data      gotemplate.Data
	budget    gotemplate.Budget
	notes     []*Error
}

func (r *run) apply(patch v1.Patch, target Target, document []byte) ([]byte, *Error) {
	if !slices.ContainsFunc(patch.Definitions, target.matches) {
		return document, nil
	}
	if enabled, err := r.enabled(patch.EnabledIf); err != nil || !enabled {
		return document, err
	}
	for i, definition := range patch.Definitions {
		if !target.matches(definition) {
			continue
		}
		var operations jsonpatch.Patch
		size := len(document)
		for j, declared := range definition.JSONPatches {
			operation := jsonpatch.Operation{"op": jsonString(declared.Op), "path": jsonString(declared.Path)}
			if declared.Op != opRemove {
				where := fmt.Sprintf("definitions[%d].jsonPatches[%d]", i, j)
				output, err := r.value(declared)
				value := json.RawMessage(output.JSON)
				if size += len(value); err == nil && size > maxDocumentBytes {
					err = fmt.Errorf("the patched template is larger than %d KiB", maxDocumentBytes>>10)
				}
				if err != nil {
					return nil, r.failure(where, err, referencesOf(declared))
				}
				r.inspect(patch, where, declared, output)
				operation["value"] = &value
			}
			operations = append(operations, operation)
		}
		err := r.budget.Spend(costOfDocumentByte * size)
		if err == nil {
			document, err = applyOperations(operations, document)
		}
		if err != nil {
			references := templateReferences(patch.EnabledIf)
			for _, declared := range definition.JSONPatches {
				references = append(references, referencesOf(declared)...)
			}
			return nil, r.failure(fmt.Sprintf("definitions[%d]", i), err, references)
		}
	}
	return document, nil
}

// applyOperations recovers as Cluster API does, since the library panics on some paths through a null.
func applyOperations(operations jsonpatch.Patch, document []byte) (patched []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a path does not fit the template: %v", cause)
		}
	}()
	return operations.Apply(document)
}

func (r *run) enabled(enabledIf string) (enabled bool, failure *Error) {
	if enabledIf == "" {
		return true, nil
	}
	template, err := gotemplate.Compile(enabledIf)
	if err == nil {
		enabled, err = template.IsTrue(r.data, &r.budget)
	}
	if err != nil {
		return false, r.failure("enabledIf", err, templateReferences(enabledIf))
	}
	return enabled, nil
}

func (r *run) value(operation clusterv1.JSONPatch) (output gotemplate.Output, err error) {
	switch {
	case operation.Value != nil:
		output.JSON, err = json.Marshal(operation.Value)
		return output, err
	case operation.ValueFrom == nil:
		return output, errors.New("it has neither value nor valueFrom")
	case operation.ValueFrom.Variable != "":
		value, err := lookup(r.data.Values, operation.ValueFrom.Variable)
		if err != nil {
			return output, err
		}
		output.JSON, err = json.Marshal(value)
		return output, err
	}
	template, err := gotemplate.Compile(operation.ValueFrom.Template)
	if err != nil {
		return output, err
	}
	return template.JSON(r.data, &r.budget)
}

func (r *run) failure(where string, err error, references [][]string) *Error {
	var params []string
	for _, path := range references {
		if len(path) == 0 {
			params = slices.AppendSeq(params, maps.Keys(r.variables.Params))
		} else {
			params = append(params, path[0])
		}
	}
	if shape, ok := errors.AsType[*gotemplate.ShapeError](err); ok {
		params = shape.Variables
	}
	params = slices.DeleteFunc(slices.Sorted(slices.Values(params)), func(name string) bool { return name == BuiltinName })
	return &Error{Params: slices.Compact(params), Err: fmt.Errorf("%s: %w", where, err)}
}

func jsonString(text string) *json.RawMessage {
	encoded, _ := json.Marshal(text) // A string always encodes.
	return new(json.RawMessage(encoded))
}
