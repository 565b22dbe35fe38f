package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("Two replicas of the manager", Serial, func() {
	It("both serve the webhooks, while one reconciles until the other takes over", func(ctx context.Context) {
		namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().Build())
		startStandIn(management, namespace)
		first := create(ctx, fixtures.Tenant(namespace, "first", profile.Name).Build())
		Eventually(fixtures.Live(ctx, admin, first)).Should(fixtures.BeReady())
		leader := management.Manager
		follower, err := management.AddManager(ctx, "follower")
		Expect(err).NotTo(HaveOccurred())

		before := leader.Admissions()
		for range 4 {
			tooLarge := fixtures.Tenant(namespace, "large", profile.Name).Pool("web", 30).Build()
			Expect(admin.Create(ctx, tooLarge)).To(MatchError(ContainSubstring("allows 20")))
		}
		Expect(leader.Admissions()).To(BeNumerically(">", before))
		Expect(follower.Admissions()).To(BeNumerically(">", 0))
		const reconciled = `(?m)^controller_runtime_reconcile_total\{controller="(.*?)".*\} [1-9]`
		Expect(submatches(reconciled, metricsText(leader))).To(ContainElement("tenantcluster"))
		// The namespaces' label belongs to the webhooks, so every replica keeps it.
		Eventually(func() []string { return submatches(reconciled, metricsText(follower)) }).Should(HaveEach("namespace"))

		Expect(leader.Stop()).To(Succeed())
		second := create(ctx, fixtures.Tenant(namespace, "second", profile.Name).Build())
		Eventually(fixtures.Live(ctx, admin, second)).Should(fixtures.BeReady())
	})
})
