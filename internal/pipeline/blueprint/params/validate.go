package params

import (
	"context"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/kube-openapi/pkg/validation/strfmt"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Validate returns what is wrong with a param's declaration, which is at path.
func Validate(path *field.Path, param v1.Param) field.ErrorList {
	d := Compile(param)
	if d.invalid != nil {
		err := *d.invalid
		err.Field = path.String() + "." + err.Field
		return field.ErrorList{&err}
	}
	if errs := d.validateSchema(path.Child("schema")); len(errs) > 0 {
		return errs
	}

	var errs field.ErrorList
	if param.SetBy != v1.SetByPlatform && !d.HasEnum() && param.Pattern == "" {
		errs = d.unboundedStrings(path)
	}
	if param.PerPool && param.Unique {
		errs = append(errs, field.Forbidden(path.Child("unique"), "a unique param has one value for the whole cluster: remove unique or perPool"))
	}
	withoutEnum := Compile(v1.Param{Type: param.Type, Pattern: param.Pattern, Schema: param.Schema})
	for i, allowed := range param.Enum {
		_, own := withoutEnum.Check(path.Child("enum").Index(i), allowed)
		errs = append(errs, own...)
	}
	if value := d.Default(); value != nil {
		_, own := d.Check(path.Child("default"), *value)
		errs = append(errs, own...)
	}
	return errs
}

func (d *Declaration) validateSchema(path *field.Path) field.ErrorList {
	if d.schema == nil {
		if slices.Contains([]v1.ParamType{v1.ParamTypeArray, v1.ParamTypeObject, ""}, d.param.Type) {
			return field.ErrorList{field.Required(path, "describe the items of an array, or the properties of an object")}
		}
		return nil
	}
	decoded := Decode(apiextensionsv1.JSON{Raw: []byte(Canonical(d.schema.props))})
	if errs := unknownKeywords(path, Decode(apiextensionsv1.JSON{Raw: d.param.Schema.Raw}), decoded); len(errs) > 0 {
		return errs
	}
	if d.param.Default != nil && d.schema.props.Default != nil {
		return field.ErrorList{field.Forbidden(path.Child("default"), "the param has a default too: remove one")}
	}

	return d.schema.validate(path)
}

// validate applies the API server's checks of a CRD's schema.
func (s *schema) validate(path *field.Path) field.ErrorList {
	errs := structuralschema.ValidateStructural(nil, s.structural)
	if len(errs) == 0 {
		errs = validateNodes(nil, s.structural)
	}
	if len(errs) == 0 {
		var err error
		if errs, err = defaulting.ValidateDefaults(context.Background(), nil, s.structural, false, true); err != nil {
			return field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
		}
	}
	for _, err := range errs {
		_, rest, _ := strings.Cut(err.Field, "properties["+valueKey+"]")
		err.Field, err.BadValue = path.String()+rest, shown(err.BadValue)
	}
	return sorted(errs)
}

var types = []string{"array", "boolean", "integer", "number", "object", "string"}

// validateNodes checks the type, and compiles the CEL rules, of a schema and of its parts.
func validateNodes(path *field.Path, node *structuralschema.Structural) field.ErrorList {
	if node == nil {
		return nil
	}
	if node.Type != "" && !slices.Contains(types, node.Type) {
		return field.ErrorList{field.NotSupported(path.Child("type"), node.Type, types)}
	}
	errs := validateNodes(path.Child("items"), node.Items)
	for name, property := range node.Properties {
		errs = append(errs, validateNodes(path.Child("properties").Key(name), &property)...)
	}
	if node.AdditionalProperties != nil {
		errs = append(errs, validateNodes(path.Child("additionalProperties"), node.AdditionalProperties.Structural)...)
	}
	if len(errs) > 0 || len(node.XValidations) == 0 {
		return errs
	}

	path = path.Child("x-kubernetes-validations")
	compiled, err := cel.Compile(node, model.SchemaDeclType(node, false), celconfig.PerCallLimit,
		environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()), cel.NewExpressionsEnvLoader())
	if err != nil {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
	}
	for i, result := range compiled {
		if result.Error != nil {
			errs = append(errs, field.Invalid(path.Index(i).Child("rule"), node.XValidations[i].Rule, result.Error.Detail))
		}
		if result.MessageExpressionError != nil {
			errs = append(errs, field.Invalid(path.Index(i).Child("messageExpression"), node.XValidations[i].MessageExpression, result.MessageExpressionError.Detail))
		}
	}
	return errs
}

func (d *Declaration) unboundedStrings(path *field.Path) field.ErrorList {
	if d.schema == nil {
		if d.param.Type != v1.ParamTypeString {
			return nil
		}
		return field.ErrorList{field.Required(path.Child("pattern"), "a tenant's string goes into templates: give enum or pattern, or set setBy to Platform")}
	}
	var errs field.ErrorList
	walk(path.Child("schema"), &d.schema.props, func(at *field.Path, props *apiextensionsv1.JSONSchemaProps) bool {
		isBounded := len(props.Enum) > 0 || props.Pattern != "" || (props.Format != "" && strfmt.Default.ContainsName(props.Format))
		if (props.Type == "string" || props.XIntOrString) && !isBounded {
			errs = append(errs, field.Required(at.Child("pattern"),
				"a tenant's string goes into templates: give enum, pattern or a format that Kubernetes knows, or set setBy to Platform"))
		}
		return len(props.Enum) == 0
	})
	return errs
}

// walk visits the schemas of a value and of its parts. It does not go below one for which visit returns false.
func walk(path *field.Path, props *apiextensionsv1.JSONSchemaProps, visit func(*field.Path, *apiextensionsv1.JSONSchemaProps) bool) {
	if props == nil || !visit(path, props) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(props.Properties)) {
		walk(path.Child("properties").Key(name), new(props.Properties[name]), visit)
	}
	if props.Items != nil {
		walk(path.Child("items"), props.Items.Schema, visit)
	}
	if props.AdditionalProperties != nil {
		walk(path.Child("additionalProperties"), props.AdditionalProperties.Schema, visit)
	}
}

// Schema is the param's schema with its type filled in, or nil. It is shared, and must not be modified.
func (d *Declaration) Schema() *apiextensionsv1.JSONSchemaProps {
	if d.schema == nil {
		return nil
	}
	return &d.schema.props
}

// TakesAnything reports whether some part of the value is not described by the schema.
func (d *Declaration) TakesAnything() (found bool) {
	walk(nil, d.Schema(), func(_ *field.Path, props *apiextensionsv1.JSONSchemaProps) bool {
		keepsUnknown := props.XPreserveUnknownFields != nil && *props.XPreserveUnknownFields
		hasAnyValues := props.AdditionalProperties != nil && props.AdditionalProperties.Allows && props.AdditionalProperties.Schema == nil
		found = found || keepsUnknown || hasAnyValues
		return true
	})
	return found
}

// VisitNestedDefaults visits the JSON of the defaults of the value's parts. The schema is at path.
func (d *Declaration) VisitNestedDefaults(path *field.Path, visit func(*field.Path, []byte)) {
	walk(path, d.Schema(), func(at *field.Path, props *apiextensionsv1.JSONSchemaProps) bool {
		if at != path && props.Default != nil {
			visit(at.Child("default"), props.Default.Raw)
		}
		return true
	})
}
