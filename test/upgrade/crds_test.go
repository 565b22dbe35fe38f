package upgrade

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/test/suite"
)

type (
	crd        = apiextensionsv1.CustomResourceDefinition
	jsonSchema = apiextensionsv1.JSONSchemaProps
)

// reviewedChanges are the ends of findings that break nobody. The comparison cannot tell whether a new CEL rule or
// pattern still accepts every released object, so it reports each one until it is listed here with the reason.
var reviewedChanges = []string{
	// Together, these accept what the release's one rule for maxSurge and maxUnavailable did.
	`: new pattern ^(100|[1-9]?[0-9])%$`,
	`: new rule type(self) in [string] || (self >= 0 && self <= 2147483647)`,
}

func isReviewed(finding string) bool {
	return slices.ContainsFunc(reviewedChanges, func(change string) bool { return strings.HasSuffix(finding, change) })
}

var _ = Describe("The CRDs", Label("static"), func() {
	It("accept and keep all that the release's did", func() {
		files, err := filepath.Glob(filepath.Join(released.Source, "config", "crd", "bases", "*.yaml"))
		Expect(files, err).NotTo(BeEmpty())
		var breaks []string
		for _, file := range files {
			before, after := &crd{}, &crd{}
			Expect(yaml.UnmarshalStrict(suite.Read(file), before)).To(Succeed())
			Expect(yaml.UnmarshalStrict(suite.Read(current.Source, "config", "crd", "bases", filepath.Base(file)), after)).To(Succeed())
			breaks = append(breaks, crdBreaks(before, after)...)
		}
		Expect(slices.DeleteFunc(breaks, isReviewed)).To(BeEmpty(), "if a change breaks nobody, add it to reviewedChanges")
	})

	DescribeTable("are compared field by field",
		func(before, after string, want ...string) {
			var was, now jsonSchema
			Expect(yaml.UnmarshalStrict([]byte(before), &was)).To(Succeed())
			Expect(yaml.UnmarshalStrict([]byte(after), &now)).To(Succeed())
			var found findings
			found.compareSchemas("x", was, now)
			Expect([]string(found)).To(ConsistOf(want))
		},
		Entry("a new optional field", `{properties: {a: {}}}`, `{description: new, properties: {a: {}, b: {required: [c]}}}`),
		Entry("looser validation", `{maxLength: 1, minimum: 1, enum: [a], required: [a], pattern: a}`, `{maxLength: 2, enum: [a, b]}`),
		Entry("a removed field", `{items: {properties: {a: {}}}}`, `{items: {}}`, "x[].a: removed"),
		Entry("another type", `{additionalProperties: {type: string}}`, `{additionalProperties: {type: integer}}`, "x[*]: Type changed"),
		Entry("a newly required field", `{}`, `{required: [a]}`, "x: new required field a"),
		Entry("a lost enum value", `{enum: [a, b]}`, `{enum: [a]}`, `x: lost the enum value "b"`),
		Entry("a new enum", `{}`, `{enum: [a]}`, "x: Enum changed"),
		Entry("tighter bounds", `{maxItems: 2}`, `{maxItems: 1, minLength: 1}`, "x: MaxItems changed", "x: MinLength changed"),
		Entry("a new default", `{}`, `{default: 1}`, "x: Default changed"),
		Entry("another list type", `{x-kubernetes-list-type: set}`, `{x-kubernetes-list-type: atomic}`, "x: XListType changed"),
		Entry("another pattern", `{pattern: a}`, `{pattern: b}`, "x: new pattern b"),
		Entry("a new rule", `{}`, `{x-kubernetes-validations: [{rule: self > 0}]}`, "x: new rule self > 0"),
	)
})

type findings []string

