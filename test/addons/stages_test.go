package addons

import (
	"context"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("The stages of an add-on", Ordered, func() {
	const (
		hook = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: widgets},
			webhooks: [{name: widgets.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: default, name: widgets}},
			rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]}]}`
		emptyKeyFirst = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: csi}\nrules:\n" +
			"rules: [{apiGroups: [''], resources: [nodes], verbs: [get]}]"
	)
	claim := func(name, version string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: default, name: %s, labels: {version: %s}},
			spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, name, version)
	}
	var (
		workload *localcluster.Cluster
		platform string
		tenant   *tenancyv1.TenantCluster
	)
	// change writes the source. A ConfigMap with the step's name shows when the change has arrived.
	change := func(ctx context.Context, step string, documents ...string) {
		GinkgoHelper()
		documents = append(documents, configMapDocument("step", "step: "+step))
		Expect(admin.Update(ctx, fixtures.ManifestConfigMap(platform, "app", documents...))).To(Succeed())
		Eventually(fixtures.Live(ctx, workload.Client, &corev1.ConfigMap{ObjectMeta: inDefault("step")})).Should(HaveField("Data", HaveKeyWithValue("step", step)))
	}
	deliver := func(ctx context.Context, step string, documents ...string) {
		GinkgoHelper()
		change(ctx, step, documents...)
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionTrue))
	}

	BeforeAll(func(ctx context.Context) {
		workload, platform = suite.Workload(ctx, localcluster.Options{}), newNamespace(ctx)
		create(ctx, fixtures.ManifestConfigMap(platform, "app", configMapDocument("step", "step: first")))
		profile := create(ctx, fixtures.Profile().With(fixtures.MachinesScope).Addons(platform, `[{name: app, manifests: [{configMap: {namespace: PLATFORM, name: app}}]}]`).Build())
		tenant = create(ctx, addonTenant(newNamespace(ctx), profile.Name).Build())
		suite.Provision(ctx, management, workload, tenant)
	})

	It("leave a webhook's injected CA alone when a Job comes and goes", func(ctx context.Context) {
		deliver(ctx, "hook", hook)
		webhook := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "widgets"}}
		Eventually(func() error {
			return fixtures.Edit(ctx, workload.Client, webhook, func(w *admissionv1.ValidatingWebhookConfiguration) {
				w.Webhooks[0].ClientConfig.CABundle = []byte("injected")
			})
		}).Should(Succeed())

		deliver(ctx, "job", hook, workloadDocument("Job", "migrate", "", ""))
		Eventually(func() ([]batchv1.Job, error) {
			jobs := &batchv1.JobList{}
			err := workload.Client.List(ctx, jobs)
			return jobs.Items, err
		}).Should(HaveLen(1))
		deliver(ctx, "no-job", hook)
		Consistently(fixtures.Live(ctx, workload.Client, webhook)).Should(HaveField("ResourceVersion", webhook.ResourceVersion))
	})

	It("apply a claim once, so that a bound one does not refuse every later change", func(ctx context.Context) {
		deliver(ctx, "claim", claim("data", "v1"))
		data := &corev1.PersistentVolumeClaim{ObjectMeta: inDefault("data")}
		Eventually(func() error {
			return fixtures.Edit(ctx, workload.Client, data, func(c *corev1.PersistentVolumeClaim) { c.Spec.VolumeName = "disk" })
		}).Should(Succeed())

		deliver(ctx, "relabel", claim("data", "v2"))
		deliver(ctx, "second-claim", claim("data", "v2"), claim("logs", "v2"))
		Eventually(fixtures.Live(ctx, workload.Client, &corev1.PersistentVolumeClaim{ObjectMeta: inDefault("logs")})).Should(HaveField("Labels", HaveKey("version")))
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionTrue))
		Expect(fixtures.Live(ctx, workload.Client, data)()).To(HaveField("ResourceVersion", data.ResourceVersion))
	})

	It("are recorded as applied, though the removal of the claims' ClusterResourceSet has undone the record", func(ctx context.Context) {
		const hold = "example.com/hold"
		sets := &addonsv1.ClusterResourceSetList{}
		Expect(admin.List(ctx, sets, client.InNamespace(tenant.Namespace))).To(Succeed())
		i := slices.IndexFunc(sets.Items, func(set addonsv1.ClusterResourceSet) bool {
			return set.Spec.Strategy == string(addonsv1.ClusterResourceSetStrategyApplyOnce)
		})
		once := &sets.Items[i]
		Expect(fixtures.Edit(ctx, admin, once, func(set *addonsv1.ClusterResourceSet) { controllerutil.AddFinalizer(set, hold) })).To(Succeed())
		binding := &addonsv1.ClusterResourceSetBinding{}
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(tenant), binding)).To(Succeed())
		stale := binding.DeepCopy()
		stale.RemoveBinding(once)

		// Cluster API may undo the record by itself here, and it is not made again while this spec holds the set.
		change(ctx, "no-claims")
		Eventually(fixtures.Live(ctx, admin, once)).Should(HaveField("Finalizers", ConsistOf(hold)))
		// This is what Cluster API writes when its cache has yet to show the delivery.
		Expect(fixtures.Edit(ctx, admin, binding, func(b *addonsv1.ClusterResourceSetBinding) { b.Spec = stale.Spec })).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, once, func(set *addonsv1.ClusterResourceSet) { controllerutil.RemoveFinalizer(set, hold) })).To(Succeed())

		Eventually(fixtures.Live(ctx, admin, binding)).ShouldNot(HaveField("Spec", stale.Spec))
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionTrue))
	})

	It("take a key that is left empty and then set", func(ctx context.Context) {
		deliver(ctx, "role", emptyKeyFirst)
		Eventually(fixtures.Live(ctx, workload.Client, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "csi"}})).Should(HaveField("Rules", HaveLen(1)))
	})
})
