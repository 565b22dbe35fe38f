package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/kubeconfig"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

// kubeconfigOf is the Secret that Cluster API would write for a Cluster, once that exists. Its content is the Cluster's name.
func kubeconfigOf(ctx context.Context, tenant *tenancyv1.TenantCluster) *corev1.Secret {
	GinkgoHelper()
	cluster := fixtures.ClusterFor(tenant)
	Eventually(admin.Get).WithArguments(ctx, client.ObjectKeyFromObject(cluster), cluster).Should(Succeed())
	return kubeconfig.GenerateSecret(cluster, []byte(cluster.Name))
}

var _ = Describe("The Role tenantry-kubeconfigs", Label("self-service"), func() {
	var s *scene
	role := func() *rbacv1.Role { return &rbacv1.Role{ObjectMeta: s.named(tenancyv1.KubeconfigsRole)} }
	expectGrants := func(names ...string) {
		GinkgoHelper()
		var rules []rbacv1.PolicyRule
		if len(names) > 0 {
			rules = []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"get"}, ResourceNames: names}}
		}
		Eventually(fixtures.Live(s.ctx, admin, role())).Should(HaveField("Rules", Equal(rules)))
	}

	It("follows the namespace's clusters, is repaired, and goes with the last", func(ctx context.Context) {
		s = newScene(ctx, fixtures.Profile())
		a := s.running(s.tenant("a"))
		expectGrants()
		b := s.running(s.tenant("b"))
		create(ctx, kubeconfigOf(ctx, b))
		create(ctx, kubeconfigOf(ctx, a))
		expectGrants("a-kubeconfig", "b-kubeconfig")

		Expect(fixtures.Edit(ctx, admin, role(), func(r *rbacv1.Role) { r.Rules[0].ResourceNames = nil })).To(Succeed())
		expectGrants("a-kubeconfig", "b-kubeconfig")
		Expect(admin.Delete(ctx, role())).To(Succeed())
		expectGrants("a-kubeconfig", "b-kubeconfig")

		Expect(s.edit(b, func(spec *tenancyv1.TenantClusterSpec) { spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan })).To(Succeed())
		Expect(admin.Delete(ctx, b)).To(Succeed())
		s.expectGone(b)
		expectGrants("a-kubeconfig")

		By("leaving out the orphan, though a new TenantCluster has its name")
		b = create(ctx, s.tenant("b").Build())
		Eventually(s.live(b)).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict))
		Expect(admin.Delete(ctx, kubeconfigOf(ctx, a))).To(Succeed())
		expectGrants()

		Expect(admin.DeleteAllOf(ctx, a, client.InNamespace(s.namespace))).To(Succeed())
		s.expectGone(role())
	})

	It("is neither taken over nor deleted if someone else created it", func(ctx context.Context) {
		s = newScene(ctx, fixtures.Profile())
		theirs := create(ctx, role())
		tenant := s.running(s.tenant("shop"))
		create(ctx, kubeconfigOf(ctx, tenant))
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		s.expectGone(tenant)
		Consistently(fixtures.Live(ctx, admin, theirs), "1s").Should(HaveField("ResourceVersion", theirs.ResourceVersion))
	})

	It("leaves out another Secret that has a kubeconfig's name", func(ctx context.Context) {
		s = newScene(ctx, fixtures.Profile())
		for name, change := range map[string]func(*corev1.Secret){
			"unlabelled": func(secret *corev1.Secret) { secret.Labels = nil },
			"ownerless":  func(secret *corev1.Secret) { secret.OwnerReferences = nil },
			"shop-user":  func(secret *corev1.Secret) { secret.Labels[clusterv1.ClusterNameLabel] = "shop" },
			"resource":   func(secret *corev1.Secret) { secret.Labels[tenancyv1.ResourceLabel] = "credentials" },
			"anothers": func(secret *corev1.Secret) {
				secret.OwnerReferences = []metav1.OwnerReference{{APIVersion: tenancyv1.GroupVersion.String(), Kind: "TenantProfile", Name: s.profile.Name, UID: s.profile.UID}}
			},
		} {
			secret := kubeconfigOf(ctx, create(ctx, s.tenant(name).Build()))
			change(secret)
			create(ctx, secret)
		}
		secret := create(ctx, kubeconfigOf(ctx, create(ctx, s.tenant("shop").Build())))
		expectGrants("shop-kubeconfig")

		Expect(fixtures.Edit(ctx, admin, secret, func(live *corev1.Secret) { live.Labels = nil })).To(Succeed())
		expectGrants()
	})

	It("is what tenantry kubeconfig asks for", func(ctx context.Context) {
		s = newScene(ctx, fixtures.Profile())
		user, err := management.ServiceAccountKubeconfig(ctx, s.namespace, "member")
		Expect(err).NotTo(HaveOccurred())
		bind := func(kind, name string) {
			create(ctx, &rbacv1.RoleBinding{
				ObjectMeta: s.named(name), RoleRef: rbacv1.RoleRef{Kind: kind, Name: name},
				Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: s.namespace, Name: "member"}},
			})
		}
		run := func() fixtures.Ran {
			return fixtures.Tenantry(ctx, nil, "kubeconfig", "shop", "-n", s.namespace, "--kubeconfig", user)
		}
		fail := func(text string) OmegaMatcher {
			return And(HaveField("Code", 2), HaveField("Out", ""), HaveField("Err", ContainSubstring(text)))
		}

		bind("ClusterRole", "tenantry-tenant")
		Eventually(run).Should(fail("has no TenantCluster shop"))
		s.standIn.Hold(fixtures.ControlPlaneOf("shop"))
		tenant := create(ctx, s.tenant("shop").Build())
		Expect(run()).To(fail("has no kubeconfig yet"))
		create(ctx, kubeconfigOf(ctx, tenant))
		s.standIn.Release(fixtures.ControlPlaneOf("shop"))
		Eventually(run).Should(fail("ask for a binding to the Role tenantry-kubeconfigs"))
		bind("Role", tenancyv1.KubeconfigsRole)
		Eventually(run).Should(Equal(fixtures.Ran{Out: "shop"}))
	})
})