func (f *findings) addf(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

// missing reports each item of want whose key no item of have has.
func missing[T any](f *findings, message string, want, have []T, key func(T) string) {
	for _, item := range want {
		if !slices.ContainsFunc(have, func(other T) bool { return key(other) == key(item) }) {
			f.addf("%s %s", message, key(item))
		}
	}
}

func itself(text string) string { return text }

func crdBreaks(before, after *crd) []string {
	var f findings
	kind, was, now := before.Spec.Names.Kind, before.Spec, after.Spec
	names := func(n apiextensionsv1.CustomResourceDefinitionNames) []string {
		return slices.Concat([]string{n.Kind, n.ListKind, n.Plural, n.Singular}, n.ShortNames, n.Categories)
	}
	missing(&f, kind+": lost the name", names(was.Names), names(now.Names), itself)
	if was.Scope != now.Scope {
		f.addf("%s: the scope changed", kind)
	}
	for _, old := range was.Versions {
		i := slices.IndexFunc(now.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == old.Name && v.Served })
		if i < 0 {
			f.addf("%s: %s is not served", kind, old.Name)
			continue
		}
		version := now.Versions[i]
		if old.Subresources != nil && !reflect.DeepEqual(old.Subresources, version.Subresources) {
			f.addf("%s: the subresources changed", kind)
		}
		missing(&f, kind+": lost the selectable field", old.SelectableFields, version.SelectableFields,
			func(field apiextensionsv1.SelectableField) string { return field.JSONPath })
		missing(&f, kind+": lost the column", old.AdditionalPrinterColumns, version.AdditionalPrinterColumns,
			func(column apiextensionsv1.CustomResourceColumnDefinition) string { return column.Name })
		f.compareSchemas(kind, *old.Schema.OpenAPIV3Schema, *version.Schema.OpenAPIV3Schema)
	}
	return f
}

// compareSchemas reports every difference that is not known to be harmless.
func (f *findings) compareSchemas(path string, was, now jsonSchema) {
	for name, property := range was.Properties {
		if successor, ok := now.Properties[name]; ok {
			f.compareSchemas(path+"."+name, property, successor)
		} else {
			f.addf("%s.%s: removed", path, name)
		}
	}
	missing(f, path+": new required field", now.Required, was.Required, itself)
	missing(f, path+": new rule", now.XValidations, was.XValidations, func(rule apiextensionsv1.ValidationRule) string { return rule.Rule })
	if now.Pattern != "" && now.Pattern != was.Pattern {
		f.addf("%s: new pattern %s", path, now.Pattern)
	}
	if len(now.Enum) > 0 {
		missing(f, path+": lost the enum value", was.Enum, now.Enum, func(value apiextensionsv1.JSON) string { return string(value.Raw) })
	}
	hasItems, hasValues := was.Items != nil && now.Items != nil, was.AdditionalProperties != nil && now.AdditionalProperties != nil
	if hasItems {
		f.compareSchemas(path+"[]", *was.Items.Schema, *now.Items.Schema)
	}
	if hasValues {
		f.compareSchemas(path+"[*]", ptr.Deref(was.AdditionalProperties.Schema, jsonSchema{}), ptr.Deref(now.AdditionalProperties.Schema, jsonSchema{}))
	}

	// These keywords were compared above, or may differ.
	settled := map[string]bool{
		"Properties": true, "Required": true, "XValidations": true, "Enum": len(was.Enum) > 0, "Items": hasItems, "AdditionalProperties": hasValues,
		"Description": true, "Pattern": true, "Nullable": now.Nullable,
		"Maximum": raised(was.Maximum, now.Maximum), "Minimum": lowered(was.Minimum, now.Minimum),
		"MaxLength": raised(was.MaxLength, now.MaxLength), "MinLength": lowered(was.MinLength, now.MinLength),
		"MaxItems": raised(was.MaxItems, now.MaxItems), "MinItems": lowered(was.MinItems, now.MinItems),
		"MaxProperties": raised(was.MaxProperties, now.MaxProperties), "MinProperties": lowered(was.MinProperties, now.MinProperties),
	}
	for keyword, value := range reflect.ValueOf(was).Fields() {
		if !settled[keyword.Name] && !reflect.DeepEqual(value.Interface(), reflect.ValueOf(now).FieldByIndex(keyword.Index).Interface()) {
			f.addf("%s: %s changed", path, keyword.Name)
		}
	}
}

// raised says whether an upper bound was raised or removed.
func raised[T int64 | float64](was, now *T) bool { return now == nil || (was != nil && *now > *was) }

// lowered says whether a lower bound was lowered or removed.
func lowered[T int64 | float64](was, now *T) bool { return now == nil || (was != nil && *now < *was) }
