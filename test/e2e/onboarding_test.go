package e2e

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = It("The onboarding page works from top to bottom, as each role", Label("manual", "self-service"), func(ctx context.Context) {
	const page = "docs/tasks/onboard.md"
	team, profile := newNamespace(ctx), fixtures.Profile().Build()
	tenant := fixtures.Tenant(team, "shop", profile.Name).Pool("web", 1).Build()
	tenant.APIVersion, tenant.Kind = tenancyv1.GroupVersion.String(), "TenantCluster"
	terminal := suite.NewTerminal(ctx, management, team)
	// The tenant has no rights but those that the page gives its groups.
	terminal.ActAsGroup(management, manual.RoleTenant, team, team+"-oncall")
	localize := strings.NewReplacer("team-a", team, "name: dev", "name: "+profile.Name).Replace
	run := func(role, command string) string {
		GinkgoHelper()
		output, err := terminal.Run(ctx, role, localize(command))
		Expect(err).NotTo(HaveOccurred(), "%s: %s", command, output)
		return output
	}
	for name, object := range map[string]any{"profile.yaml": profile, "shop.yaml": tenant} {
		text, err := yaml.Marshal(object)
		Expect(err).NotTo(HaveOccurred())
		suite.Write(text, terminal.Dir, name)
	}

	run(manual.RoleAdmin, "kubectl apply -f profile.yaml")
	for _, example := range manual.Examples("", page) {
		run(manual.RoleClusterAdmin, "kubectl apply -f "+suite.Write([]byte(localize(example.Text)), terminal.Dir, "team.yaml"))
	}
	// The bindings and the quotas take a moment to be in force.
	Eventually(func() (string, error) { return terminal.Run(ctx, manual.RoleTenant, "kubectl apply -f shop.yaml") }).Should(ContainSubstring("created"))
	awaitReady(ctx, tenant)

	workers, roles := machinesOf(ctx, tenant, "web"), map[string]bool{}
	for _, command := range slices.Concat(manual.Blocks(page)...) {
		By(command.Role + ": " + command.Text)
		before, err := workers()
		Expect(err).NotTo(HaveOccurred())
		run(command.Role, strings.ReplaceAll(command.Text, "MACHINE", before[0].Name))
		roles[command.Role] = true
		if strings.Contains(command.Text, "MACHINE") {
			Eventually(workers).Should(ConsistOf(And(HaveField("Name", Not(Equal(before[0].Name))), HaveField("Status.NodeRef.Name", Not(BeEmpty())))))
		}
		if strings.Contains(command.Text, "> shop.kubeconfig") {
			Expect(run(manual.RoleNone, "kubectl get nodes --kubeconfig shop.kubeconfig -o name && rm shop.kubeconfig")).To(ContainSubstring(before[0].Name))
		}
	}
	Expect(roles).To(And(HaveKey(manual.RoleViewer), HaveKey(manual.RoleTenant), HaveKey(manual.RoleAdmin)))
	for role, command := range map[string]string{
		manual.RoleViewer: "tenantry kubeconfig shop -n team-a",
		manual.RoleTenant: "kubectl get secret shop-ca -n team-a",
		manual.RoleAdmin:  "kubectl get secret shop-kubeconfig -n team-a",
	} {
		output, _ := terminal.Run(ctx, role, localize(command))
		Expect(output).To(ContainSubstring("is forbidden: User"), "%s: %s", role, command)
	}
})
