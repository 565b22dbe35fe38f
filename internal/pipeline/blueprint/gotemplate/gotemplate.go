// Package gotemplate renders the Go templates of patches and conditions as Cluster API does, with three additions:
// the output depends on the data alone, the work is bounded, and a tenant's string cannot add a key or an item.
// It is pure, and of Tenantry it imports only cache and injection.
//
// To check a tenant's string, the template is rendered a second time, with letters in place of the string's punctuation, and the
// two results must have the same structure. A value from an enum, the default, a version or the namespace is not checked, and may
// be a piece of YAML. The work is counted in steps and not timed, so the same input always gets the same answer.
//
// The patches of one object may together run about 60,000 iterations of an empty loop, or 2,000 that each print a list item. A
// value that a template builds may have 512 KiB, nested 100 deep. A regular expression may have 1,024 bytes, and a version 256.
package gotemplate

import (
	"fmt"
	"maps"
	"slices"
	"text/template"
	"text/template/parse"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/cache"
)

const rootName = "template"

// Template is a compiled template. It is safe for concurrent use.
type Template struct {
	trees map[string]*parse.Tree
	// functions are the names of the allowed functions that it calls.
	functions  map[string]bool
	references [][]string
}

// Data is what a template reads. Rendering does not modify it.
type Data struct {
	// Values are JSON values by variable name.
	Values map[string]any
	// Untrusted are the names of the variables whose strings a tenant chose.
	Untrusted map[string]bool
}

type compiled struct {
	template *Template
	err      error
}

var templates = cache.New[compiled](8 << 20)

// Compile parses a template, or takes it from the cache.
func Compile(text string) (*Template, error) {
	result := templates.Get(cache.KeyOf([]byte(text)), func() (compiled, int) {
		t, err := compile(text)
		// A parse tree has a node of about 80 bytes for each token of an action.
		return compiled{t, err}, 1024 + 40*len(text)
	})
	return result.template, result.err
}

func compile(text string) (*Template, error) {
	t := &Template{trees: map[string]*parse.Tree{}, functions: map[string]bool{}}
	root := parse.New(rootName)
	root.Mode = parse.SkipFuncCheck
	if _, err := root.Parse(text, "", "", t.trees); err != nil {
		return nil, err
	}
	t.references = findReferences(t.trees[rootName].Root)
	for _, tree := range t.trees {
		t.instrumentBody(tree.Root, costOfTemplateCall)
	}
	for _, name := range slices.Sorted(maps.Keys(t.functions)) {
		if _, allowed := functions[name]; !allowed {
			return nil, fmt.Errorf("function %q is not available: a template may use only listed functions, whose result is always the same and whose work is bounded", name)
		}
	}
	return t, nil
}

// References are the paths into the data that the template reads. An empty path stands for all of the data.
func (t *Template) References() [][]string { return t.references }

// Reads reports whether the template may read the variable.
func (t *Template) Reads(variable string) bool {
	return slices.ContainsFunc(t.references, func(path []string) bool { return len(path) == 0 || path[0] == variable })
}

// IsTrue reports whether the template's output, read as YAML, is true.
func (t *Template) IsTrue(data Data, budget *Budget) (bool, error) {
	output, err := t.execute(data, &execution{budget: budget})
	if err != nil {
		return false, err
	}
	value, err := yamlToJSON(output, budget)
	return string(value) == "true", err
}

// Output is what a template gives.
type Output struct {
	JSON []byte
	// Misread are the tenant's strings that stay one value, but that YAML has read as other text.
	Misread []string
}

// JSON returns the template's output, read as YAML. If a tenant's string changes its structure, the error is a *ShapeError.
func (t *Template) JSON(data Data, budget *Budget) (Output, error) {
	output, err := t.execute(data, &execution{budget: budget})
	if err != nil {
		return Output{}, err
	}
	value, err := yamlToJSON(output, budget)
	if err != nil {
		return Output{}, err
	}
	misread, err := t.checkShape(data, budget, output, value)
	return Output{JSON: value, Misread: misread}, err
}

func (t *Template) execute(data Data, e *execution) ([]byte, error) {
	// Each run has its own copy, since functions such as set modify their argument.
	values := map[string]any{}
	for name, value := range data.Values {
		if !t.Reads(name) {
			continue
		}
		if err := e.budget.spendOnInput(value); err != nil {
			return nil, err
		}
		values[name] = e.templateValue(value, e.masked && data.Untrusted[name])
	}

	bound := template.FuncMap{stepHook: e.step, printHook: e.print, measureHook: e.measure, compareHook: e.compare}
	for name := range t.functions {
		bound[name] = e.bind(functions[name])
	}
	runnable := template.New(rootName).Funcs(bound)
	for name, tree := range t.trees {
		if _, err := runnable.AddParseTree(name, tree); err != nil {
			return nil, err
		}
	}
	err := runnable.Execute(e, values)
	if e.budget.exceeded != nil {
		return nil, e.budget.exceeded
	}
	return e.output, err
}

// templateValue copies a JSON value. Every number becomes a float64, which is what Cluster API gives a template.
func (e *execution) templateValue(value any, masked bool) any {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case string:
		if masked {
			return mask(value)
		}
	case []any:
		out := make([]any, len(value))
		for i, item := range value {
			out[i] = e.templateValue(item, masked)
		}
		return out
	case map[string]any:
		out := make(map[string]any, len(value))
		for key, item := range value {
			if masked && (!e.keepsHarmlessKeys || !harmlessKey.MatchString(key)) {
				key = maskKey(key)
			}
			out[key] = e.templateValue(item, masked)
		}
		return out
	}
	return value
}
