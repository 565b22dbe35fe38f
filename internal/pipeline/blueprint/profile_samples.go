package blueprint

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/params"
)

// sampleValues gives a value to every placeholder that all of a profile's clusters have.
func sampleValues(spec *v1.TenantProfileSpec) placeholders.Values {
	values := placeholders.Values{}
	for _, name := range []string{"name", "namespace", "id", "longID", "version", "minorVersion"} {
		values["cluster."+name] = "a"
	}
	if len(spec.ClusterNetwork.Pods.CIDRBlocks) > 0 {
		values["cluster.podCIDR"] = "a"
	}
	for _, offer := range spec.Versions {
		for name, raw := range offer.Params {
			values[paramPrefix+name] = "a"
			if _, isObject := params.Decode(raw).(map[string]any); isObject {
				values[paramPrefix+name] = placeholders.Sample{}
			}
		}
	}
	for _, param := range spec.Params {
		addSample(values, paramPrefix+param.Name, params.Compile(param).Schema())
	}
	return values
}

// addSample gives each property of an object a name of its own, so that a misspelt one is an unknown placeholder.
func addSample(values placeholders.Values, name string, schema *apiextensionsv1.JSONSchemaProps) {
	switch {
	case schema == nil:
		values[name] = "a"
		return
	case schema.AdditionalProperties != nil, schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields:
		values[name] = placeholders.Sample{}
	case schema.Type == string(v1.ParamTypeArray), schema.Type == string(v1.ParamTypeObject):
		values[name] = []any{} // It is no text, and has no other fields.
	default:
		values[name] = "a"
	}
	for key, property := range schema.Properties {
		addSample(values, name+"."+key, &property)
	}
}
