package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("a fleet of five", Label("operations"), func() {
	It("stops a bad machine template at the first cluster, and recovers after a revert", func(ctx context.Context) {
		namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().Build())
		good := profile.Spec.DeepCopy()
		var tenants []*tenancyv1.TenantCluster
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			tenants = append(tenants, create(ctx, fixtures.Tenant(namespace, name, profile.Name).
				Workers(tenancyv1.Pool{Name: "web", MachineType: "large", Replicas: new(int32(1))}).Build()))
		}
		awaitReady(ctx, tenants...)
		var before []sets.Set[types.UID]
		for _, tenant := range tenants {
			before = append(before, machinesNow(ctx, tenant))
		}
		log := machineLog(ctx, admin, namespace)
		counts := func(want tenancyv1.ClusterCounts) OmegaMatcher {
			return And(HaveField("Status.ObservedGeneration", profile.Generation), HaveField("Status.Clusters", &want))
		}

		By("giving the profile a machine that never boots")
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { fixtures.BootTime("large", fixtures.NeverBoots)(&p.Spec) })).To(Succeed())
		Eventually(log).Should(HaveExactElements("+a/web"))
		Eventually(fixtures.Live(ctx, admin, profile)).Should(counts(tenancyv1.ClusterCounts{Total: 5, Rolling: 1, Waiting: 4}))
		for _, tenant := range tenants[1:] {
			Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(),
				fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForTurn))))
		}

		By("scaling one that waits, and repairing another")
		Expect(fixtures.Edit(ctx, admin, tenants[1], func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].Replicas = new(int32(2)) })).To(Succeed())
		drifted, err := fixtures.Pool(ctx, admin, tenants[2], "web")()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Edit(ctx, admin, drifted, func(md *clusterv1.MachineDeployment) { delete(md.Spec.Template.Labels, tenancyv1.ShapeLabel) })).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, drifted)).Should(HaveField("Spec.Template.ObjectMeta.Labels", HaveKey(tenancyv1.ShapeLabel)))
		awaitReady(ctx, tenants[1], tenants[2])

		By("reverting the profile")
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { p.Spec = *good })).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, profile)).Should(counts(tenancyv1.ClusterCounts{Total: 5, UpToDate: 5}))
		awaitReady(ctx, tenants...)
		Eventually(log).Should(HaveExactElements("+a/web", "+b/web", "-a/web"))
		for i, tenant := range tenants {
			if i == 1 {
				Expect(machinesNow(ctx, tenant).Intersection(before[i])).To(Equal(before[i]))
			} else {
				Expect(machinesNow(ctx, tenant)).To(Equal(before[i]), "the Machines of %s", tenant.Name)
			}
		}

		By("rolling a good template through two clusters in turn")
		for _, tenant := range tenants[1:4] {
			Expect(fixtures.SetPaused(ctx, admin, tenant, true)).To(Succeed())
			DeferCleanup(func(ctx context.Context) { Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed()) })
		}
		log = machineLog(ctx, admin, namespace)
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { fixtures.BootTime("large", "100ms")(&p.Spec) })).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, profile)).Should(counts(tenancyv1.ClusterCounts{Total: 5, UpToDate: 2, PassedOver: 3}))
		Eventually(log).Should(HaveExactElements("+a/web", "-a/web", "+e/web", "-e/web"))
	})
})
