package input_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/cli/input"
)

const (
	yamlA = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	jsonB = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}`
)

func read(text string) ([]input.Object, error) {
	return (&input.Reader{Stdin: strings.NewReader(text), MaxMiB: 1}).Read([]string{"-"})
}

// endless never ends, as a pipe from the wrong program may not.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

var _ = Describe("Reading objects", func() {
	It("names the file of a fault", func() {
		Expect(read("a: [b")).Error().To(MatchError(HavePrefix("standard input: document 1 is neither YAML nor JSON")))
	})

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

		It("applies the limit to all files together", func() {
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
