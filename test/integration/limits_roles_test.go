package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("Node limits: the shipped roles", func() {
	var l *limited
	var namespace string
	notInTheRole := beRefusedSaying("is forbidden: User")
	orphan := func(t *tenancyv1.TenantCluster) { t.Spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan }
	readsAllButSecrets := func(ctx context.Context, user client.Client) {
		GinkgoHelper()
		for _, object := range []client.Object{l.tenant, l.profile, l.cluster(), l.controlPlane(), l.pools["a"]} {
			Expect(fixtures.Live(ctx, user, object)()).To(HaveField("UID", Not(BeEmpty())))
		}
		Expect(user.List(ctx, &tenancyv1.NamespacedTenantProfileList{}, client.InNamespace(namespace))).To(Succeed())
		Expect(user.List(ctx, &corev1.SecretList{}, client.InNamespace(namespace))).To(notInTheRole)
	}
	BeforeEach(func(ctx context.Context) {
		l = newLimited(ctx, 5, tenancyv1.Pool{Name: "a"})
		namespace = l.tenant.Namespace
	})

	It("let a tenant run its own clusters, within a limit that it cannot touch", func(ctx context.Context) {
		user := suite.ClientWithRole(ctx, management, namespace, "tenantry-tenant")
		namespaced := create(ctx, fixtures.NamespacedLimit(namespace, l.profile.Name, 4))
		l.awaitNodes(ctx, 2, 4)
		readsAllButSecrets(ctx, user)

		Expect(user.Create(ctx, fixtures.Tenant(namespace, "second", l.profile.Name).Build(), client.DryRunAll)).To(Succeed())
		Expect(fixtures.Scale(ctx, user, l.pools["a"], 3)).To(Succeed())
		Expect(fixtures.Scale(ctx, user, l.pools["a"], 4)).To(beRefusedSaying("allows 4"))
		Expect(fixtures.Scale(ctx, user, l.controlPlane(), 3)).To(beRefusedSaying("allows 4"))
		unguarded := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: l.tenant.Namespace, Verb: "patch", Group: "controlplane.cluster.x-k8s.io", Resource: "othercontrolplanes", Subresource: "scale",
		}}}
		Expect(user.Create(ctx, unguarded)).To(Succeed())
		Expect(unguarded.Status.Allowed).To(BeFalse(), "the webhook does not see the growth of other kinds")
		for _, err := range []error{
			user.Create(ctx, fixtures.Tenant("default", "second", l.profile.Name).Build()),
			user.Update(ctx, namespaced),
			user.Delete(ctx, namespaced),
			l.setLimit(ctx, user, nil),
			user.Update(ctx, l.pools["a"]),
			user.Create(ctx, l.byHand().deployment(nil)),
			user.Create(ctx, l.byHand().machine()),
			user.Status().Update(ctx, l.tenant),
		} {
			Expect(err).To(notInTheRole)
		}
		Expect(user.Delete(ctx, l.tenant)).To(Succeed())
	})

	It("give a tenant no way to keep a cluster without its TenantCluster", func(ctx context.Context) {
		user := suite.ClientWithRole(ctx, management, namespace, "tenantry-tenant")
		dropFinalizers := func(t *tenancyv1.TenantCluster) { t.Finalizers = nil }
		needsTheVerb := beRefusedSaying("manage-machines")

		Expect(fixtures.Edit(ctx, user, l.tenant, orphan)).To(needsTheVerb)
		Expect(fixtures.Edit(ctx, user, l.tenant, func(t *tenancyv1.TenantCluster) {
			metav1.SetMetaDataAnnotation(&t.ObjectMeta, clusterctlv1.DeleteForMoveAnnotation, "")
		})).To(needsTheVerb)
		Expect(user.Delete(ctx, l.tenant, client.PropagationPolicy(metav1.DeletePropagationOrphan))).To(beRefusedSaying("set deletionPolicy to Orphan"))

		By("nor by the mark of a restore")
		restored := fixtures.Tenant(namespace, "restored", l.profile.Name).Pool("a", 9).Build()
		restored.Annotations = map[string]string{tenancyv1.InitializedAnnotation: ""}
		Expect(user.Create(ctx, restored)).To(beRefusedSaying("allows 5"))

		By("nor by a delete between taking the finalizer off and its return")
		Eventually(func(g Gomega) {
			g.Expect(fixtures.Edit(ctx, user, l.tenant, dropFinalizers)).To(Succeed())
			g.Expect(user.Delete(ctx, l.tenant, client.DryRunAll)).To(needsTheVerb)
		}).Should(Succeed())
		Eventually(fixtures.Live(ctx, admin, l.tenant)).Should(HaveField("Finalizers", ContainElement(tenancyv1.Finalizer)))

		By("nor by taking it off while the cluster is still there")
		Expect(fixtures.Edit(ctx, admin, l.cluster(), func(c *clusterv1.Cluster) { c.Finalizers = append(c.Finalizers, "example.com/hold") })).To(Succeed())
		Expect(user.Delete(ctx, l.tenant)).To(Succeed())
		Expect(fixtures.Edit(ctx, user, l.tenant, dropFinalizers)).To(needsTheVerb)
		Expect(fixtures.Edit(ctx, user, l.tenant, orphan)).To(needsTheVerb)
	})

	It("let a viewer read, and change nothing", func(ctx context.Context) {
		user := suite.ClientWithRole(ctx, management, namespace, "tenantry-viewer")
		readsAllButSecrets(ctx, user)
		for _, err := range []error{
			user.Create(ctx, fixtures.Tenant(namespace, "second", l.profile.Name).Build()),
			user.Update(ctx, l.tenant),
			user.Delete(ctx, l.tenant),
			user.Create(ctx, fixtures.NamespacedLimit(namespace, l.profile.Name, 4)),
			fixtures.Scale(ctx, user, l.pools["a"], 0),
		} {
			Expect(err).To(notInTheRole)
		}
	})

	It("let an admin set limits and let a cluster go, but not pass a limit", func(ctx context.Context) {
		config, err := management.ServiceAccountConfig(ctx, namespace, "platform")
		Expect(err).NotTo(HaveOccurred())
		user, err := localcluster.NewClient(config)
		Expect(err).NotTo(HaveOccurred())
		create(ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: namespace},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "tenantry-admin"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: "platform"}},
		})
		Eventually(func() error { return user.Create(ctx, fixtures.Profile().Build(), client.DryRunAll) }).Should(Succeed())
		readsAllButSecrets(ctx, user)

		Expect(fixtures.Scale(ctx, user, l.pools["a"], 5)).To(beRefusedSaying("allows 5"))
		Expect(l.setLimit(ctx, user, new(int32(6)))).To(Succeed())
		Expect(fixtures.Scale(ctx, user, l.pools["a"], 5)).To(Succeed())
		Expect(fixtures.Edit(ctx, user, l.tenant, orphan)).To(Succeed())
		Expect(user.Delete(ctx, &tenancyv1.TenantProfileRevision{ObjectMeta: metav1.ObjectMeta{Name: "any"}})).To(notInTheRole)
	})
})
