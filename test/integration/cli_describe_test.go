package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	. "github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("A cluster with autoscaled pools", Ordered, func() {
	var tenant *tenancyv1.TenantCluster
	var standIn *StandIn
	BeforeAll(func(ctx context.Context) {
		namespace, profile := newNamespace(ctx), create(ctx, Profile().Build())
		standIn = startStandIn(management, namespace)
		create(ctx, NamespacedLimit(namespace, profile.Name, 9))
		tenant = create(ctx, Tenant(namespace, "shop", profile.Name).Pool("db", 2).AutoscaledPool("web-a", 1, 3).AutoscaledPool("web-b", 1, 3).Build())
		Eventually(Live(ctx, admin, tenant)).Should(BeReady())
	})
	tenantry := func(ctx context.Context, args ...string) Ran {
		return Tenantry(ctx, nil, append(args, "-n", tenant.Namespace, "--kubeconfig", management.Kubeconfig)...)
	}

	It("has the autoscaler's flags in its status", func(ctx context.Context) {
		Expect(Live(ctx, admin, tenant)()).To(And(
			HaveCondition(tenancyv1.PoolsBalanceableCondition, metav1.ConditionTrue),
			HaveField("Status.Autoscaler.Args", ContainElements("--max-nodes-total=9", "--balancing-ignore-label=example.com/rack",
				"--node-group-auto-discovery=clusterapi:namespace="+tenant.Namespace+",clusterName=shop"))))
	})

	It("is described with its limit and the owner of each count", func(ctx context.Context) {
		web, err := Pool(ctx, admin, tenant, "web-a")()
		Expect(err).NotTo(HaveOccurred())
		Expect(Scale(ctx, admin, web, 3)).To(Succeed())
		create(ctx, byHand{tenant.Namespace, tenant.Name}.machine())
		Eventually(func() string { return tenantry(ctx, "describe", "shop").Out }).Should(And(
			MatchRegexp(`8 desired of the 9 that NamespacedTenantProfile \S+ allows; room for 1`),
			MatchRegexp(`KubeadmControlPlane/shop +v1.35.0 +1 +1 +1 +Anyone`),
			MatchRegexp(`db +MachineDeployment/\S+ +v1.35.0 +2 +2 +2 +TenantCluster\n`),
			MatchRegexp(`web-a +MachineDeployment/\S+ +v1.35.0 +3 +3 +3 +Autoscaler \(1 to 3\)\n`),
			MatchRegexp(` Machine/\S+ +\S+ +1 +0 +- +Undeclared`),
			ContainSubstring("Tenantry runs no autoscaler for this cluster"),
		))
	})

	It("is described with what blocks it, and why its pools cannot balance", func(ctx context.Context) {
		standIn.Hold(PoolOf("shop", "web-a"))
		Expect(Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Workers[1].MachineType = "large" })).To(Succeed())
		Eventually(func() string { return tenantry(ctx, "describe", "shop").Out }).Should(And(
			MatchRegexp(`Ready=False \(WaitingForWorkers\): .*web-a`), MatchRegexp(`PoolsBalanceable=False \(PoolsDiffer\): .*large`)))
	})

	It("is told from one that does not exist, and its name is completed", func(ctx context.Context) {
		Expect(tenantry(ctx, "describe", "shp")).To(And(HaveField("Code", 2), HaveField("Err", ContainSubstring("has no TenantCluster shp"))))
		Expect(Tenantry(ctx, nil, "__complete", "describe", "-n", tenant.Namespace, "--kubeconfig", management.Kubeconfig, "").Out).To(MatchRegexp("(?m)^shop$"))
	})
})
