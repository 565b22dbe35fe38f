package integration

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("The manual's commands", Ordered, ContinueOnFailure, func() {
	const deniedByRBAC = `is forbidden: User`
	var (
		terminal *suite.Terminal
		localize func(string) string
	)

	BeforeAll(func(ctx context.Context) {
		namespace, profile := newNamespace(ctx), fixtures.UniqueName("dev")
		startStandIn(management, namespace)
		terminal = suite.NewTerminal(ctx, management, namespace)
		names := strings.NewReplacer("team-a", namespace)
		localize = func(text string) string {
			return regexp.MustCompile(`(?m) dev( |$)`).ReplaceAllString(names.Replace(text), " "+profile+"$1")
		}
		Expect(management.ApplyFiles(ctx,
			suite.Write([]byte(localize(string(suite.Read(programs.Root(), "templates", "profile-dev.yaml")))), terminal.Dir, "profile.yaml"),
		)).To(Succeed())
		Expect(terminal.Run(ctx, manual.RoleTenant, "kubectl apply -f "+
			suite.Write([]byte(localize(manual.Examples("kind: TenantCluster", "docs/start/getting-started.md")[0].Text)), terminal.Dir, "shop.yaml"),
		)).Error().NotTo(HaveOccurred())
		tenant := fixtures.Tenant(namespace, "shop", profile).Build()
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())

		// What Cluster API's controllers would have made, and the commands refer to.
		pool, err := fixtures.Pool(ctx, admin, tenant, "web")()
		Expect(err).NotTo(HaveOccurred())
		create(ctx, kubeconfigOf(ctx, tenant))
		Eventually(func() (string, error) {
			return terminal.Run(ctx, manual.RoleTenant, "tenantry kubeconfig shop -n "+namespace)
		}).Should(Equal("shop"))
		generic := localize
		localize = func(text string) string {
			if strings.Contains(text, "MACHINE") {
				text = strings.ReplaceAll(text, "MACHINE", createWorker(context.Background(), pool, fixtures.UniqueName("broken")).Name)
			}
			return generic(text)
		}
	})

	// The getting-started page is run with real machines, in test/e2e.
	pages := slices.DeleteFunc(manual.Pages(), func(page string) bool { return page == "docs/start/getting-started.md" })
	for _, command := range slices.Concat(manual.Blocks(pages...)...) {
		if !command.UsesClusterTool() || !slices.Contains([]string{manual.RoleViewer, manual.RoleTenant, manual.RoleAdmin}, command.Role) {
			continue
		}
		It(fmt.Sprintf("at %s is allowed to %s", command, command.Role), func(ctx context.Context) {
			output, err := terminal.Run(ctx, command.Role, localize(command.Text))
			Expect(output).NotTo(ContainSubstring(deniedByRBAC))
			// Other pages also show refusals, and commands for clusters and files that only their readers have.
			if command.Page == "docs/tasks/onboard.md" || command.Page == "docs/reference/troubleshooting.md" {
				Expect(err).NotTo(HaveOccurred(), output)
			}
		})
	}

	DescribeTable("are denied to a lesser role:", func(ctx context.Context, role, command string) {
		output, _ := terminal.Run(ctx, role, localize(command))
		Expect(output).To(ContainSubstring(deniedByRBAC))
	},
		Entry("the kubeconfig", manual.RoleViewer, "clusterctl get kubeconfig shop -n team-a"),
		Entry("a turn", manual.RoleTenant, "kubectl annotate cluster shop -n team-a --overwrite tenancy.cluster.x-k8s.io/turn=mine"),
		Entry("deleting a Machine", manual.RoleTenant, "kubectl delete machine MACHINE -n team-a"),
		Entry("the autoscaler's manifest", manual.RoleAdmin, "tenantry autoscaler manifest shop -n team-a | kubectl apply -f -"),
	)
})
