package flux

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("Flux's prune, beside Cluster API's real controllers,", func() {
	It("takes no Machine from a cluster whose old files leave Git, with the manager up or down", func(ctx context.Context) {
		useFullStack(ctx)
		admin := management.Client
		repository, kustomization := followRepository(ctx, "./clusters")
		apply := func(objects ...client.Object) {
			GinkgoHelper()
			revision := commit(ctx, repository, objects...)
			Eventually(fixtures.Live(ctx, admin, kustomization)).Should(fixtures.HaveCondition("Ready", metav1.ConditionTrue, fixtures.WithMessage(revision)))
		}

		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team-a"}}
		plain := fixtures.PlainCluster(namespace.Name, "shop")
		web := plain.Workers("shop-web", 1)
		oldFiles := append(plain.Objects(), namespace)
		profile := fixtures.Profile().Build()
		tenant := fixtures.Tenant(namespace.Name, "shop", profile.Name).Workers(tenancyv1.Pool{Name: "web", MachineDeployments: []string{web.Name}}).
			With(fixtures.Protected).With(func(spec *tenancyv1.TenantClusterSpec) { spec.Adopt = true }).Build()
		apply(oldFiles...)
		Eventually(fixtures.Live(ctx, admin, web)).Should(HaveField("Status.ReadyReplicas", HaveValue(BeEquivalentTo(1))))
		Eventually(fixtures.Live(ctx, admin, plain.Cluster)).Should(fixtures.HaveCondition(clusterv1.AvailableCondition, metav1.ConditionTrue))
		before, err := fixtures.MachineUIDs(ctx, admin, tenant)()
		Expect(before, err).To(HaveLen(2))

		pruneOldFiles := func() {
			GinkgoHelper()
			commit(ctx, repository, profile, tenant)
			Eventually(fixtures.Live(ctx, admin, kustomization)).Should(fixtures.HaveCondition("Ready", metav1.ConditionFalse,
				fixtures.WithMessage("guards this Cluster"), fixtures.WithMessage("guards this KubeadmControlPlane"), fixtures.WithMessage("guards this DevCluster"),
				fixtures.WithMessage("guards this MachineDeployment"), fixtures.WithMessage("the namespace holds TenantCluster shop")))
			Consistently(fixtures.MachineUIDs(ctx, admin, tenant), "5s").Should(Equal(before))
		}
		By("replacing the files by a TenantCluster in one commit")
		pruneOldFiles()
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())

		By("pruning them once more, with no manager")
		Expect(management.Manager.Stop()).To(Succeed())
		apply(append(oldFiles, profile, tenant)...)
		pruneOldFiles()
	})
})
