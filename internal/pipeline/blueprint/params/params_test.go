package params_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/params"
)

var path = field.NewPath("p")

func oneError(path, text string) types.GomegaMatcher {
	return ConsistOf(And(HaveField("Field", path), MatchError(ContainSubstring(text))))
}

func check(declaration, value string) (any, field.ErrorList) {
	return params.Compile(bt.Parse[v1.Param](declaration)).Check(path, bt.Parse[apiextensionsv1.JSON](value))
}

const proxy = `{type: object, schema: {
	required: [url], properties: {url: {type: string, format: uri}, port: {type: integer, default: 3128}, retries: {type: integer}},
	x-kubernetes-validations: [{rule: "self.port != 22", message: that port is for SSH}]}}`

var _ = Describe("a value", func() {
	DescribeTable("is accepted",
		func(declaration, value, want string) {
			Expect(params.Validate(path, bt.Parse[v1.Param](declaration))).To(BeEmpty())
			got, errs := check(declaration, value)
			Expect(errs).To(BeEmpty())
			Expect(params.Canonical(got)).To(Equal(want))
		},
		Entry("with its schema's defaults, and without its nulls", proxy, `{url: "http://a", retries: null}`, `{"port":3128,"url":"http://a"}`),
		Entry("as a fraction", `{type: number, schema: {minimum: 0.25}}`, `0.5`, `0.5`),
		Entry("as an integer for a number", `{type: number, schema: {x-kubernetes-validations: [{rule: "self > 1.5"}]}}`, `2`, `2`),
		Entry("as an integer or a string", `{schema: {x-kubernetes-int-or-string: true, pattern: "^[0-9]+%$"}}`, `5%`, `"5%"`),
		Entry("with any fields", `{schema: {x-kubernetes-preserve-unknown-fields: true}}`, `{a: [1]}`, `{"a":[1]}`),
		Entry("if a part matches the schema's pattern", `{type: string, schema: {pattern: b, x-metadata: {labels: {a: b}}}}`, `abc`, `"abc"`),
		Entry("as a list in an enum", `{type: array, enum: [[a], [b]], schema: {items: {type: string}}}`, `[b]`, `["b"]`),
		Entry("as a long string, if the schema says how long", `{type: string, setBy: Platform, schema: {maxLength: 9000}}`,
			strings.Repeat("a", 5000), `"`+strings.Repeat("a", 5000)+`"`),
	)

	const numbers = `{type: array, schema: {uniqueItems: true, items: {type: integer, maximum: 9}}}`
	DescribeTable("is refused",
		func(declaration, value, path, text string) {
			Expect(params.Validate(nil, bt.Parse[v1.Param](declaration))).To(BeEmpty())
			for range 2 { // The second answer comes from the cache.
				_, errs := check(declaration, value)
				Expect(errs).To(oneError(path, text))
			}
		},
		Entry("for its type", proxy, `[a]`, "p", "must be an object"),
		Entry("for an unknown field", proxy, `{url: "http://a", prot: 1}`, "p.prot", "no such field"),
		Entry("for a missing field", proxy, `{}`, "p.url", "Required"),
		Entry("for a format", proxy, `{url: "no url"}`, "p.url", "uri"),
		Entry("by a CEL rule", proxy, `{url: "http://a", port: 22}`, "p", "that port is for SSH"),
		Entry("for an item", numbers, `[1, 10]`, "p[1]", "10: should be less than or equal to 9"),
		Entry("for a duplicate", numbers, `[1, 1]`, "p", "duplicates"),
		Entry("for too many items", numbers, "["+strings.Repeat("1,", 2001)+"]", "p", "at most 2000"),
		Entry("as a long string", `{type: string, setBy: Platform}`, strings.Repeat("a", 4097), "p", "4096"),
		Entry("above 64 KiB, whatever the schema says", `{type: string, setBy: Platform, schema: {maxLength: 99999}}`, strings.Repeat("a", 70000), "p", "65536"),
	)
})

var _ = DescribeTable("a declaration is refused for",
	func(declaration, at, text string) {
		Expect(params.Validate(path, bt.Parse[v1.Param](declaration))).To(oneError(at, text))
	},
	Entry("an object with no schema", `{type: object}`, "p.schema", "describe"),
	Entry("an array with no items", `{type: array, schema: {maxItems: 1}}`, "p.schema.items", "Required"),
	Entry("no type", `{schema: {minimum: 1}}`, "p.schema.type", "Required"),
	Entry("two types", `{type: integer, schema: {type: string}}`, "p.schema.type", "the param's type"),
	Entry("an unknown type", `{type: array, schema: {items: {type: int}}}`, "p.schema.items.type", `"integer"`),
	Entry("a misspelt keyword", `{type: array, schema: {items: {type: integer, maximun: 0}}}`, "p.schema.items.maximun", "unknown keyword"),
	Entry("a keyword of the wrong type", `{type: integer, schema: {minimum: a}}`, "p.schema", "minimum"),
	Entry("a reference", `{type: array, schema: {items: {$ref: "#/a"}}}`, "p.schema", "$ref"),
	Entry("a bad pattern", `{type: string, pattern: "("}`, "p.pattern", "missing closing"),
	Entry("a bad pattern in the schema", `{type: string, schema: {pattern: "("}}`, "p.schema.pattern", "missing closing"),
	Entry("a rule that does not compile", `{type: integer, schema: {x-kubernetes-validations: [{rule: "self.a"}]}}`,
		"p.schema.x-kubernetes-validations[0].rule", "compilation failed"),
	Entry("a default that its schema refuses", `{type: integer, default: 1, schema: {minimum: 20}}`, "p.default", "20"),
	Entry("a bad default of a field", `{type: object, schema: {properties: {a: {type: integer, default: b}}}}`, "p.schema.properties[a].default", "integer"),
	Entry("two defaults", `{type: integer, default: 1, schema: {default: 2}}`, "p.schema.default", "remove one"),
	Entry("a tenant's free text in a list", `{type: array, schema: {items: {type: string}}}`, "p.schema.items.pattern", "a tenant's string"),
	Entry("a tenant's free text in a map", `{type: object, schema: {additionalProperties: {type: string, format: madeup}}}`,
		"p.schema.additionalProperties.pattern", "a tenant's string"),
	Entry("a unique value by pool", `{type: integer, unique: true, perPool: true}`, "p.unique", "remove unique or perPool"),
)
