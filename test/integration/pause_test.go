package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("a paused cluster", Label("operations"), func() {
	DescribeTable("is not written to, and catches up afterwards",
		func(ctx context.Context, pause func(*scene, *tenancyv1.TenantCluster, bool) error) {
			s := newScene(ctx, fixtures.Profile())
			tenant := s.running(s.tenant("shop").Pool("web", 1).Pool("old", 1))
			Expect(pause(s, tenant, true)).To(Succeed())
			Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.PausedCondition, metav1.ConditionTrue))

			Expect(fixtures.Scale(ctx, admin, s.poolNow(tenant, "web"), 3)).To(Succeed())
			before := s.builtNow()
			Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[1].Name = "new" })).To(Succeed())
			Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonPaused)))
			Expect(s.built()).To(Equal(before))

			Expect(pause(s, tenant, false)).To(Succeed())
			Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), fixtures.HaveCondition(tenancyv1.PausedCondition, metav1.ConditionFalse)))
			Expect(fixtures.MachineDeployments(ctx, admin, tenant)()).To(And(HaveLen(2), HaveEach(fixtures.HaveReplicas(1))))
		},
		Entry("by its Cluster", func(s *scene, tenant *tenancyv1.TenantCluster, paused bool) error {
			return fixtures.SetPaused(s.ctx, admin, tenant, paused)
		}),
		Entry("by its annotation", func(s *scene, tenant *tenancyv1.TenantCluster, paused bool) error {
			return fixtures.Edit(s.ctx, admin, tenant, func(t *tenancyv1.TenantCluster) {
				if delete(t.Annotations, clusterv1.PausedAnnotation); paused {
					t.Annotations[clusterv1.PausedAnnotation] = ""
				}
			})
		}),
	)
})

var _ = DescribeTable("an initialised cluster is not built again until someone asks", Label("operations"),
	func(ctx context.Context, group, kind string) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		root := &unstructured.Unstructured{Object: map[string]any{"apiVersion": group + "/v1beta2", "kind": kind}}
		root.SetNamespace(s.namespace)
		root.SetName("shop")
		Expect(fixtures.DeleteGuarded(ctx, admin, root)).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.BeStalled(tenancyv1.ReasonRebuildRefused, fixtures.WithMessage(kind+" shop"), fixtures.WithMessage(tenancyv1.InitializedAnnotation)))
		Expect(s.built()).NotTo(HaveKey(kind + " shop"))
		if kind == clusterv1.ClusterKind {
			Eventually(s.built).Should(BeEmpty())
		}

		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { delete(t.Annotations, tenancyv1.InitializedAnnotation) })).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Annotations", HaveKey(tenancyv1.InitializedAnnotation))))
		Expect(s.built()).To(HaveKey(kind + " shop"))
	},
	Entry("without its Cluster", "cluster.x-k8s.io", "Cluster"),
	Entry("without its infrastructure cluster", "infrastructure.cluster.x-k8s.io", "DevCluster"),
	Entry("without its control plane", "controlplane.cluster.x-k8s.io", "KubeadmControlPlane"),
)
