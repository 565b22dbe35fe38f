package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("a plain cluster in a namespace of its own", Serial, Label("operations"), func() {
	It("is created, scaled and deleted while no manager runs, with no label set by anyone", func(ctx context.Context) {
		Expect(management.Manager.Stop()).To(Succeed())
		namespace := newNamespace(ctx)
		machines := fixtures.Machines(ctx, admin, client.InNamespace(namespace))
		running := HaveEach(HaveField("Status.Phase", "Running"))

		plain := fixtures.PlainCluster(namespace, "plain")
		pool := plain.Workers("plain-web", 0)
		Expect(plain.Apply(ctx, admin, "kubectl")).To(Succeed())
		Eventually(machines).Should(And(HaveLen(1), running))

		Expect(fixtures.Scale(ctx, admin, pool, 1)).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, plain.ControlPlane, 3, client.DryRunAll)).To(Succeed())
		Eventually(machines).Should(And(HaveLen(2), running))

		Expect(admin.Delete(ctx, plain.Cluster)).To(Succeed())
		awaitGone(ctx, plain.Cluster)
		Expect(machines()).To(BeEmpty())
		Expect(fixtures.Live(ctx, admin, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})()).To(
			HaveField("Labels", Equal(map[string]string{corev1.LabelMetadataName: namespace})))
	})
})
