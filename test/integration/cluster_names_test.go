package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/providerspecs"
)

var _ = Describe("A cluster's name", Label("providers"), func() {
	var name string
	BeforeEach(func() { name = fixtures.UniqueName("shop") })

	profileWith := func(ctx context.Context, change func(*tenancyv1.TenantProfileSpec)) string {
		return create(ctx, fixtures.Profile().With(change).Build()).Name
	}
	unique := func(s *tenancyv1.TenantProfileSpec) { s.ClusterNames = "" }
	clusterOf := func(ctx context.Context, tenant *tenancyv1.TenantCluster) func() (*clusterv1.Cluster, error) {
		return fixtures.Live(ctx, admin, &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: tenant.Namespace, Name: tenant.Name}})
	}
	build := func(ctx context.Context, namespace, name, profile string) *clusterv1.Cluster {
		GinkgoHelper()
		cluster := clusterOf(ctx, create(ctx, fixtures.Tenant(namespace, name, profile).Build()))
		Eventually(cluster).ShouldNot(BeNil())
		live, err := cluster()
		Expect(err).NotTo(HaveOccurred())
		return live
	}

	It("is unique across namespaces and profiles by default, within one infrastructure kind", func(ctx context.Context) {
		first := build(ctx, newNamespace(ctx), name, profileWith(ctx, unique))
		second := fixtures.Tenant(newNamespace(ctx), name, profileWith(ctx, unique)).Build()
		Expect(admin.Create(ctx, second)).To(MatchError(ContainSubstring("metadata.name")))

		providerspecs.Install(ctx, admin, providerspecs.CRD("infrastructure", "ElsewhereCluster", "v1", "v1beta2", providerspecs.Open))
		build(ctx, newNamespace(ctx), name, profileWith(ctx, func(s *tenancyv1.TenantProfileSpec) {
			unique(s)
			s.Infrastructure.Template.APIVersion, s.Infrastructure.Template.Kind = "infrastructure.cluster.x-k8s.io/v1", "ElsewhereCluster"
		}))

		By("and is free again once its cluster has gone")
		Expect(admin.Delete(ctx, fixtures.Tenant(first.Namespace, name, "").Build())).To(Succeed())
		Eventually(func() error { return admin.Create(ctx, second) }).Should(Succeed())
	})

	It("goes to one of two clusters that were admitted before their profile", func(ctx context.Context) {
		profile := fixtures.Profile().With(unique).Build()
		a := create(ctx, fixtures.Tenant(newNamespace(ctx), name, profile.Name).Build())
		b := create(ctx, fixtures.Tenant(newNamespace(ctx), name, profile.Name).Build())
		create(ctx, profile)
		built := func() (count int) {
			for _, tenant := range []*tenancyv1.TenantCluster{a, b} {
				if _, err := clusterOf(ctx, tenant)(); err == nil {
					count++
				}
			}
			return count
		}
		Eventually(built).Should(Equal(1))
		Consistently(built).Should(Equal(1))
		loser := a
		if _, err := clusterOf(ctx, a)(); err == nil {
			loser = b
		}
		Eventually(fixtures.Live(ctx, admin, loser)).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict))
	})

	It("is within its profile's bounds, unless the cluster was built before them", func(ctx context.Context) {
		short := func(s *tenancyv1.TenantProfileSpec) { s.Limits.MaxClusterNameLength = new(int32(4)) }
		namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().Build())
		build(ctx, namespace, "built", profile.Name)
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { short(&p.Spec) })).To(Succeed())
		Eventually(func() error {
			return admin.Create(ctx, fixtures.Tenant(namespace, "later", profile.Name).Build(), client.DryRunAll)
		}).Should(MatchError(ContainSubstring("allows 4: use a shorter name")))
		built := fixtures.Tenant(namespace, "built", profile.Name).Pool("web", 1).Build()
		workers := built.Spec.Workers
		Expect(fixtures.Edit(ctx, admin, built, func(t *tenancyv1.TenantCluster) { t.Spec.Workers = workers })).To(Succeed())
		Eventually(fixtures.Pool(ctx, admin, built, "web")).Should(fixtures.HaveReplicas(1))

		By("and a cluster that came before its profile is not built")
		late := fixtures.Profile().With(short).Build()
		early := create(ctx, fixtures.Tenant(namespace, "early", late.Name).Build())
		create(ctx, late)
		Eventually(fixtures.Live(ctx, admin, early)).Should(fixtures.BeStalled(tenancyv1.ReasonInvalidSpec, fixtures.WithMessage("use a shorter name")))
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(early), &clusterv1.Cluster{})).To(MatchError(ContainSubstring("not found")))
	})

	It("may repeat with PerNamespace, where $(cluster.id) tells the clusters apart and outlasts them", func(ctx context.Context) {
		profile := profileWith(ctx, func(s *tenancyv1.TenantProfileSpec) {
			s.ClusterNames = tenancyv1.ClusterNamesPerNamespace
			s.ClusterMetadata.Labels = map[string]tenancyv1.MetadataValue{"id": "$(cluster.id)"}
		})
		first := build(ctx, newNamespace(ctx), name, profile)
		id := first.Labels["id"]
		Expect(id).To(MatchRegexp(`^[a-z0-9]{8,16}$`))
		Expect(build(ctx, newNamespace(ctx), name, profile).Labels).To(HaveKeyWithValue("id", Not(Equal(id))))
		Expect(build(ctx, first.Namespace, "other", profile).Labels).To(HaveKeyWithValue("id", Not(Equal(id))))

		again := fixtures.Tenant(first.Namespace, name, profile).Build()
		Expect(admin.Delete(ctx, again)).To(Succeed())
		Eventually(func() error { return admin.Create(ctx, again) }).Should(Succeed())
		Eventually(clusterOf(ctx, again)).Should(And(HaveField("UID", Not(Equal(first.UID))), HaveField("Labels", HaveKeyWithValue("id", id))))
	})
})
