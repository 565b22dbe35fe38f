package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// Only here does KubeadmControlPlane have the webhook that would default a count that was dropped.
var _ = It("keeps a kubeadm control plane's count at every instant when the number is taken away", func(ctx context.Context) {
	tenant := create(ctx, fixtures.Tenant(newNamespace(ctx), "handed-over", create(ctx, fixtures.Profile().Build()).Name).ControlPlane(3).Build())
	controlPlane := fixtures.Live(ctx, admin, &controlplanev1.KubeadmControlPlane{ObjectMeta: tenant.ObjectMeta})
	Eventually(controlPlane).Should(Satisfy(fixtures.DeclaresReplicas))
	before, err := controlPlane()
	Expect(err).NotTo(HaveOccurred())

	Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.ControlPlane.Replicas = nil })).To(Succeed())
	Eventually(controlPlane).ShouldNot(Satisfy(fixtures.DeclaresReplicas))
	Expect(fixtures.CountsSince(ctx, admin, before)).To(HaveExactElements(int64(3)))
})
