package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/programs"
)

func TestManual(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Manual")
}

func captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// anchors are those that GitHub gives a page's headings.
func anchors(page string) []string {
	var all []string
	for _, heading := range captures(`(?m)^#+ (.+)$`, Text(page)) {
		all = append(all, strings.ReplaceAll(regexp.MustCompile(`[^a-z0-9_ -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return all
}

var _ = Describe("The manual", func() {
	for _, page := range Pages() {
		It("links only to files and headings that exist in "+page, func() {
			for _, link := range captures(`\]\(([^):\s]+)\)`, regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(Text(page), "")) {
				file, anchor, _ := strings.Cut(link, "#")
				target := page
				if file != "" {
					target = filepath.Join(filepath.Dir(page), file)
				}
				Expect(filepath.Join(programs.Root(), target)).To(BeAnExistingFile())
				if anchor != "" {
					Expect(anchors(target)).To(ContainElement(anchor), link)
				}
			}
		})
	}

	It("names a role for every command of kubectl, clusterctl and tenantry", func() {
		roles := []string{RoleViewer, RoleTenant, RoleAdmin, RoleClusterAdmin, RoleNone}
		var withoutRole []string
		for _, command := range slices.Concat(Blocks(Pages()...)...) {
			if command.UsesClusterTool() && !slices.Contains(roles, command.Role) {
				withoutRole = append(withoutRole, command.String())
			}
		}
		Expect(withoutRole).To(BeEmpty(), "start the block with a comment such as # Role: "+RoleTenant)
	})

	It("lists every page in its index", func() {
		const index = "docs/README.md"
		listed := []string{"README.md", index}
		for _, link := range captures(`\]\((\S+\.md)\)`, Text(index)) {
			listed = append(listed, filepath.Join("docs", link))
		}
		Expect(listed).To(ContainElements(Pages()))
	})

	It("explains every condition reason", func() {
		source, err := os.ReadFile(filepath.Join(programs.Root(), "api", "v1alpha1", "conditions.go"))
		Expect(err).NotTo(HaveOccurred())
		reasons := captures(`Reason\w+ += "(\w+)"`, string(source))
		Expect(reasons).NotTo(BeEmpty())
		Expect(captures("`(\\w+)`", Text("docs/reference/troubleshooting.md"))).To(ContainElements(reasons))
	})

	It("names only make targets that exist", func() {
		targets := captures(`(?m)^([a-z0-9-]+):`, Text("Makefile"))
		for _, page := range Pages() {
			Expect(targets).To(ContainElements(unique(captures("(?m)`make ([a-z0-9-]+)", Text(page)))), page)
		}
	})
})

func unique(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}
