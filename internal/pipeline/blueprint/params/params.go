// Package params checks and defaults a param's value against its declaration, with the API server's own libraries
// for schemas. It is pure, and of Tenantry it imports the API, cache and quantities.
package params

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/cache"
)

const (
	maxStringBytes = 4096
	maxValueBytes  = 64 << 10
	// maxElements bounds the work of uniqueItems, which compares every pair.
	maxElements = 2000
)

// Declaration is a compiled param. It is safe for concurrent use.
type Declaration struct {
	param   v1.Param
	key     cache.Key
	pattern *regexp.Regexp
	// schema is nil if the param has none.
	schema *schema
	// invalid is why the declaration cannot be used, with a path below the param's.
	invalid *field.Error
}

type checked struct {
	value any
	errs  field.ErrorList
}

var (
	declarations = cache.New[*Declaration](8 << 20)
	results      = cache.New[checked](8 << 20)
)

// Compile compiles a param, or takes it from the cache. A declaration that is not valid refuses every value.
func Compile(param v1.Param) *Declaration {
	parts := [][]byte{[]byte(param.Type), []byte(param.Pattern), nil, nil}
	if param.Schema != nil {
		parts[2] = param.Schema.Raw
	}
	if param.Default != nil {
		parts[3] = param.Default.Raw
	}
	size := 1024 + 100*len(param.Pattern) + 200*len(parts[2]) + len(parts[3])
	for _, allowed := range param.Enum {
		parts, size = append(parts, allowed.Raw), size+len(allowed.Raw)
	}
	key := cache.KeyOf(parts...)
	return declarations.Get(key, func() (*Declaration, int) {
		// Only what the key covers is kept.
		own := v1.Param{Type: param.Type, Pattern: param.Pattern, Schema: param.Schema, Default: param.Default, Enum: param.Enum}
		d := &Declaration{param: *own.DeepCopy(), key: key}
		d.invalid = d.compile()
		return d, size
	})
}

func (d *Declaration) compile() (invalid *field.Error) {
	if pattern := d.param.Pattern; pattern != "" {
		_, err := regexp.Compile(pattern)
		if err == nil {
			// The pattern is anchored: an author who forgets to would let any text through around the match.
			d.pattern, err = regexp.Compile(`\A(?:` + pattern + `)\z`)
		}
		if err != nil {
			return field.Invalid(field.NewPath("pattern"), pattern, err.Error())
		}
	}
	if d.param.Schema != nil {
		d.schema, invalid = compileSchema(d.param.Type, d.param.Schema.Raw)
	}
	return invalid
}

// Default is the param's default, or that of its schema, or nil.
func (d *Declaration) Default() *apiextensionsv1.JSON {
	if d.param.Default == nil && d.schema != nil {
		return d.schema.props.Default
	}
	return d.param.Default
}

// HasEnum reports whether the profile lists all the values that the param can have.
func (d *Declaration) HasEnum() bool {
	return len(d.param.Enum) > 0 || (d.schema != nil && len(d.schema.props.Enum) > 0)
}

// Check returns the value with the schema's defaults filled in, and what is wrong with it.
// The value is shared, and must not be modified.
func (d *Declaration) Check(path *field.Path, raw apiextensionsv1.JSON) (any, field.ErrorList) {
	if d.invalid != nil {
		return nil, field.ErrorList{field.Invalid(path, field.OmitValueType{}, "the profile's declaration is not valid: "+d.invalid.Error())}
	}
	if len(raw.Raw) > maxValueBytes {
		return nil, field.ErrorList{field.TooLong(path, "", maxValueBytes)}
	}
	var result checked
	if d.schema == nil {
		result = d.check(raw)
	} else {
		result = results.Get(cache.KeyOf(d.key[:], raw.Raw), func() (checked, int) {
			result := d.check(raw)
			return result, 2*len(raw.Raw) + 128*elements(result.value) + 1024*len(result.errs)
		})
	}
	return result.value, under(path, result.errs)
}

// CheckChange runs the schema's transition rules, which compare a value with oldSelf. Both values have passed Check.
func (d *Declaration) CheckChange(path *field.Path, old, value any) field.ErrorList {
	if d.schema == nil {
		return nil
	}
	return under(path, d.schema.runRules(value, old))
}

func (d *Declaration) check(raw apiextensionsv1.JSON) checked {
	value := Decode(raw)
	if err := d.checkKeywords(value); err != nil {
		return checked{value, field.ErrorList{err}}
	}
	if d.schema == nil {
		return checked{value: value}
	}
	return d.schema.check(value)
}

// checkKeywords checks what a param says outside its schema.
func (d *Declaration) checkKeywords(value any) *field.Error {
	text, _ := value.(string)
	hasOwnLimit := d.schema != nil && d.schema.props.MaxLength != nil
	if len(text) > maxStringBytes && !hasOwnLimit {
		return field.TooLong(valuePath, "", maxStringBytes)
	}
	if count := elements(value); count > maxElements {
		return field.TooMany(valuePath, count, maxElements)
	}
	inEnum := len(d.param.Enum) == 0 ||
		slices.ContainsFunc(d.param.Enum, func(allowed apiextensionsv1.JSON) bool { return reflect.DeepEqual(Decode(allowed), value) })
	matches := d.pattern == nil || d.pattern.MatchString(text)
	if hasType(value, d.param.Type) && inEnum && matches {
		return nil
	}
	return field.Invalid(valuePath, shown(value), "must be "+d.Expected())
}

// Expected describes a valid value, as in "give a string".
func (d *Declaration) Expected() string {
	text := map[v1.ParamType]string{
		v1.ParamTypeString: "a string", v1.ParamTypeInteger: "an integer", v1.ParamTypeBoolean: "true or false",
		v1.ParamTypeNumber: "a number", v1.ParamTypeArray: "a list", v1.ParamTypeObject: "an object", "": "a value",
	}[d.param.Type]
	if d.param.Pattern != "" {
		text += " that matches " + d.param.Pattern
	}
	separator := ", one of "
	for _, allowed := range d.param.Enum {
		text, separator = text+separator+string(allowed.Raw), ", "
	}
	return text
}

func hasType(value any, want v1.ParamType) bool {
	var has v1.ParamType
	switch value.(type) {
	case string:
		has = v1.ParamTypeString
	case int64:
		has = v1.ParamTypeInteger
	case float64:
		has = v1.ParamTypeNumber
	case bool:
		has = v1.ParamTypeBoolean
	case []any:
		has = v1.ParamTypeArray
	case map[string]any:
		has = v1.ParamTypeObject
	default:
		return false
	}
	return want == "" || has == want || (has == v1.ParamTypeInteger && want == v1.ParamTypeNumber)
}

// Decode returns a JSON value, with integers as int64. It is nil for null and for what is not JSON.
func Decode(raw apiextensionsv1.JSON) any {
	var value any
	if err := kjson.Unmarshal(raw.Raw, &value); err != nil {
		return nil
	}
	return value
}

// Canonical returns the one JSON spelling of a value.
func Canonical(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(text)
}

// elements counts the list items and the keys in a value, at every depth.
func elements(value any) (count int) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			count += 1 + elements(item)
		}
	case map[string]any:
		for _, item := range value {
			count += 1 + elements(item)
		}
	}
	return count
}

// shown is a value as an error gives it: lists and objects are left out.
func shown(value any) any {
	switch value.(type) {
	case nil, []any, map[string]any:
		return field.OmitValueType{}
	}
	return value
}
