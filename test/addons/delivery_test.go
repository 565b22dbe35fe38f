package addons

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

// addonTenant is a tenant whose Cluster and ClusterResourceSets Cluster API's real controllers work on.
func addonTenant(namespace, profile string) *fixtures.TenantBuilder {
	return fixtures.Tenant(namespace, "shop", profile).Label(clusterv1.WatchLabel, localcluster.WatchFilter)
}

func haveAddonsApplied(status metav1.ConditionStatus, more ...OmegaMatcher) OmegaMatcher {
	return fixtures.HaveCondition(tenancyv1.AddonsAppliedCondition, status, more...)
}

func inDefault(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
}

func configMapDocument(name, data string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: %s}, data: {%s}}", name, data)
}

var _ = Describe("Add-on delivery", Ordered, func() {
	const hidden = "hunter2"
	var (
		workload            *localcluster.Cluster
		namespace, platform string
		profile             *tenancyv1.TenantProfile
		tenant              *tenancyv1.TenantCluster
	)
	delivered := func(ctx context.Context, name string) func() (*corev1.ConfigMap, error) {
		return fixtures.Live(ctx, workload.Client, &corev1.ConfigMap{ObjectMeta: inDefault(name)})
	}
	holding := func(key, value string) OmegaMatcher { return HaveField("Data", HaveKeyWithValue(key, value)) }
	settings := func(colour string) *corev1.ConfigMap {
		return fixtures.ManifestConfigMap(platform, "settings", configMapDocument("settings",
			`name: $(cluster.name), cidr: $(cluster.podCIDR), server: "https://$(cluster.endpoint.host):$(cluster.endpoint.port)", `+
				`odd: "a\u0085b\u007f<c>", colour: `+colour))
	}
	// Four sources of 0.8 MB. They hold few objects, since Cluster API sends the workload cluster 20 requests a second.
	bulk := func(source int) *corev1.ConfigMap {
		var documents []string
		for i := range 2 {
			documents = append(documents, configMapDocument(fmt.Sprintf("bulk-%d-%d", source, i), "k: "+strings.Repeat("x", 400_000)))
		}
		return fixtures.ManifestConfigMap(platform, fmt.Sprint("bulk-", source), documents...)
	}

	BeforeAll(func(ctx context.Context) {
		workload, namespace, platform = suite.Workload(ctx, localcluster.Options{}), newNamespace(ctx), newNamespace(ctx)
		create(ctx, settings("red"))
		create(ctx, fixtures.ManifestSecret(platform, "private", configMapDocument(hidden, "text: $(cluster.name)-"+hidden)))
		for source := range 4 {
			create(ctx, bulk(source))
		}
		profile = create(ctx, fixtures.Profile().With(fixtures.MachinesScope).Addons(platform, `
- {name: settings, substitute: true, manifests: [{configMap: {namespace: PLATFORM, name: settings}}]}
- {name: private, manifests: [{secret: {namespace: PLATFORM, name: private}}]}
- name: bulk
  manifests: [{configMap: {namespace: PLATFORM, name: bulk-0}}, {configMap: {namespace: PLATFORM, name: bulk-1}},
    {configMap: {namespace: PLATFORM, name: bulk-2}}, {configMap: {namespace: PLATFORM, name: bulk-3}}]`).Build())
		tenant = create(ctx, addonTenant(namespace, profile.Name).Pool("web", 0).Build())
	})

	It("waits for a value that is not known yet", func(ctx context.Context) {
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionFalse, fixtures.WithMessage("$(cluster.endpoint.host)")))
		sets := &addonsv1.ClusterResourceSetList{}
		Expect(admin.List(ctx, sets, client.InNamespace(namespace), client.MatchingLabels{tenancyv1.AddonLabel: "settings"})).To(Succeed())
		Expect(sets.Items).To(BeEmpty())
	})

	It("brings ConfigMaps, Secrets and several MiB to the cluster", func(ctx context.Context) {
		suite.Provision(ctx, management, workload, tenant)
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionTrue))
		Expect(delivered(ctx, "settings")()).To(HaveField("Data", Equal(map[string]string{
			"name": "shop", "cidr": "192.168.0.0/16", "server": workload.Config.Host, "odd": "a\u0085b\u007f<c>", "colour": "red",
		})))
		Expect(delivered(ctx, hidden)()).To(holding("text", "$(cluster.name)-"+hidden))
		for i := range 8 {
			got, err := delivered(ctx, fmt.Sprintf("bulk-%d-%d", i/2, i%2))()
			Expect(err).NotTo(HaveOccurred())
			Expect(strings.Count(got.Data["k"], "x")).To(Equal(400_000))
		}
	})

	It("carries a change of a source", func(ctx context.Context) {
		Expect(admin.Update(ctx, settings("blue"))).To(Succeed())
		Eventually(delivered(ctx, "settings")).Should(holding("colour", "blue"))
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionTrue))
	})

	It("writes nothing for a source that is only reworded, or for another field of the tenant", func(ctx context.Context) {
		since, err := management.Requests()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Edit(ctx, admin, settings(""), func(source *corev1.ConfigMap) {
			source.Data[fixtures.ManifestKey] = "# a comment\r\n" + source.Data[fixtures.ManifestKey]
		})).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.DeletionPolicy = tenancyv1.DeletionPolicyDelete })).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionTrue))
		Eventually(since.ManagerWrites).WithArguments(namespace).ShouldNot(BeEmpty(), "the status is audited after it is stored")
		Consistently(since.ManagerWrites).WithArguments(namespace).Should(HaveEach(HaveField("Object.Resource", BeElementOf("tenantclusters", "events"))))
	})

	It("puts back a delivery Secret that someone changed", func(ctx context.Context) {
		secrets := &corev1.SecretList{}
		Expect(admin.List(ctx, secrets, client.InNamespace(namespace), client.MatchingLabels{tenancyv1.AddonLabel: "private"})).To(Succeed())
		Expect(secrets.Items).To(HaveLen(1))
		want := secrets.Items[0].DeepCopy()
		Expect(fixtures.Edit(ctx, admin, &secrets.Items[0], func(s *corev1.Secret) {
			for key := range s.Data {
				s.Data[key] = []byte(configMapDocument(hidden, "text: changed"))
			}
		})).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, want)).Should(HaveField("Data", want.Data))
	})

	It("goes on scaling and repairing while a source is missing, and keeps what was delivered", func(ctx context.Context) {
		Expect(admin.Delete(ctx, settings(""))).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionFalse,
			fixtures.WithReason(tenancyv1.ReasonAddonBlocked), fixtures.WithMessage("ConfigMap "+platform+"/settings does not exist")))

		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].Replicas = new(int32(1)) })).To(Succeed())
		pool := fixtures.Pool(ctx, admin, tenant, "web")
		Eventually(pool).Should(fixtures.HaveReplicas(1))
		scaled, err := pool()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Scale(ctx, admin, scaled, 0)).To(Succeed())
		Eventually(pool).Should(fixtures.HaveReplicas(1))

		sets := &addonsv1.ClusterResourceSetList{}
		Expect(admin.List(ctx, sets, client.InNamespace(namespace))).To(Succeed())
		Expect(sets.Items).To(HaveLen(3))
		create(ctx, settings("green"))
		Eventually(delivered(ctx, "settings")).Should(holding("colour", "green"))
	})

	It("plans a change of a Secret without quoting it", func(ctx context.Context) {
		edited := fixtures.ManifestSecret(platform, "private", configMapDocument(hidden, "text: new-"+hidden))
		ran := fixtures.Tenantry(ctx, []client.Object{edited}, "plan", "-f", "-", "-o", "json", "--kubeconfig", management.Kubeconfig)
		Expect(ran.Out).To(ContainSubstring(render.AddonSecretName(tenant.Name, "private", "0")), ran.Err)
		Expect(ran.Out + ran.Err).NotTo(Or(ContainSubstring(hidden), MatchRegexp(`[A-Za-z0-9+/]{80}`)))
	})

	It("says so while the cluster refuses an object", func(ctx context.Context) {
		Expect(admin.Update(ctx, fixtures.ManifestSecret(platform, "private", configMapDocument("Not_"+hidden, "")))).To(Succeed())
		failed := haveAddonsApplied(metav1.ConditionFalse, fixtures.WithMessage("private"))
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(failed)
		Consistently(fixtures.Live(ctx, admin, tenant)).Should(And(failed, WithTransform(json.Marshal, Not(ContainSubstring(hidden)))))
	})

	It("quotes a Secret in no status, event or log", func(ctx context.Context) {
		Expect(admin.Update(ctx, fixtures.ManifestSecret(platform, "private", "a: *"+hidden))).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionFalse, fixtures.WithMessage("neither YAML nor JSON")))
		visible, err := management.Kubectl(ctx, "get", "-n", namespace, "-o", "yaml", "tenantclusters,events")
		Expect(err).NotTo(HaveOccurred())
		log, err := os.ReadFile(management.Dir + "/" + localcluster.ManagerName + ".log")
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.Contains(visible, hidden)).To(BeFalse(), "a status or an event quotes the Secret")
		Expect(strings.Contains(string(log), hidden)).To(BeFalse(), "the manager's log quotes the Secret")
	})

	It("removes the delivery of an add-on that leaves the profile, and prunes nothing in the cluster", func(ctx context.Context) {
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { p.Spec.Addons = p.Spec.Addons[:1] })).To(Succeed())
		Eventually(func(g Gomega) {
			secrets, sets := &corev1.SecretList{}, &addonsv1.ClusterResourceSetList{}
			g.Expect(admin.List(ctx, secrets, client.InNamespace(namespace), client.HasLabels{tenancyv1.AddonLabel})).To(Succeed())
			g.Expect(admin.List(ctx, sets, client.InNamespace(namespace))).To(Succeed())
			g.Expect([]int{len(secrets.Items), len(sets.Items)}).To(HaveEach(1))
		}).Should(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(haveAddonsApplied(metav1.ConditionTrue))
		Expect(delivered(ctx, hidden)()).To(HaveField("Name", hidden))
	})
})
