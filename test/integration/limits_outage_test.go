package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("Node limits: with the manager stopped", Serial, Ordered, func() {
	var l *limited
	var md *clusterv1.MachineDeployment
	var quota *tenancyv1.TenantQuota
	var tenant, clusterAPI client.Client
	unanswered := beRefusedSaying("failed calling webhook", tenancyv1.GroupVersion.Group)
	surge := func(value string) func(*clusterv1.MachineDeployment) {
		return func(md *clusterv1.MachineDeployment) {
			md.Spec.Rollout.Strategy.RollingUpdate.MaxSurge = new(intstr.Parse(value))
		}
	}

	BeforeAll(func(ctx context.Context) {
		l = newLimited(ctx, 20, tenancyv1.Pool{Name: "a", Replicas: new(int32(3)), Rollout: tenancyv1.PoolRollout{MaxSurge: new(intstr.FromInt32(2))}})
		md = l.pools["a"]
		quota = create(ctx, fixtures.Quota(md.Namespace, "nodes=50"))
		Eventually(fixtures.Live(ctx, admin, quota)).Should(fixtures.BeReady())
		tenant = suite.ClientWithRole(ctx, management, md.Namespace, "tenantry-tenant")
		config, err := management.ServiceAccountConfig(ctx, "capi-system", "capi-manager")
		Expect(err).NotTo(HaveOccurred())
		clusterAPI, err = localcluster.NewClient(config)
		Expect(err).NotTo(HaveOccurred())
		Expect(management.Manager.Stop()).To(Succeed())
	})

	It("refuses growth, though there is room", func(ctx context.Context) {
		hand := l.byHand()
		for _, err := range []error{
			fixtures.Scale(ctx, admin, md, 4),
			fixtures.Scale(ctx, admin, l.controlPlane(), 3),
			fixtures.Edit(ctx, admin, md, surge("3")),
			fixtures.Edit(ctx, admin, md, surge("100%")),
			admin.Create(ctx, hand.deployment(nil)),
			admin.Create(ctx, hand.pool(nil)),
			admin.Create(ctx, hand.set(nil)),
			admin.Create(ctx, hand.machine()),
			fixtures.Edit(ctx, tenant, l.tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].Replicas = new(int32(4)) }),
			l.setLimit(ctx, admin, nil),
			fixtures.Edit(ctx, admin, quota, func(q *tenancyv1.TenantQuota) { q.Spec.Hard = fixtures.Resources("nodes=60") }),
			fixtures.Edit(ctx, admin, md, func(md *clusterv1.MachineDeployment) { delete(md.Annotations, tenancyv1.CapacityAnnotation) }),
		} {
			Expect(err).To(unanswered)
		}
	})

	It("lets Cluster API write, roll out and remediate", func(ctx context.Context) {
		Expect(fixtures.Edit(ctx, clusterAPI, md, func(md *clusterv1.MachineDeployment) {
			md.Finalizers, md.Spec.Rollout.After = []string{clusterv1.MachineDeploymentFinalizer}, metav1.Now()
		})).To(Succeed())
		md.Status.Replicas = new(int32(3))
		Expect(clusterAPI.Status().Update(ctx, md)).To(Succeed())
		Expect(fixtures.Edit(ctx, clusterAPI, l.controlPlane(), func(cp *controlplanev1.KubeadmControlPlane) { cp.Labels["seen"] = "yes" })).To(Succeed())

		set := controlledBy("MachineDeployment", md, l.byHand().set(new(int32(1))))
		Expect(clusterAPI.Create(ctx, set)).To(Succeed())
		Expect(fixtures.Edit(ctx, clusterAPI, set, func(s *clusterv1.MachineSet) { s.Spec.Replicas = new(int32(2)) })).To(Succeed())
		machine := controlledBy("MachineSet", set, l.byHand().machine())
		Expect(clusterAPI.Create(ctx, machine)).To(Succeed())
		Expect(fixtures.Edit(ctx, clusterAPI, machine, func(m *clusterv1.Machine) { m.Spec.ProviderID = "in-memory://a" })).To(Succeed())
		Expect(clusterAPI.Delete(ctx, machine)).To(Succeed())
	})

	It("lets anyone shrink, and change metadata", func(ctx context.Context) {
		Expect(fixtures.Scale(ctx, tenant, md, 2)).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, md, func(md *clusterv1.MachineDeployment) { md.Spec.Replicas = new(int32(1)) })).To(Succeed())
		Expect(fixtures.Scale(ctx, tenant, md, 0)).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, md, surge("1"))).To(Succeed())
		Expect(fixtures.Edit(ctx, tenant, l.tenant, func(t *tenancyv1.TenantCluster) { t.Labels = map[string]string{"seen": "yes"} })).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, l.profile, func(p *tenancyv1.TenantProfile) { p.Labels = map[string]string{"seen": "yes"} })).To(Succeed())
		Expect(tenant.Delete(ctx, l.tenant, client.DryRunAll)).To(Succeed())
		Expect(admin.Delete(ctx, quota, client.DryRunAll)).To(Succeed())
		Expect(fixtures.Scale(ctx, tenant, md, 1)).To(unanswered)
	})

	It("has a way out, which shows once the manager is back", func(ctx context.Context) {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: md.Namespace}}
		Expect(fixtures.Edit(ctx, admin, namespace, func(n *corev1.Namespace) { n.Labels[tenancyv1.LimitsLabel] = tenancyv1.LimitsExempt })).To(Succeed())
		Eventually(func() error { return fixtures.Scale(ctx, tenant, md, 3) }).Should(Succeed())
		create(ctx, l.byHand().deployment(new(int32(16))))

		Expect(management.Manager.Start(ctx)).To(Succeed())
		exempt := fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonNamespaceExempt))
		Eventually(fixtures.Live(ctx, admin, l.tenant)).Should(exempt)
		Eventually(fixtures.Live(ctx, admin, quota)).Should(And(exempt, use("nodes: 20/50")))
		Expect(fixtures.Edit(ctx, admin, namespace, func(n *corev1.Namespace) { delete(n.Labels, tenancyv1.LimitsLabel) })).To(Succeed())
		Eventually(func() error { return admin.Create(ctx, l.byHand().deployment(nil), client.DryRunAll) }).Should(beRefusedSaying("allows 20"))
	})
})
