package input_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/tenantry-io/tenantry/internal/cli/input"
)

const (
	yamlA = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    one\n    twö\n"
	yamlB = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n"
	jsonA = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"text":"one\ntwö\n"}}`
	jsonB = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}`
	clean = yamlA + "---\n" + yamlB
)

func read(text string) ([]input.Object, error) {
	return (&input.Reader{Stdin: strings.NewReader(text), MaxMiB: 1}).Read([]string{"-"})
}

// endless never ends, as a pipe from the wrong program may not.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

var _ = Describe("Reading objects", func() {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)

	DescribeTable("gives the same objects from", func(text string) {
		Expect(read(text)).To(HaveExactElements(HaveField("JSON", MatchJSON(jsonA)), HaveField("JSON", MatchJSON(jsonB))))
	},
		Entry("several documents", clean),
		Entry("empty documents and comments", "# head\n---\n---\n"+yamlA+"--- # next\n# nothing\n---\n{}\n---\n"+yamlB+"...\n---\n"),
		Entry("CRLF", strings.ReplaceAll(clean, "\n", "\r\n")),
		Entry("a byte-order mark", "\uFEFF"+clean),
		Entry("a byte-order mark on each of two joined files", "\uFEFF"+yamlA+"\uFEFF---\n"+yamlB),
		Entry("UTF-16, as PowerShell redirects", utf16),
		Entry("a List", `{"apiVersion":"v1","kind":"List","items":[`+jsonA+","+jsonB+"]}"),
		Entry("JSON values in a row", "\uFEFF"+jsonA+"\r\n"+jsonB),
		Entry("a JSON array", "["+jsonA+","+jsonB+"]"),
		Entry("JSON among YAML", jsonA+"\n---\n"+yamlB),
	)

	It("gives the items of a typed List its kind", func() {
		Expect(read(`{"apiVersion":"v1","kind":"NodeList","items":[{"metadata":{"name":"a"}}]}`)).To(ConsistOf(HaveField("Kind", "Node")))
	})

	It("lets a merge key's values be overridden", func() {
		Expect(read("apiVersion: v1\nkind: X\na: &a {p: 1, q: 1}\nb: {<<: *a, q: 2}\n")).To(ConsistOf(HaveField("JSON", ContainSubstring(`"b":{"p":1,"q":2}`))))
	})

	DescribeTable("refuses, and says where,", func(text, message string) {
		Expect(read(text)).Error().To(MatchError(MatchRegexp("^standard input: " + message)))
	},
		Entry("two objects with no --- between them", yamlA+yamlB, `line 9: key "apiVersion" already set.*---`),
		Entry("bad YAML in a later document", clean+"\tdata: {}\n", "is neither YAML nor JSON: line 1[23]"),
		Entry("JSON that is cut short", jsonA+jsonB[:30], "is neither YAML nor JSON"),
		Entry("a table", "NAME STATUS\na Ready\n", "document 1: is not a Kubernetes object"),
		Entry("an item with no kind", `{"apiVersion":"v1","kind":"List","items":[`+jsonA+`,{"metadata":{}}]}`, `document 1: items\[1\]: lacks apiVersion or kind`),
	)

	Context("from a folder", func() {
		var folder string
		BeforeEach(func() {
			folder = GinkgoT().TempDir()
			Expect(os.Mkdir(filepath.Join(folder, "sub"), 0o755)).To(Succeed())
			for name, text := range map[string]string{"a.yml": yamlA, "sub/b.json": jsonB, "README.md": "# x\n\ty", ".tool.yaml": "x: y", "kustomization.yaml": "resources: []"} {
				Expect(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644)).To(Succeed())
			}
		})

		It("takes its manifests, and those of its folders only if asked", func() {
			Expect((&input.Reader{MaxMiB: 1}).Read([]string{folder})).To(ConsistOf(HaveField("File", filepath.Join(folder, "a.yml"))))
			Expect((&input.Reader{MaxMiB: 1, Recursive: true}).Read([]string{folder})).To(HaveExactElements(HaveField("Name", "a"), HaveField("Name", "b")))
		})

		It("holds the limit against all files together", func() {
			for _, name := range []string{"x.yaml", "y.yaml"} {
				Expect(os.WriteFile(filepath.Join(folder, name), []byte("#"+strings.Repeat(" ", 600<<10)), 0o644)).To(Succeed())
			}
			Expect((&input.Reader{MaxMiB: 1}).Read([]string{folder})).Error().To(MatchError(ContainSubstring("y.yaml: the input is larger than 1 MiB")))
		})
	})

	It("stops at the limit on a stream with no end", func() {
		Expect((&input.Reader{Stdin: endless{}, MaxMiB: 1}).Read([]string{"-"})).Error().To(MatchError(ContainSubstring("larger than 1 MiB")))
	})
})
