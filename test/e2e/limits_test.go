package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("A cluster at its node limit", func() {
	var profile *tenancyv1.TenantProfile
	var tenant *tenancyv1.TenantCluster

	// machines waits until those with a label are so many, all with Nodes, and none of them is among the old ones.
	machines := func(ctx context.Context, label client.MatchingLabels, count int, old ...clusterv1.Machine) []clusterv1.Machine {
		GinkgoHelper()
		gone, list := sets.New[types.UID](), &clusterv1.MachineList{}
		for _, machine := range old {
			gone.Insert(machine.UID)
		}
		Eventually(func(g Gomega) {
			g.Expect(admin.List(ctx, list, client.InNamespace(tenant.Namespace), label)).To(Succeed())
			var running int
			for _, machine := range list.Items {
				if machine.Status.NodeRef.IsDefined() && machine.DeletionTimestamp.IsZero() && !gone.Has(machine.UID) {
					running++
				}
			}
			g.Expect([]int{running, len(list.Items)}).To(HaveEach(count), "the new running Machines with %v, and all of them", label)
		}).Should(Succeed())
		return list.Items
	}
	inPool := func(name string) client.MatchingLabels { return client.MatchingLabels{tenancyv1.PoolLabel: name} }
	inControlPlane := client.MatchingLabels{clusterv1.MachineControlPlaneLabel: ""}
	pool := func(ctx context.Context, name string) *clusterv1.MachineDeployment {
		GinkgoHelper()
		md, err := fixtures.Pool(ctx, admin, tenant, name)()
		Expect(err).NotTo(HaveOccurred())
		return md
	}
	declareUnhealthy := func(ctx context.Context, machine clusterv1.Machine) {
		GinkgoHelper()
		Expect(fixtures.Edit(ctx, admin, &machine, func(m *clusterv1.Machine) {
			metav1.SetMetaDataAnnotation(&m.ObjectMeta, clusterv1.RemediateMachineAnnotation, "")
		})).To(Succeed())
	}

	BeforeEach(func(ctx context.Context) {
		profile = create(ctx, fixtures.Profile().Limit(3).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.HealthCheck = &tenancyv1.HealthCheck{Checks: clusterv1.MachineHealthCheckChecks{NodeStartupTimeoutSeconds: new(int32(600))}}
		}).Build())
		tenant = create(ctx, fixtures.Tenant(newNamespace(ctx), "full", profile.Name).Pool("a", 1).Pool("b", 1).Build())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())
		Expect(fixtures.Scale(ctx, admin, pool(ctx, "a"), 2)).To(MatchError(ContainSubstring("allows 3")))
	})

	It("rolls out, is remediated, moves nodes between pools and scales down", func(ctx context.Context) {
		edit := func(change func(a, b *tenancyv1.Pool)) {
			GinkgoHelper()
			Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { change(&t.Spec.Workers[0], &t.Spec.Workers[1]) })).To(Succeed())
		}
		a, b := machines(ctx, inPool("a"), 1), machines(ctx, inPool("b"), 1)

		By("rolling one pool while the other is remediated")
		edit(func(a, _ *tenancyv1.Pool) { a.MachineType = "large" })
		declareUnhealthy(ctx, b[0])
		machines(ctx, inPool("a"), 1, a...)
		machines(ctx, inPool("b"), 1, b...)

		By("moving a node to the pool that comes first, in one edit")
		edit(func(a, b *tenancyv1.Pool) { a.Replicas, b.Replicas = new(int32(2)), new(int32(0)) })
		machines(ctx, inPool("a"), 2)
		machines(ctx, inPool("b"), 0)

		By("keeping its Machines when the limit is lowered under them")
		edit(func(a, _ *tenancyv1.Pool) { a.Replicas = nil })
		before, err := fixtures.MachineUIDs(ctx, admin, tenant)()
		Expect(err).NotTo(HaveOccurred())
		create(ctx, fixtures.NamespacedLimit(tenant.Namespace, profile.Name, 2))
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse))
		Consistently(fixtures.MachineUIDs(ctx, admin, tenant)).Should(Equal(before))

		By("scaling down")
		Expect(fixtures.Scale(ctx, admin, pool(ctx, "a"), 1)).To(Succeed())
		machines(ctx, inPool("a"), 1)
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionTrue)))
	})

	It("rolls out, is remediated and shrinks with the manager stopped, and does not grow", Serial, func(ctx context.Context) {
		controlPlane, a, b := machines(ctx, inControlPlane, 1), machines(ctx, inPool("a"), 1), machines(ctx, inPool("b"), 1)
		Expect(management.Manager.Stop()).To(Succeed())

		now := metav1.Now()
		Expect(fixtures.Edit(ctx, admin, pool(ctx, "a"), func(md *clusterv1.MachineDeployment) { md.Spec.Rollout.After = now })).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, &controlplanev1.KubeadmControlPlane{ObjectMeta: tenant.ObjectMeta},
			func(cp *controlplanev1.KubeadmControlPlane) { cp.Spec.Rollout.After = now })).To(Succeed())
		declareUnhealthy(ctx, b[0])
		machines(ctx, inPool("a"), 1, a...)
		machines(ctx, inPool("b"), 1, b...)

		Expect(fixtures.Scale(ctx, admin, pool(ctx, "b"), 0)).To(Succeed())
		machines(ctx, inPool("b"), 0)
		machines(ctx, inControlPlane, 1, controlPlane...)
		Expect(fixtures.Scale(ctx, admin, pool(ctx, "b"), 1)).To(MatchError(ContainSubstring("failed calling webhook")))
	})
})
