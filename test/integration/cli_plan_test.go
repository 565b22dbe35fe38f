package integration

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/preview"
	. "github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

var _ = Describe("tenantry plan", func() {
	var namespace string
	var profile *tenancyv1.TenantProfile
	BeforeEach(func(ctx context.Context) {
		namespace, profile = newNamespace(ctx), Profile().Build()
		startStandIn(management, namespace)
	})
	running := func(ctx context.Context, name string) *tenancyv1.TenantCluster {
		GinkgoHelper()
		tenant := create(ctx, Tenant(namespace, name, profile.Name).Pool("web", 2).AutoscaledPool("batch", 1, 5).Build())
		Eventually(Live(ctx, admin, tenant)).Should(BeReady())
		return tenant
	}
	// replacing gives, for each object whose machines go, its name without the hash and what the change waits for.
	replacing := func(cluster preview.Cluster) []string {
		out := []string{}
		for _, change := range cluster.Changes {
			if name := change.Name; change.ReplacesMachines {
				if change.Kind == "MachineDeployment" {
					name = name[:strings.LastIndex(name, "-")]
				}
				out = append(out, name+":"+string(change.WaitsFor))
			}
		}
		return out
	}
	expectAsForecast := func(ctx context.Context, tenant *tenancyv1.TenantCluster, before builtFields, cluster preview.Cluster) {
		GinkgoHelper()
		Expect(cluster.Changes).NotTo(BeEmpty())
		Eventually(func() []string { return readBuiltFields(ctx, tenant).since(before) }).Should(ConsistOf(forecastLines(cluster)))
		Eventually(Live(ctx, admin, tenant)).Should(BeReady())
		// Nothing is left to do, so nothing comes later that the forecast did not have.
		Eventually(func() int { _, ran := runPlan(ctx, tenant); return ran.Code }).Should(BeZero())
		Expect(readBuiltFields(ctx, tenant).since(before)).To(ConsistOf(forecastLines(cluster)))
	}

	It("forecasts each edit of a cluster, field by field", func(ctx context.Context) {
		create(ctx, profile)
		tenant := running(ctx, "shop")
		for _, c := range []struct {
			name     string
			edit     func(*tenancyv1.TenantClusterSpec)
			replaces []string
		}{
			{"a count and a bound", func(s *tenancyv1.TenantClusterSpec) {
				s.Workers[0].Replicas, s.Workers[1].Autoscaling.Min = new(int32(3)), 2
			}, []string{}},
			{"a role", func(s *tenancyv1.TenantClusterSpec) {
				s.Workers[0].Labels = tenancyv1.Labels{"node-role.kubernetes.io/web": ""}
			}, []string{}},
			{"a machine type", func(s *tenancyv1.TenantClusterSpec) { s.Workers[0].MachineType = "large" }, []string{"shop-web:"}},
			{"an upgrade", func(s *tenancyv1.TenantClusterSpec) { s.Version = "v1.36.0" }, []string{"shop:", "shop-batch:Upgrade", "shop-web:Upgrade"}},
			{"one pool for another", func(s *tenancyv1.TenantClusterSpec) { s.Workers[0].Name = "www" }, []string{"shop-web:Pools"}},
		} {
			By(c.name)
			before, edited := readBuiltFields(ctx, tenant), tenant.DeepCopy()
			c.edit(&edited.Spec)
			report, ran := runPlan(ctx, edited)
			Expect(ran.Code).To(Equal(1))
			Expect(replacing(report.Clusters[0])).To(Equal(c.replaces))
			Expect(Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { c.edit(&t.Spec) })).To(Succeed())
			expectAsForecast(ctx, tenant, before, report.Clusters[0])
		}
	})

	It("forecasts a changed profile for each cluster, with the turn that it waits for", func(ctx context.Context) {
		create(ctx, profile)
		tenants := []*tenancyv1.TenantCluster{running(ctx, "blog"), running(ctx, "shop"), create(ctx, Tenant(namespace, "wiki", profile.Name).Build())}
		Eventually(Live(ctx, admin, tenants[2])).Should(BeReady())
		edit := func(p *tenancyv1.TenantProfile) {
			p.Spec.Bootstrap.Template.Spec.Raw = []byte(`{"template":{"spec":{"preKubeadmCommands":["true"]}}}`)
		}
		edited := profile.DeepCopy()
		edit(edited)
		report, _ := runPlan(ctx, edited)
		Expect(report.Clusters).To(HaveExactElements(
			HaveField("Rollout", tenancyv1.RolloutWaiting), HaveField("Rollout", tenancyv1.RolloutWaiting), HaveField("Rollout", tenancyv1.RolloutUpToDate)))
		Expect(replacing(report.Clusters[1])).To(Equal([]string{"shop-batch:Turn", "shop-web:Turn"}))
		Expect(replacing(report.Clusters[2])).To(BeEmpty())
		text := Tenantry(ctx, []client.Object{edited}, "plan", "-f", "-", "--kubeconfig", management.Kubeconfig).Out
		Expect(text).To(And(ContainSubstring("it waits for its turn"), ContainSubstring("When its turn comes:"), ContainSubstring("2 of 3 clusters would change")))

		var before []builtFields
		for _, tenant := range tenants {
			before = append(before, readBuiltFields(ctx, tenant))
		}
		Expect(Edit(ctx, admin, profile, edit)).To(Succeed())
		for i, tenant := range tenants[:2] {
			expectAsForecast(ctx, tenant, before[i], report.Clusters[i])
		}
		Expect(report.Clusters[2].Changes).To(BeEmpty())
		Expect(readBuiltFields(ctx, tenants[2])).To(Equal(before[2]))
	})

	It("forecasts a new profile and cluster together", func(ctx context.Context) {
		tenant := Tenant(namespace, "shop", profile.Name).Pool("web", 2).Build()
		report, _ := runPlan(ctx, tenant, profile)
		create(ctx, profile)
		expectAsForecast(ctx, create(ctx, tenant), builtFields{}, report.Clusters[0])
	})

	It("refuses what the API server would, given what is there", func(ctx context.Context) {
		create(ctx, profile)
		tenant := running(ctx, "shop")
		refusal := func(objects ...client.Object) string {
			GinkgoHelper()
			ran := Tenantry(ctx, objects, "plan", "-f", "-", "--kubeconfig", management.Kubeconfig)
			Expect(ran.Code).To(Equal(2), ran.Out)
			return ran.Err
		}
		Expect(refusal(Tenant(namespace, "shop", "other").Build())).To(ContainSubstring("/shop: spec.profile: "))
		Expect(refusal(Tenant(namespace, "shop", profile.Name).Version("v1.34.0").Build())).To(ContainSubstring("/shop: spec.version: "))
		profile.Spec.Versions = profile.Spec.Versions[2:]
		Expect(refusal(profile)).To(And(ContainSubstring("spec.versions"), ContainSubstring(namespace+"/shop")))

		By("but not if the same files take the cluster off that version")
		tenant.Spec.Version = "v1.36.0"
		_, ran := runPlan(ctx, profile, tenant)
		Expect(ran.Code).To(Equal(1))
	})

	It("shows that an add-on changes, and nothing of its Secret", func(ctx context.Context) {
		secret, withAddon := secretAddon(namespace, "hunter2")
		withAddon(&profile.Spec)
		create(ctx, secret)
		create(ctx, profile)
		tenant := create(ctx, Tenant(namespace, "shop", profile.Name).Build())
		Eventually(func() builtFields { return readBuiltFields(ctx, tenant) }).Should(HaveKey(HavePrefix("ClusterResourceSet ")))

		edited, _ := secretAddon(namespace, "hunter3")
		report, ran := runPlan(ctx, edited)
		Expect(report.Edits).To(ConsistOf(HaveField("Name", "keys")))
		Expect(report.Clusters[0].Changes).To(ContainElement(And(HaveField("Kind", "Secret"), HaveField("Fields", ConsistOf(HaveField("Path", "data.manifest"))))))
		for _, text := range []string{"hunter", base64.StdEncoding.EncodeToString([]byte(`[{"apiVersion":`)), base64.StdEncoding.EncodeToString([]byte("{apiVersion:"))} {
			Expect(ran.Out + ran.Err).NotTo(ContainSubstring(text))
		}
	})

	It("works with the tenant's role, as describe does, and only reads", func(ctx context.Context) {
		create(ctx, profile)
		tenant := running(ctx, "shop")
		kubeconfig, err := management.ServiceAccountKubeconfig(ctx, namespace, "planner")
		Expect(err).NotTo(HaveOccurred())
		create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "planner"},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "tenantry-tenant"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: "planner"}},
		})
		log, err := management.Requests()
		Expect(err).NotTo(HaveOccurred())
		Eventually(func() Ran { return Tenantry(ctx, nil, "describe", "shop", "-n", namespace, "--kubeconfig", kubeconfig) }).Should(HaveField("Code", 0))

		_, ran := runPlanWith(ctx, kubeconfig, tenant)
		Expect(ran.Code).To(BeZero(), ran.Out)
		tenant.Spec.Workers[0].MachineType = "large"
		report, ran := runPlanWith(ctx, kubeconfig, tenant, Tenant(namespace, "wiki", profile.Name).Build())
		Expect(ran.Err).To(MatchRegexp("may not read: .*DevCluster.*Secret"))
		Expect(replacing(report.Clusters[0])).To(Equal([]string{"shop-web:"}))
		Expect(report.Clusters[1].Changes).To(ContainElement(HaveField("Kind", "Cluster")))

		requests, err := log.Read(func(r localcluster.Request) bool { return r.User.Name == "system:serviceaccount:"+namespace+":planner" })
		Expect(err).NotTo(HaveOccurred())
		Expect(requests).NotTo(BeEmpty())
		Expect(slices.ContainsFunc(requests, localcluster.Request.IsWrite)).To(BeFalse())
	})
})
