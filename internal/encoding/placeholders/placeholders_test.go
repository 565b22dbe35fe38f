package placeholders_test

import (
	"errors"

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
