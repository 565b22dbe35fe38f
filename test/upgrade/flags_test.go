package upgrade

import (
	"context"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"
)

var _ = Describe("The release's commands and flags", Label("static"), func() {
	It("are all in today's manager", func(ctx context.Context) {
		before := usage(ctx, released.Manager)
		Expect(before).To(HaveKey("--watch-filter string"))
		Expect(sets.List(before.Difference(usage(ctx, current.Manager)))).To(BeEmpty())
	})

	It("are all in today's command line", func(ctx context.Context) {
		before := usage(ctx, released.CLI)
		Expect(before).To(And(HaveKey("autoscaler manifest"), HaveKey("plan -f"), HaveKey("render --show-secrets")))
		Expect(sets.List(before.Difference(usage(ctx, current.CLI)))).To(BeEmpty())
	})
})

var (
	// In pflag's help, one space separates a flag from its type, and several from its description.
	flagLine       = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w.-]+(?: [^\s\[]+)?)`)
	commandSection = regexp.MustCompile(`(?m)^.*Commands:\n((?:  .*\n)+)`)
)

// usage is what a program's help offers under a command: each subcommand, each flag with its type, and each shorthand.
func usage(ctx context.Context, program string, command ...string) sets.Set[string] {
	GinkgoHelper()
	help, err := exec.CommandContext(ctx, program, append(slices.Clone(command), "--help")...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", help)
	found := sets.New[string]()
	add := func(item string) { found.Insert(strings.Join(append(slices.Clone(command), item), " ")) }
	for _, flag := range flagLine.FindAllStringSubmatch(string(help), -1) {
		add(flag[2])
		if flag[1] != "" {
			add(flag[1])
		}
	}
	for _, section := range commandSection.FindAllStringSubmatch(string(help), -1) {
		for line := range strings.Lines(section[1]) {
			name := strings.Fields(line)[0]
			add(name)
			found = found.Union(usage(ctx, program, append(slices.Clone(command), name)...))
		}
	}
	return found
}
