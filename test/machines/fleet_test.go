package machines

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/machines/management"
)

var _ = Describe("two clusters whose clients keep getting answers", Label("fleet"), Ordered, ContinueOnFailure, func() {
	var (
		profile       *tenancyv1.TenantProfile
		first, second *tenancyv1.TenantCluster
	)

	BeforeAll(func(ctx context.Context) {
		namespace := newNamespace(ctx)
		profile = create(ctx, copyOfShipped(ctx))
		first = create(ctx, newTenant(namespace, "first", profile).Version(management.PreviousVersion()).Pool("web", 1).Build())
		second = create(ctx, newTenant(namespace, "second", profile).Pool("web", 1).Build())
		for _, tenant := range []*tenancyv1.TenantCluster{first, second} {
			Eventually(ctx, live(ctx, tenant)).Should(fixtures.BeReady())
			connect(ctx, tenant).openShop(ctx)
		}
	})

	It("stop a bad profile edit at the first, and lose no machine by it or by its revert", func(ctx context.Context) {
		firstAnswered := connect(ctx, first).watchClient(ctx)
		secondAnswered := connect(ctx, second).watchClient(ctx)
		firstContainers := containers(ctx, first)
		secondContainers := containers(ctx, second)
		good := profile.Spec.DeepCopy()

		edit(ctx, profile, func(p *tenancyv1.TenantProfile) {
			editTemplate(&p.Spec.Bootstrap.Template.Spec, func(spec *bootstrapv1.KubeadmConfigTemplateSpec) {
				spec.Template.Spec.PreKubeadmCommands = []string{"false"}
			})
		})
		Eventually(ctx, containers).WithArguments(first).Should(HaveLen(len(firstContainers) + 1))
		Consistently(ctx, live(ctx, second)).Should(
			fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingForTurn)))
		Expect(live(ctx, first)()).NotTo(fixtures.BeReady())

		edit(ctx, profile, func(p *tenancyv1.TenantProfile) { p.Spec = *good })
		Eventually(ctx, containers).WithArguments(first).Should(ConsistOf(firstContainers))
		for _, tenant := range []*tenancyv1.TenantCluster{first, second} {
			Eventually(ctx, live(ctx, tenant)).Should(And(fixtures.BeReady(), fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionTrue)))
		}
		Expect(containers(ctx, second)).To(ConsistOf(secondContainers))
		firstAnswered()
		secondAnswered()
	})

	It("upgrade by one minor", func(ctx context.Context) {
		Expect(admin.Delete(ctx, second)).To(Succeed())
		cluster := connect(ctx, first)
		runs := func(version tenancyv1.Version) OmegaMatcher {
			return And(allReady(2), HaveEach(HaveField("Status.NodeInfo.KubeletVersion", string(version))))
		}
		Expect(cluster.nodes(ctx)()).To(runs(management.PreviousVersion()))
		answered := cluster.watchClient(ctx)

		edit(ctx, first, func(t *tenancyv1.TenantCluster) { t.Spec.Version = management.Version() })
		Eventually(ctx, live(ctx, first)).Should(And(fixtures.BeReady(), HaveField("Status.Version", string(management.Version()))))
		Eventually(ctx, cluster.nodes(ctx)).Should(runs(management.Version()))
		answered()
	})
})
