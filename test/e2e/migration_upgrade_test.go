package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

var _ = Describe("an upgrade from v1.34 to v1.36", Serial, func() {
	It("goes on after a clusterctl move in the middle, which waits until the target has the same profile", func(ctx context.Context) {
		profile := create(ctx, fixtures.Profile().Build())
		tenant := create(ctx, fixtures.Tenant(newNamespace(ctx), "shop", profile.Name).Version("v1.34.0").Pool("web", 1).Build())
		awaitReady(ctx, tenant)
		// clusterctl refuses to move while a Machine boots, so the pool is paused until afterwards.
		pausePool := func(paused bool) {
			web, err := fixtures.Pool(ctx, admin, tenant, "web")()
			Expect(err).NotTo(HaveOccurred())
			Expect(fixtures.Edit(ctx, admin, web, func(md *clusterv1.MachineDeployment) { md.Spec.Paused = &paused })).To(Succeed())
		}
		pausePool(true)
		log := versionLog(ctx, tenant.Namespace)
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Version = "v1.36.0" })).To(Succeed())
		Eventually(fixtures.Pool(ctx, admin, tenant, "web")).WithTimeout(slow).Should(HaveField("Spec.Template.Spec.Version", "v1.35.0"))
		Expect(log()).To(Equal(twoMinors[:2]))

		relocate(ctx, func(target *localcluster.Cluster) {
			other := &tenancyv1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: profile.Name}, Spec: *profile.Spec.DeepCopy()}
			other.Spec.Bootstrap.Template.Spec.Raw = []byte(`{"template":{"spec":{"preKubeadmCommands":["true"]}}}`)
			Expect(target.Client.Create(ctx, other)).To(Succeed())
			Expect(clusterctlMove(ctx, tenant.Namespace, target)).To(MatchError(ContainSubstring("exists here with another spec")))

			Expect(fixtures.Edit(ctx, target.Client, other, func(p *tenancyv1.TenantProfile) { p.Spec = profile.Spec })).To(Succeed())
			Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed())
			Eventually(fixtures.Live(ctx, admin, fixtures.ClusterFor(tenant))).Should(fixtures.HaveCondition(clusterv1.PausedCondition, metav1.ConditionFalse))
			Expect(clusterctlMove(ctx, tenant.Namespace, target)).To(Succeed())
		})
		log = versionLog(ctx, tenant.Namespace)
		pausePool(false)
		Eventually(fixtures.Live(ctx, admin, tenant)).WithTimeout(slow).Should(runs("v1.36.0"))
		Eventually(log).Should(Equal(twoMinors[2:]))
	})
})
