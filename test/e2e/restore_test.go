package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// It is Serial because the machine's one CAPD goes over to the new management cluster.
var _ = Describe("a restore into an empty API server", Label("operations", "restore"), Serial, func() {
	It("moves no count and replaces no Machine, though the profile has gone on", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		profile := create(ctx, fixtures.Profile().Limit(3).With(func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.MaxConcurrentClusters = new(int32(0)) }).Build())
		quota := create(ctx, fixtures.Quota(namespace, "cpu=6"))
		tenant := create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).FreePool("web").Build())
		pool := fixtures.Pool(ctx, admin, tenant, "web")
		Eventually(pool).Should(fixtures.HaveReplicas(1))
		web, err := pool()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Scale(ctx, admin, web, 2)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", int64(3))))
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { fixtures.BootTime("small", "1s")(&p.Spec) })).To(Succeed())
		waiting := HaveField("Status.Rollout.State", tenancyv1.RolloutWaiting)
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(waiting)

		restoreIntoNewManagementCluster(ctx, tenant)
		before, log := machinesNow(ctx, tenant), machineLog(ctx, admin, namespace)
		Expect(before).To(HaveLen(3))
		finishRestore(ctx, tenant)
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), waiting, HaveField("Status.Nodes.Ready", int64(3))))
		Expect(machinesNow(ctx, tenant)).To(Equal(before))
		Expect(log()).To(BeEmpty())
		Expect(fixtures.Pool(ctx, admin, tenant, "web")()).To(And(fixtures.HaveReplicas(2), HaveField("Generation", int64(1))))
		Eventually(fixtures.Live(ctx, admin, quota)).Should(And(fixtures.BeReady(), HaveField("Status.Summary", "cpu: 6/6")))
	})
})
