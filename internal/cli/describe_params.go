package cli

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/describe"
)

// maxValueText is how much of a value the text shows. -o yaml has all of it.
const maxValueText = 80

func printParam(p *page, param v1.Param, versions []describe.Version) {
	var schema apiextensionsv1.JSONSchemaProps
	if param.Schema != nil {
		_ = json.Unmarshal(param.Schema.Raw, &schema) // Admission has checked it.
	}
	schema.Type = string(param.Type)
	schema.Description = cmp.Or(param.Description, schema.Description)
	schema.Default = cmp.Or(param.Default, schema.Default)
	schema.Pattern = cmp.Or(param.Pattern, schema.Pattern)
	if len(param.Enum) > 0 {
		schema.Enum = param.Enum
	}
	byVersion := len(versions) > 0 && !slices.ContainsFunc(versions, func(v describe.Version) bool { return !slices.Contains(v.Params, param.Name) })

	var facts []string
	switch {
	case param.SetBy == v1.SetByPlatform:
		facts = append(facts, "set by the platform team")
	case byVersion:
		facts = append(facts, "each version has a default")
		schema.Default = nil
	case schema.Default == nil && param.Optional:
		facts = append(facts, "optional")
	case schema.Default == nil:
		facts = append(facts, "required")
	}
	if param.SetBy == v1.SetByPlatform {
		// What a tenant cannot set needs no rules.
		schema = apiextensionsv1.JSONSchemaProps{Type: schema.Type, Description: schema.Description}
	} else {
		facts = appendIf(facts, param.PerPool, "per pool")
		facts = appendIf(facts, param.Immutable, "immutable")
		facts = appendIf(facts, param.Unique, "unique among clusters")
	}
	printSchema(p, "  ", param.Name, &schema, facts)
}

// printSchema gives a value one line, with its description and its fields below.
func printSchema(p *page, indent, name string, schema *apiextensionsv1.JSONSchemaProps, facts []string) {
	kind := cmp.Or(schema.Type, "any type")
	inner := schema
	if schema.Items != nil && schema.Items.Schema != nil {
		inner = schema.Items.Schema
		kind = "array of " + cmp.Or(inner.Type, "any type")
	} else if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		inner = schema.AdditionalProperties.Schema
		kind = "map of " + cmp.Or(inner.Type, "any type")
	}
	facts = slices.Concat([]string{kind}, facts, schemaRules(schema))
	if inner != schema {
		facts = append(facts, schemaRules(inner)...)
	}
	p.line("%s%s: %s", indent, name, strings.Join(facts, "; "))
	for line := range strings.Lines(strings.TrimSpace(schema.Description)) {
		p.line("%s    %s", indent, strings.TrimSpace(line))
	}
	for _, key := range slices.Sorted(maps.Keys(inner.Properties)) {
		printSchema(p, indent+"  ", "."+key, new(inner.Properties[key]), appendIf(nil, slices.Contains(inner.Required, key), "required"))
	}
}

func schemaRules(schema *apiextensionsv1.JSONSchemaProps) []string {
	var rules, allowed []string
	if schema.Default != nil {
		rules = append(rules, "default "+valueText(*schema.Default))
	}
	for _, value := range schema.Enum {
		allowed = append(allowed, valueText(value))
	}
	rules = appendIf(rules, len(allowed) > 0, "one of "+strings.Join(allowed, ", "))
	rules = appendIf(rules, schema.Pattern != "", "matches "+schema.Pattern)
	rules = appendIf(rules, schema.Format != "", "format "+schema.Format)
	if schema.Minimum != nil {
		rules = append(rules, boundText(schema.ExclusiveMinimum, "above", "at least", *schema.Minimum))
	}
	if schema.Maximum != nil {
		rules = append(rules, boundText(schema.ExclusiveMaximum, "below", "at most", *schema.Maximum))
	}
	if schema.MaxItems != nil {
		rules = append(rules, "at most "+count(*schema.MaxItems, "item"))
	}
	for _, rule := range schema.XValidations {
		rules = append(rules, cmp.Or(rule.Message, rule.Rule))
	}
	return rules
}

func boundText(exclusive bool, ifExclusive, ifInclusive string, bound float64) string {
	if exclusive {
		return ifExclusive + " " + strconv.FormatFloat(bound, 'f', -1, 64)
	}
	return ifInclusive + " " + strconv.FormatFloat(bound, 'f', -1, 64)
}

func valueText(value apiextensionsv1.JSON) string {
	if text := []rune(string(value.Raw)); len(text) > maxValueText {
		return string(text[:maxValueText]) + "..."
	}
	return string(value.Raw)
}

func appendIf(list []string, condition bool, item string) []string {
	if condition {
		return append(list, item)
	}
	return list
}
