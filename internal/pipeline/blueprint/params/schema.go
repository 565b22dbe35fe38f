package params

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

const (
	maxSchemaBytes = 64 << 10
	// valueKey is the one property of the object in which a value is checked, since the libraries take only objects.
	valueKey = "value"
)

var (
	valuePath  = field.NewPath(valueKey)
	schemaPath = field.NewPath("schema")
)

type schema struct {
	props      apiextensionsv1.JSONSchemaProps
	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	rules      func() *cel.Validator
	// parsesQuantities is true if a rule may parse a part of the value as a quantity.
	parsesQuantities bool
}

func compileSchema(paramType v1.ParamType, raw []byte) (*schema, *field.Error) {
	if len(raw) > maxSchemaBytes {
		return nil, field.TooLong(schemaPath, "", maxSchemaBytes)
	}
	s := &schema{parsesQuantities: quantityCall.Match(raw)}
	if err := kjson.Unmarshal(raw, &s.props); err != nil {
		return nil, field.Invalid(schemaPath, field.OmitValueType{}, err.Error())
	}
	if err := s.checkQuantityLiterals(raw); err != nil {
		return nil, err
	}
	if paramType != "" && s.props.Type != "" && s.props.Type != string(paramType) {
		return nil, field.Invalid(schemaPath.Child("type"), s.props.Type, "must be the param's type, or be left out")
	}
	if !s.props.XIntOrString {
		s.props.Type = cmp.Or(s.props.Type, string(paramType))
	}
	wrapped, err := wrap(s.props)
	if err == nil {
		s.structural, err = structuralschema.NewStructural(wrapped)
	}
	if err == nil {
		s.openAPI, _, err = validation.NewSchemaValidator(wrapped)
	}
	if err != nil {
		return nil, field.Invalid(schemaPath, field.OmitValueType{}, err.Error())
	}
	s.rules = sync.OnceValue(func() *cel.Validator { return cel.NewValidator(s.structural, false, celconfig.PerCallLimit) })
	return s, nil
}

func wrap(props apiextensionsv1.JSONSchemaProps) (*apiextensions.JSONSchemaProps, error) {
	wrapped := &apiextensions.JSONSchemaProps{}
	return wrapped, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(
		&apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{valueKey: props}}, wrapped, nil)
}

// check does what the API server does to a custom resource. It modifies the value.
func (s *schema) check(value any) checked {
	object := map[string]any{valueKey: value}
	var errs field.ErrorList
	for _, path := range pruning.PruneWithOptions(object, s.structural, false, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		errs = append(errs, field.Forbidden(field.NewPath(path), "the param's schema has no such field: check its spelling, or remove it"))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, s.structural)
	defaulting.Default(object, s.structural)
	errs = append(errs, validation.ValidateCustomResource(nil, object, s.openAPI)...)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, s.structural, object)...)
	if len(errs) == 0 {
		// Rules cannot run on values of the wrong type.
		errs = s.runRules(object[valueKey], nil)
	}
	return checked{object[valueKey], errs}
}

func (s *schema) runRules(value, old any) field.ErrorList {
	if s.parsesQuantities {
		if errs := quantities.CheckAll(valuePath, value); len(errs) > 0 {
			return errs
		}
	}
	var oldObject any
	if old != nil {
		oldObject = map[string]any{valueKey: old}
	}
	errs, _ := s.rules().Validate(context.Background(), nil, s.structural, map[string]any{valueKey: value}, oldObject, celconfig.RuntimeCELCostBudget)
	return errs
}

// under returns copies of the errors, moved from valuePath to path, and sorted since the validators walk maps.
func under(path *field.Path, errs field.ErrorList) field.ErrorList {
	var out field.ErrorList
	for _, err := range errs {
		moved := *err
		rest, isBelow := strings.CutPrefix(err.Field, valueKey)
		if moved.Field = path.String(); isBelow {
			moved.Field += rest
		}
		// The OpenAPI validator repeats the path in its message.
		moved.Detail, moved.BadValue = strings.TrimPrefix(err.Detail, err.Field+" in body "), shown(err.BadValue)
		out = append(out, &moved)
	}
	return sorted(out)
}

func sorted(errs field.ErrorList) field.ErrorList {
	slices.SortFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errs
}

// unknownKeywords are the keys of a written schema that were lost when it was decoded.
func unknownKeywords(path *field.Path, written, decoded any) field.ErrorList {
	var errs field.ErrorList
	switch written := written.(type) {
	case []any:
		list, _ := decoded.([]any)
		for i := range min(len(written), len(list)) {
			errs = append(errs, unknownKeywords(path.Index(i), written[i], list[i])...)
		}
	case map[string]any:
		object, _ := decoded.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(written)) {
			// Cluster API's x-metadata describes a variable, and has no effect.
			if kept, found := object[key]; found {
				errs = append(errs, unknownKeywords(path.Child(key), written[key], kept)...)
			} else if key != "x-metadata" && !isEmpty(written[key]) {
				errs = append(errs, field.Forbidden(path.Child(key), "unknown keyword: check its spelling, or remove it"))
			}
		}
	}
	return errs
}

// isEmpty reports whether encoding would omit the value even under a known key.
func isEmpty(value any) bool {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	default:
		return value == nil || value == false
	}
}
