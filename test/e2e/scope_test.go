package e2e

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("a fleet under the default scope", Label("operations", "fleet"), func() {
	It("stops a refused infrastructure field and a broken add-on source in the first stage, and the rest keep what they had", func(ctx context.Context) {
		type spec = tenancyv1.TenantProfileSpec
		const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: cni, namespace: default}, data: {mode: "
		namespace := newNamespace(ctx)
		source := create(ctx, fixtures.ManifestConfigMap(namespace, "cni", manifest+"old}}"))
		profile := create(ctx, fixtures.Profile().With(fixtures.Stages(0, "dev")).
			Addons(namespace, `[{name: cni, manifests: [{configMap: {namespace: PLATFORM, name: cni}}]}]`).Build())
		dev := create(ctx, fixtures.Tenant(namespace, "dev", profile.Name).Label(fixtures.StageLabel, "dev").Build())
		prod := create(ctx, fixtures.Tenant(namespace, "prod", profile.Name).Build())
		awaitReady(ctx, dev, prod)

		live, good := fixtures.Live(ctx, admin, profile), profile.Spec.DeepCopy()
		setSource := func(text string) {
			GinkgoHelper()
			Expect(fixtures.Edit(ctx, admin, source, func(c *corev1.ConfigMap) { c.Data[fixtures.ManifestKey] = text })).To(Succeed())
		}
		stopsAtDev := func(cause string) {
			GinkgoHelper()
			Eventually(live).Should(fixtures.BeStalled(tenancyv1.ReasonClusterStalled))
			Eventually(fixtures.RolloutStatus(ctx, management.Kubeconfig, profile.Name)).Should(
				And(ContainSubstring(namespace+"/dev has stalled"), ContainSubstring(cause)))
			Eventually(fixtures.Live(ctx, admin, prod)).Should(And(fixtures.BeReady(), HaveField("Status.Rollout.State", tenancyv1.RolloutWaiting)))
			editProfile(ctx, profile, func(s *spec) { s.Rollout.Windows = fixtures.WindowIn(12 * time.Hour) })
		}
		recovers := func() {
			GinkgoHelper()
			Eventually(live).Should(fixtures.HaveCondition(tenancyv1.UpToDateCondition, metav1.ConditionTrue))
			awaitReady(ctx, dev, prod)
			editProfile(ctx, profile, func(s *spec) { s.Rollout.Windows = nil })
		}

		By("misspelling a field of the infrastructure, and reverting that outside any window")
		editProfile(ctx, profile, func(s *spec) {
			s.Infrastructure.Template.Spec.Raw = []byte(`{"backend":{"inMemory":{}},"regoin":"eu"}`)
		})
		stopsAtDev("regoin")
		editProfile(ctx, profile, func(s *spec) { s.Infrastructure = good.Infrastructure })
		recovers()

		By("breaking the source, and deleting the Secret that delivers the add-on to the cluster that waits")
		setSource("{not yaml")
		stopsAtDev("add-on cni")
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: render.AddonSecretName("prod", "cni", "0")}}
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(secret), secret)).To(Succeed())
		Expect(admin.Delete(ctx, secret)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, secret)).Should(And(HaveField("UID", Not(Equal(secret.UID))), HaveField("Data", secret.Data)))
		setSource(manifest + "old}}")
		recovers()

		By("changing the source in a way that works")
		setSource(manifest + "new}}")
		Eventually(func() ([]corev1.Secret, error) {
			secrets := &corev1.SecretList{}
			err := admin.List(ctx, secrets, client.InNamespace(namespace), client.MatchingLabels{tenancyv1.AddonLabel: "cni"})
			return secrets.Items, err
		}).Should(And(HaveLen(4), HaveEach(HaveField("Data", ContainElement(ContainSubstring("new"))))))
	})
})
