package clusterclass

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// anyText is the pattern of a string that the class does not bound. A profile needs one for a tenant's string.
const anyText = `(?s).*`

func (c *converter) params() {
	for _, variable := range c.Spec.Variables {
		c.profile.Spec.Params = append(c.profile.Spec.Params, c.param(specPath.Child("variables").Key(variable.Name), variable))
	}
}

func (c *converter) param(path *field.Path, variable clusterv1.ClusterClassVariable) v1.Param {
	schema := variable.Schema.OpenAPIV3Schema.DeepCopy()
	var unbounded, secrets []string
	walkSchema(schema, variable.Name, true, func(node *clusterv1.JSONSchemaProps, name string, isValue bool) {
		removeUnsetKeywords(node)
		isText := isValue && (node.Type == "string" || node.XIntOrString != nil)
		isBounded := node.Pattern != "" || len(node.Enum) > 0 || (node.Format != "" && strfmt.Default.ContainsName(node.Format))
		if isText && !isBounded {
			node.Pattern = anyText
			unbounded = append(unbounded, name)
		}
		if node.XPreserveUnknownFields != nil {
			c.warn(path, "a tenant may set %s to any fields: list its properties, or set setBy: Platform", name)
		}
		if isText && (isSecretName(name) || node.Format == "password") {
			secrets = append(secrets, name)
		}
		if node.Default != nil {
			c.warnOfSecrets(path.Child("default"), map[string]any{name: as[any](node.Default)})
		}
	})
	if len(unbounded) > 0 {
		c.warn(path, "a tenant may set %s to any text: tighten the pattern %s, or set setBy: Platform", stall.FirstFew(unbounded, ", "), anyText)
	}
	if len(secrets) > 0 {
		c.warn(path, "%s looks like a secret, and a param is stored in plain text: %s", stall.FirstFew(secrets, ", "), useSecret)
	}

	param := v1.Param{
		Name:        variable.Name,
		Type:        v1.ParamType(schema.Type),
		Description: strings.TrimSpace(schema.Description),
		Default:     schema.Default,
		Optional:    !ptr.Deref(variable.Required, false) && schema.Default == nil,
		// A Cluster may override any variable for its control plane or for a MachineDeployment.
		PerPool: true,
	}
	if param.Type == v1.ParamTypeString && schema.Pattern == anyText {
		// Any other pattern stays in the schema, where it is not anchored.
		param.Pattern = anyText
		schema.Pattern = ""
	}
	isScalar := param.Type != v1.ParamTypeArray && param.Type != v1.ParamTypeObject
	if isScalar {
		param.Enum = schema.Enum
		schema.Enum = nil
	}
	schema.Type = ""
	schema.Description = ""
	schema.Default = nil
	if raw := toJSON(schema); string(raw) != "{}" || !isScalar {
		param.Schema = &runtime.RawExtension{Raw: raw}
	}
	return param
}

// walkSchema visits each schema within one. isValue is false below allOf, anyOf, oneOf and not, which only add checks.
func walkSchema(schema *clusterv1.JSONSchemaProps, name string, isValue bool, visit func(*clusterv1.JSONSchemaProps, string, bool)) {
	if schema == nil {
		return
	}
	visit(schema, name, isValue)
	for _, key := range slices.Sorted(maps.Keys(schema.Properties)) {
		property := schema.Properties[key]
		walkSchema(&property, name+"."+key, isValue, visit)
		schema.Properties[key] = property
	}
	walkSchema(schema.Items, name+"[*]", isValue, visit)
	walkSchema(schema.AdditionalProperties, name+".*", isValue, visit)
	walkSchema(schema.Not, name, false, visit)
	for _, list := range [][]clusterv1.JSONSchemaProps{schema.AllOf, schema.AnyOf, schema.OneOf} {
		for i := range list {
			walkSchema(&list[i], name, false, visit)
		}
	}
}

// removeUnsetKeywords removes x-metadata, which is for user interfaces, and each false that the conversion from v1beta1 writes out.
func removeUnsetKeywords(schema *clusterv1.JSONSchemaProps) {
	schema.XMetadata = clusterv1.VariableSchemaMetadata{}
	for _, flag := range []**bool{&schema.UniqueItems, &schema.ExclusiveMaximum, &schema.ExclusiveMinimum, &schema.XPreserveUnknownFields, &schema.XIntOrString} {
		if !ptr.Deref(*flag, false) {
			*flag = nil
		}
	}
}
