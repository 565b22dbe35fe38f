package placeholders_test

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
)

type object = map[string]any

var _ = Describe("placeholders", func() {
	const awkward = "a\"b\n- c: $(cluster.name) $1"
	values := placeholders.Values{
		"cluster.name": "shop", "params.disk": int64(40), "params.spot": false, "params.note": awkward, "cluster.podCIDR": nil,
	}

	DescribeTable("are replaced",
		func(tree, want any) { Expect(values.Replace(tree)).To(Equal(want)) },
		Entry("as an integer where they are the whole value", "$(params.disk)", int64(40)),
		Entry("as a boolean where they are the whole value", "$(params.spot)", false),
		Entry("as text within text", "$(cluster.name)-$(params.disk)Gi", "shop-40Gi"),
		Entry("in keys and lists", object{"$(cluster.name)": []any{"$(params.disk)", 1.5, nil}}, object{"shop": []any{int64(40), 1.5, nil}}),
		Entry("inside a shell's own", "$(echo $(cluster.name))", "$(echo shop)"),
		Entry("once, as a whole value", "$(params.note)", awkward),
		Entry("once, within text", "> $(params.note)", "> "+awkward),
		Entry("nowhere else", "$(hostname) ${params.disk} {{ ds.meta_data }} $(cluster)", "$(hostname) ${params.disk} {{ ds.meta_data }} $(cluster)"),
	)

	It("leave the tree that they were given as it is", func() {
		tree := object{"a": []any{"$(cluster.name)"}}
		Expect(values.Replace(tree)).NotTo(Equal(tree))
		Expect(tree).To(Equal(object{"a": []any{"$(cluster.name)"}}))
	})

	DescribeTable("say where one could not be replaced, and why",
		func(text, message string, pending bool) {
			_, err := values.Replace(object{"files": []any{"fine", object{"content": text}}})
			failure, _ := errors.AsType[*placeholders.Error](err)
			Expect(failure).To(And(HaveField("Path", "files[1].content"), HaveField("Pending", pending), MatchError(ContainSubstring(message))))
		},
		Entry("an unknown name", "$(params.dsk)", "unknown placeholder $(params.dsk): use one of cluster.name, cluster.podCIDR, params.disk", false),
		Entry("an unknown name before a known one", "$(pool.name)-$(cluster.name)", "$(pool.name)", false),
		Entry("a value that is not known yet", "$(cluster.podCIDR)", "is not known yet", true),
	)
})

var _ = Describe("placeholders of structured and unset params", func() {
	values := placeholders.Values{
		"params.none": placeholders.Unset{}, "params.ratio": 0.000001, "params.proxy": object{"port": int64(1), "hosts": []any{"a"}},
	}

	DescribeTable("are replaced",
		func(tree, want any) { Expect(values.Replace(tree)).To(Equal(want)) },
		Entry("by a whole object", "$(params.proxy)", object{"port": int64(1), "hosts": []any{"a"}}),
		Entry("by a field", "port $(params.proxy.port)", "port 1"),
		Entry("by a number without an exponent", "x$(params.ratio)", "x0.000001"),
		Entry("by nothing, with what that leaves empty",
			object{"a": object{"b": []any{"$(params.none)", "$(params.none.x)"}}, "c": []any{"$(params.proxy.x.y)", "d"}, "e": object{}, "f": []any{}},
			object{"c": []any{"d"}, "e": object{}, "f": []any{}}),
		Entry("by Unset, if nothing is left", object{"a": "$(params.none)"}, placeholders.Unset{}),
	)

	DescribeTable("are refused",
		func(tree any, message string) {
			Expect(values.Replace(tree)).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry("in a text, if unset", "a$(params.none)", "is not set"),
		Entry("in a key, if unset", object{"$(params.none)": 1}, "is not set"),
		Entry("in a text, if a list", "a$(params.proxy.hosts)", "whole value"),
		Entry("below a number", "$(params.proxy.port.x)", "unknown placeholder"),
	)

	It("give a copy of the value", func() {
		hosts, err := values.Replace("$(params.proxy.hosts)")
		Expect(err).NotTo(HaveOccurred())
		hosts.([]any)[0] = "changed"
		Expect(values.Replace("$(params.proxy.hosts)")).To(ConsistOf("a"))
	})

	It("can be turned into text at every depth", func() {
		Expect(values.AsText(strings.ToUpper).Replace([]any{"$(params.proxy)", "$(params.none)"})).To(ConsistOf(object{"port": "1", "hosts": []any{"A"}}))
	})
})

// FuzzReplace checks that any text is either refused or replaced, and that one without a placeholder stays as it is.
func FuzzReplace(f *testing.F) {
	values := placeholders.Values{"cluster.name": "shop", "params.none": placeholders.Unset{}, "params.a": object{"b": []any{true}}, "params.later": nil}
	for _, seed := range []string{"$(params.a.b)", "$($(cluster.name))", "$(params.)", "$(params..a)", "$(params.later.a)", "$(params.none.a) "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := values.Replace(text)
		if (got == nil) == (err == nil) || (!placeholders.Contains([]byte(text)) && got != text) {
			t.Fatalf("%q gives %v, %v", text, got, err)
		}
	})
}
