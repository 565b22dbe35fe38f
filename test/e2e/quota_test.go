package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = It("A cluster at its quota is upgraded, and frees a larger type's room once its last machine has gone", Label("quota"), func(ctx context.Context) {
	namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().Build())
	quota := create(ctx, fixtures.Quota(namespace, "nodes=2", "cpu=10"))
	tenant := create(ctx, fixtures.Tenant(namespace, "full", profile.Name).Version("v1.34.0").Workers(tenancyv1.Pool{Name: "web", MachineType: "large"}).Build())
	live, liveQuota := fixtures.Live(ctx, admin, tenant), fixtures.Live(ctx, admin, quota)
	full := HaveField("Status.Summary", "nodes: 2/2, cpu: 10/10")
	Eventually(live).Should(fixtures.BeReady())
	Eventually(liveQuota).Should(And(fixtures.BeReady(), full))

	By("upgrading, since surge needs no room")
	Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Version = "v1.35.0" })).To(Succeed())
	Eventually(live).Should(And(fixtures.BeReady(), HaveField("Status.Workers", ConsistOf(HaveField("Version", "v1.35.0")))))

	By("changing to the small type, while a hook keeps the large machine from being deleted")
	machines := &clusterv1.MachineList{}
	Eventually(func() ([]clusterv1.Machine, error) {
		err := admin.List(ctx, machines, client.InNamespace(namespace), client.HasLabels{tenancyv1.PoolLabel})
		return machines.Items, err
	}).Should(HaveLen(1))
	const hook = clusterv1.PreDrainDeleteHookAnnotationPrefix + "/test"
	large := &machines.Items[0]
	Expect(fixtures.Edit(ctx, admin, large, func(m *clusterv1.Machine) { m.Annotations = map[string]string{hook: ""} })).To(Succeed())
	Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].MachineType = "small" })).To(Succeed())
	Eventually(fixtures.Live(ctx, admin, large)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
	Consistently(liveQuota, "4s").Should(full)
	Expect(fixtures.Edit(ctx, admin, large, func(m *clusterv1.Machine) { delete(m.Annotations, hook) })).To(Succeed())
	Eventually(liveQuota).Should(HaveField("Status.Summary", "nodes: 2/2, cpu: 4/10"))
})
