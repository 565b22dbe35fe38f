package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	apitypes "k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/providerspecs"
)

var _ = Describe("An autoscaled pool", Label("autoscaler"), func() {
	It("shows a refused scale-up on its TenantCluster, once for many", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().Limit(3))
		tenant := s.autoscaled()
		md := s.poolNow(tenant, "batch")
		Expect(fixtures.Scale(ctx, admin, md, 6, client.DryRunAll)).NotTo(Succeed())
		for range 10 {
			Expect(fixtures.Scale(ctx, admin, md, 3)).NotTo(Succeed())
		}
		once := ConsistOf(And(HaveField("Regarding.UID", tenant.UID), HaveField("Type", corev1.EventTypeWarning), HaveField("Series", BeNil()),
			HaveField("Note", And(HavePrefix("MachineDeployment "+md.Name), ContainSubstring("would need 4 nodes")))))
		Eventually(s.events("ScaleUpRefused")).Should(once)
		Consistently(s.events("ScaleUpRefused")).Should(once)
	})

	It("shows a quota's refusal too", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		md := s.poolNow(s.autoscaled(), "batch")
		s.create(fixtures.Quota(s.namespace, "nodes=2"))
		Eventually(func() error { return fixtures.Scale(ctx, admin, md, 2, client.DryRunAll) }).Should(MatchError(ContainSubstring("TenantQuota")))
		Expect(fixtures.Scale(ctx, admin, md, 2)).NotTo(Succeed())
		Eventually(s.events("ScaleUpRefused")).Should(ConsistOf(HaveField("Note", ContainSubstring("TenantQuota"))))
	})

	It("has the architecture that its provider reports on the machine template", func(ctx context.Context) {
		const kind = "ReportingMachineTemplate"
		providerspecs.Install(ctx, admin, providerspecs.CRD("infrastructure", kind, "v1beta2", "v1beta2", providerspecs.Open))
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) { spec.MachineTypes[0].Template.Kind = kind }))
		tenant := s.autoscaled()
		before := s.poolNow(tenant, "batch")
		template := &unstructured.Unstructured{}
		template.SetGroupVersionKind(s.profile.Spec.MachineTypes[0].Template.GroupVersionKind())
		template.SetNamespace(s.namespace)
		template.SetName(before.Spec.Template.Spec.InfrastructureRef.Name)
		Expect(admin.Status().Patch(ctx, template, client.RawPatch(apitypes.MergePatchType, []byte(`{"status":{"nodeInfo":{"architecture":"arm64"}}}`)))).To(Succeed())
		Eventually(s.pool(tenant, "batch")).Should(And(HaveField("Generation", before.Generation),
			HaveField("Annotations", HaveKeyWithValue("capacity.cluster-autoscaler.kubernetes.io/labels", ContainSubstring(",kubernetes.io/arch=arm64")))))
	})

	It("is said to balance only by shape, and a manifest's stale limit is noticed", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().Limit(5))
		tenant := s.running(s.tenant("shop").Workers(tenancyv1.Pool{Name: "batch", Autoscaling: &tenancyv1.Autoscaling{Max: 3}, FailureDomains: []string{"a", "b", "c"}}))
		Expect(s.live(tenant)()).To(fixtures.HaveCondition(tenancyv1.PoolsBalanceableCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonOnlyByShape)))
		Expect(s.tenantry("autoscaler", "manifest", "shop").Err).To(MatchRegexp("pool batch .* pass --by-shape"))
		Expect(s.tenantry("autoscaler", "manifest", "shop", "--by-shape").Err).To(BeEmpty())
		s.applyAutoscalerManifest("--by-shape")
		Expect(s.tenantry("describe", "shop").Out).To(ContainSubstring("Nothing blocks it."))

		Expect(s.editProfile(func(spec *tenancyv1.TenantProfileSpec) { spec.Limits.MaxNodesTotal = new(int32(7)) })).To(Succeed())
		Expect(s.tenantry("describe", "shop").Out).To(MatchRegexp(`StaleLimit.* a limit of 5 nodes, but the cluster has a limit of 7`))
		s.revise(deployAutoscaler)
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.PoolsBalanceableCondition, metav1.ConditionTrue))
	})

	It("moves once into its first bounds, with a warning, and is only reported when it is outside them later", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 4))
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) {
			spec.Workers[0] = tenancyv1.Pool{Name: "web", Autoscaling: &tenancyv1.Autoscaling{Min: 1, Max: 2}}
		})).To(Succeed())
		Expect(s.warnings.Take()).To(ConsistOf(ContainSubstring("move once, from 4 to 2"), ContainSubstring("removes 2 machines")))
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
		Expect(s.pool(tenant, "web")()).To(fixtures.HaveReplicas(2))

		Expect(fixtures.Scale(ctx, admin, s.poolNow(tenant, "web"), 4)).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.PoolsBalanceableCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonOutsideBounds)))
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].MinReadySeconds = new(int32(1)) })).To(Succeed())
		Expect(s.warnings.Take()).To(ConsistOf(ContainSubstring("stays at 4")))
		Eventually(s.live(tenant)).Should(fixtures.BeReady())
		Expect(s.pool(tenant, "web")()).To(fixtures.HaveReplicas(4))
	})
})
