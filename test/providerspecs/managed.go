package providerspecs

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

func (e env) describeManaged() {
	It("an EKS control plane, which reports two numbers, is rolled out and then upgraded before its pool", func(ctx context.Context) {
		profile := e.profile(ctx, eks.profile)
		c := e.build(ctx, profile, e.tenant(ctx, profile).Version("v1.34.0").Pool("web", 0))
		eks.comeUp(ctx, c)
		Expect(at(c.controlPlane(ctx).Object, "status.version")).To(Equal("1.34"))
		Eventually(c.live(ctx)).Should(waitFor(tenancyv1.ReasonWaitingForWorkers, tenancyv1.ReasonWaitingForCluster))

		Expect(fixtures.Edit(ctx, c.client, c.tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Version = "v1.35.0" })).To(Succeed())
		Eventually(c.field(ctx, "version")).Should(Equal("v1.35.0"))
		pool := fixtures.Pool(ctx, c.client, c.tenant, "web")
		Eventually(c.live(ctx)).Should(waitFor(tenancyv1.ReasonWaitingForControlPlane))
		Expect(pool()).To(HaveField("Spec.Template.Spec.Version", "v1.34.0"))

		eks.report(ctx, c)
		Eventually(pool).Should(HaveField("Spec.Template.Spec.Version", "v1.35.0"))
	})
}
