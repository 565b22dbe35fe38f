package documents_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/tenantry-io/tenantry/internal/encoding/documents"
)

const (
	yamlA = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    one\n    twö\n"
	yamlB = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n"
	jsonA = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"text":"one\ntwö\n"}}`
	jsonB = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}`
	clean = yamlA + "---\n" + yamlB
)

func read(text string) ([]documents.Object, error) { return documents.Read([]byte(text)) }

var _ = Describe("Reading a text", func() {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)

	DescribeTable("gives the same objects from", func(text string) {
		Expect(read(text)).To(HaveExactElements(HaveField("JSON", MatchJSON(jsonA)), HaveField("JSON", MatchJSON(jsonB))))
	},
		Entry("several documents", clean),
		Entry("empty documents and comments", "# head\n---\n---\n"+yamlA+"--- # next\n# nothing\n---\n{}\n---\n"+yamlB+"...\n---\n"),
		Entry("CRLF", strings.ReplaceAll(clean, "\n", "\r\n")),
		Entry("a byte-order mark", "\uFEFF"+clean),
		Entry("a byte-order mark on each of two joined files", "\uFEFF"+yamlA+"---\n\uFEFF"+yamlB),
		Entry("UTF-16, as PowerShell redirects", utf16),
		Entry("a List", `{"apiVersion":"v1","kind":"List","items":[`+jsonA+","+jsonB+"]}"),
		Entry("JSON values in a row", "\uFEFF"+jsonA+"\r\n"+jsonB),
		Entry("a JSON array", "["+jsonA+","+jsonB+"]"),
		Entry("JSON among YAML", jsonA+"\n---\n"+yamlB),
	)

	It("takes one document whose lines end in CR alone, as kubectl does", func() {
		Expect(read(strings.ReplaceAll(yamlA, "\n", "\r"))).To(HaveExactElements(HaveField("JSON", MatchJSON(jsonA))))
	})

	It("gives the items of a typed List its kind", func() {
		Expect(read(`{"apiVersion":"v1","kind":"NodeList","items":[{"metadata":{"name":"a"}}]}`)).To(ConsistOf(HaveField("Kind", "Node")))
	})

	It("lets a merge key's values be overridden", func() {
		Expect(read("apiVersion: v1\nkind: X\na: &a {p: 1, q: 1}\nb: {<<: *a, q: 2}\n")).To(ConsistOf(HaveField("JSON", ContainSubstring(`"b":{"p":1,"q":2}`))))
	})

	It("takes a key twice if the first has no value", func() {
		Expect(read("apiVersion: v1\nkind: X\nrules:\nrules: [a]\n")).To(ConsistOf(HaveField("JSON", ContainSubstring(`"rules":["a"]`))))
	})

	It("finds nothing in an empty text", func() { Expect(read("")).To(BeEmpty()) })

	DescribeTable("refuses, and says where,", func(text, message string) {
		Expect(read(text)).Error().To(MatchError(MatchRegexp(message)))
	},
		Entry("two objects with no --- between them", yamlA+yamlB, `^document 1 has a key twice .line 9: .*"apiVersion".*---`),
		Entry("a key that is emptied later", "apiVersion: v1\nkind: X\nrules: [a]\nrules:\n", "^document 1 has a key twice"),
		Entry("two objects in flow style", "{apiVersion: v1, kind: A}\n{apiVersion: v1, kind: B}", "^document 1 .*--- is missing"),
		Entry("JSON values in a row after a comment", "# both\n"+jsonA+"\n"+jsonB, "^document 1 .*--- is missing"),
		Entry("lines that end in CR alone", strings.ReplaceAll(clean, "\n", "\r"), "^document 1 has lines that end in CR alone.*LF or CRLF$"),
		Entry("lines that end in CR alone, after a first ---", strings.ReplaceAll("---\n"+yamlA, "\n", "\r"), "^document 1 has lines that end in CR alone.*LF or CRLF$"),
		Entry("bad YAML whose lines end in CRLF", strings.ReplaceAll(clean+"a: [b\n", "\n", "\r\n"), "^document 2 is neither YAML nor JSON.*: correct it$"),
		Entry("a no-break space, as a web page gives", strings.Replace(yamlA, "apiVersion: ", "apiVersion:\u00a0", 1), "^document 1 is neither YAML nor JSON.*no-break spaces"),
		Entry("a line that is indented with a tab", strings.Replace(yamlA, "  name", "\tname", 1), "^document 1 is neither YAML nor JSON.*line 4.*tabs"),
		Entry("a byte-order mark that hides a separator", yamlA+"\uFEFF---\n"+yamlB, "^document 1 .*line"),
		Entry("bad YAML in a later document", clean+"\tdata: {}\n", "^document 2 is neither YAML nor JSON.*line"),
		Entry("JSON that is cut short", jsonA+jsonB[:30], "^document 2 is neither YAML nor JSON"),
		Entry("a table", "NAME STATUS\na Ready\n", "^document 1 is not a Kubernetes object"),
		Entry("an item with no kind", `{"apiVersion":"v1","kind":"List","items":[`+jsonA+`,{"metadata":{}}]}`, `item \[1\] that lacks apiVersion or kind`),
	)
})
