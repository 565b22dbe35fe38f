package integration

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

var _ = Describe("A TenantCluster's status", func() {
	It("has the counts, the way in, the autoscaler's flags and the printer columns", func(ctx context.Context) {
		s := openShop(ctx, fixtures.Profile(), func(t *fixtures.TenantBuilder) *fixtures.TenantBuilder {
			return withWeb(t).ControlPlane(3).AutoscaledPool("batch", 0, 4)
		})
		Eventually(s.tenant(ctx)).Should(HaveField("Status.Nodes", Equal(&tenancyv1.NodesStatus{Limit: new(int32(20)), Desired: 5, Current: 5, Ready: 5})))
		status := current(s.tenant(ctx)).Status
		Expect(status.Workers).To(Equal([]tenancyv1.PoolStatus{
			{Name: "web", Desired: 2, Ready: 2, UpToDate: 2, Version: "v1.35.0"}, {Name: "batch", Version: "v1.35.0"},
		}))
		Expect(status.ControlPlaneEndpoint).To(Equal(fixtures.StandInEndpoint))
		Expect(status.KubeconfigSecretRef).To(Equal(tenancyv1.SecretKeyRef{Name: "shop-kubeconfig", Key: "value"}))
		Expect(status.Autoscaler.Args).To(ContainElements("--max-nodes-total=20", "--balancing-ignore-label=example.com/rack"))
		Expect(management.Kubectl(ctx, "get", "tenantclusters", "-n", s.Namespace)).To(MatchRegexp(
			`NAME +PROFILE +VERSION +READY +NODES +LIMIT +AGE\nshop +%s +v1.35.0 +True +5 +20 +\d`, s.Spec.Profile))
	})

	It("is not Ready until each part has rolled this generation out, and names the part", func(ctx context.Context) {
		s := openShop(ctx, fixtures.Profile(), withWeb)
		waitsFor := func(reason, text string) OmegaMatcher {
			return And(
				fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(reason), fixtures.WithMessage(text)),
				fixtures.HaveCondition(tenancyv1.ReconcilingCondition, metav1.ConditionTrue),
				fixtures.HaveCondition(tenancyv1.StalledCondition, metav1.ConditionFalse))
		}
		s.standIn.Hold(fixtures.ControlPlaneOf("shop"), fixtures.PoolOf("shop", "web"))
		s.standIn.Fail(fixtures.ClusterOf("shop"))
		Expect(fixtures.Edit(ctx, admin, s.TenantCluster, func(t *tenancyv1.TenantCluster) {
			t.Spec.ControlPlane.Replicas, t.Spec.Workers[0].Replicas = new(int32(3)), new(int32(4))
		})).To(Succeed())
		Eventually(s.tenant(ctx)).Should(waitsFor(tenancyv1.ReasonWaitingForControlPlane, "KubeadmControlPlane shop"))
		s.standIn.Release(fixtures.ControlPlaneOf("shop"))
		Eventually(s.tenant(ctx)).Should(waitsFor(tenancyv1.ReasonWaitingForWorkers, "pool web"))
		s.standIn.Release(fixtures.PoolOf("shop", "web"))
		Eventually(s.tenant(ctx)).Should(waitsFor(tenancyv1.ReasonWaitingForCluster, "Available"))
		s.standIn.Release(fixtures.ClusterOf("shop"))
		Eventually(s.tenant(ctx)).Should(fixtures.BeReady())
	})

	It("is not written again, nor is anything read, by a reconcile that finds nothing new", func(ctx context.Context) {
		s := openShop(ctx, fixtures.Profile(), withWeb)
		s.standIn.Fail(fixtures.PoolOf("shop", "web"))
		Eventually(s.tenant(ctx)).Should(And(HaveField("Status.Nodes.Ready", BeEquivalentTo(1)), HaveField("Annotations", HaveKey(tenancyv1.InitializedAnnotation))))
		settled := current(s.tenant(ctx))
		log := current(management.Requests)

		for i := range 3 {
			Expect(fixtures.Edit(ctx, admin, current(s.cluster(ctx)), func(c *clusterv1.Cluster) { c.Labels["poke"] = fmt.Sprint(i) })).To(Succeed())
		}
		Consistently(log.Read).WithArguments(func(r localcluster.Request) bool {
			return r.User.Name == localcluster.ManagerUser && r.Object.Namespace == s.Namespace
		}).Should(BeEmpty())
		Expect(s.tenant(ctx)()).To(HaveField("ResourceVersion", settled.ResourceVersion))
	})
})
