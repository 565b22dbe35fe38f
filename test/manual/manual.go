// Package manual reads the README and the pages under docs/, so that tests can run what they show.
// It imports no test framework.
package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/tenantry-io/tenantry/test/programs"
)

var yamlBlock = regexp.MustCompile("(?ms)^( *)```ya?ml\n(.*?)^ *```$")

// Example is one fenced block of YAML.
type Example struct {
	Page string
	Line int
	Text string
}

func (e Example) String() string { return fmt.Sprintf("%s:%d", e.Page, e.Line) }

// Pages are the paths of all pages, from the top of the clone.
func Pages() []string {
	root := os.DirFS(programs.Root())
	pages, err := fs.Glob(root, "*.md")
	utilruntime.Must(err)
	utilruntime.Must(fs.WalkDir(root, "docs", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			pages = append(pages, path)
		}
		return err
	}))
	return pages
}

// Text is a page's Markdown.
func Text(page string) string {
	text, err := os.ReadFile(filepath.Join(programs.Root(), page))
	utilruntime.Must(err)
	return string(text)
}

// Examples are those of some pages that contain a text, in order.
func Examples(containing string, pages ...string) []Example {
	var examples []Example
	for _, page := range pages {
		text := Text(page)
		for _, at := range yamlBlock.FindAllStringSubmatchIndex(text, -1) {
			indent := text[at[2]:at[3]]
			body := strings.TrimPrefix(strings.ReplaceAll(text[at[4]:at[5]], "\n"+indent, "\n"), indent)
			if strings.Contains(body, containing) {
				examples = append(examples, Example{Page: page, Line: strings.Count(text[:at[0]], "\n") + 1, Text: body})
			}
		}
	}
	return examples
}
