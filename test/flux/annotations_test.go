package flux

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = It("A pause and a skip last under Flux if they are set as the manual says, and not with kubectl's own field manager", func(ctx context.Context) {
	useFullStack(ctx)
	repository, kustomization := followRepository(ctx, "./clusters")
	namespace, profile := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team-a"}}, fixtures.Profile().Build()
	shop := fixtures.Tenant(namespace.Name, "shop", profile.Name)
	apply := func(label string) {
		GinkgoHelper()
		revision := commit(ctx, repository, namespace, profile, shop.Label("commit", label).Build())
		Eventually(fixtures.Live(ctx, management.Client, kustomization)).Should(HaveField("Object", HaveKeyWithValue("status", HaveKeyWithValue("lastAttemptedRevision", ContainSubstring(revision)))))
		Eventually(fixtures.Live(ctx, management.Client, shop.Build())).Should(HaveField("Labels", HaveKeyWithValue("commit", label)))
	}
	annotate := func(flags ...string) {
		GinkgoHelper()
		args := []string{"annotate", "tenantcluster", "shop", "-n", namespace.Name, clusterv1.PausedAnnotation + "=true", tenancyv1.TurnAnnotation + "=skip"}
		out, err := management.Kubectl(ctx, append(args, flags...)...)
		Expect(err).NotTo(HaveOccurred(), out)
	}
	live := fixtures.Live(ctx, management.Client, shop.Build())

	apply("first")
	annotate()
	apply("second")
	Expect(live()).To(HaveField("Annotations", Not(HaveKey(clusterv1.PausedAnnotation))))

	annotate("--field-manager=flux-client-side-apply")
	apply("third")
	Expect(live()).To(HaveField("Annotations", And(HaveKey(clusterv1.PausedAnnotation), HaveKey(tenancyv1.TurnAnnotation))))
})
