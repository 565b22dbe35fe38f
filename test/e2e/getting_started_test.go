package e2e

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/suite"
)

var (
	// variableOutput matches what differs from run to run: generated names, ages and ports.
	variableOutput = regexp.MustCompile(`(-[b-df-hj-np-tv-z2-9]{5})+\b|\bdev-[0-9a-f]{8}\b|\b(\d+[ms])+\b|:\d{5}\b`)
	readOnly       = regexp.MustCompile(`^\w+ (get|describe) `)
	fileName       = regexp.MustCompile(`^# (\S+\.yaml)\n`)
)

// comparableOutput drops the variable parts of a command's output, and its alignment and line breaks.
func comparableOutput(output string) string {
	return strings.Join(strings.Fields(variableOutput.ReplaceAllString(output, "")), " ")
}

var _ = It("The getting-started page's commands work with their roles, and print what it shows", Label("manual"), func(ctx context.Context) {
	const page, namespace = "docs/start/getting-started.md", "team-a"
	// The suite's cluster stands in for the one of `make up`, which has the same programs and this profile.
	profile := fixtures.Profile().Build()
	profile.Name = "dev"
	create(ctx, profile)
	commands := slices.DeleteFunc(slices.Concat(manual.Blocks(page)...), func(c manual.Command) bool { return !c.UsesClusterTool() })

	// The roles can only be bound once the namespace exists.
	Expect(commands[0]).To(And(HaveField("Text", "kubectl create namespace team-a\n"), HaveField("Role", manual.RoleClusterAdmin)))
	Expect(management.Kubectl(ctx, strings.Fields(commands[0].Text)[1:]...)).To(Equal(commands[0].Output))
	DeferCleanup(func(ctx context.Context) {
		Expect(admin.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})).To(Succeed())
	})
	terminal := suite.NewTerminal(ctx, management, namespace)
	for _, example := range manual.Examples("", page) {
		suite.Write([]byte(example.Text), terminal.Dir, fileName.FindStringSubmatch(example.Text)[1])
	}

	for _, command := range commands[1:] {
		By(command.Text)
		run := func(g Gomega) {
			output, err := terminal.Run(ctx, command.Role, command.Text)
			g.Expect(comparableOutput(output)).To(Equal(comparableOutput(command.Output)), "%s printed:\n%s", command, output)
			isRefusal := strings.Contains(command.Output, "is invalid") || strings.HasPrefix(command.Output, "Error from server")
			g.Expect(err != nil).To(Equal(isRefusal), "%s exited with: %v", command, err)
		}
		if readOnly.MatchString(command.Text) {
			Eventually(run).WithTimeout(time.Minute).Should(Succeed())
		} else {
			run(Default)
		}
	}
})
