package integration

import (
	"context"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

func namespaceNamed(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func beManaged() OmegaMatcher { return HaveField("Labels", HaveKey(tenancyv1.ManagedLabel)) }

var _ = Describe("Other people's namespaces", func() {
	It("are left alone by every webhook that fails closed, whose twin comes before it", func(ctx context.Context) {
		configuration := &registrationv1.ValidatingWebhookConfiguration{}
		Expect(admin.Get(ctx, client.ObjectKey{Name: "tenantry-validating-webhook-configuration"}, configuration)).To(Succeed())
		selects := func(hook registrationv1.ValidatingWebhook, namespace labels.Set) bool {
			selector, err := metav1.LabelSelectorAsSelector(hook.NamespaceSelector)
			Expect(err).NotTo(HaveOccurred())
			return selector.Matches(namespace)
		}
		onClusterAPI := func(rule registrationv1.RuleWithOperations) bool {
			return slices.ContainsFunc(rule.APIGroups, func(group string) bool {
				return strings.HasSuffix(group, clusterv1.GroupVersion.Group) && group != tenancyv1.GroupVersion.Group
			})
		}
		var checked []string
		for i, hook := range configuration.Webhooks {
			if *hook.FailurePolicy != registrationv1.Fail || !slices.ContainsFunc(hook.Rules, onClusterAPI) {
				continue
			}
			Expect(selects(hook, labels.Set{})).To(BeFalse(), "%s fails closed without the label", hook.Name)
			Expect(selects(hook, labels.Set{tenancyv1.ManagedLabel: "true"})).To(BeTrue(), hook.Name)
			Expect(configuration.Webhooks[:i]).To(ContainElement(And(
				HaveField("ClientConfig", hook.ClientConfig), HaveField("Rules", hook.Rules), HaveField("MatchConditions", hook.MatchConditions),
				HaveField("FailurePolicy", HaveValue(Equal(registrationv1.Ignore))),
				Satisfy(func(twin registrationv1.ValidatingWebhook) bool { return selects(twin, labels.Set{}) }),
			)), hook.Name)
			checked = append(checked, hook.Name)
		}
		Expect(checked).To(ContainElements(HavePrefix("growth."), HavePrefix("machines.")))
	})

	It("have no label, which comes with a TenantCluster, is put back, and goes with the last cluster", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		namespace := fixtures.Live(ctx, admin, namespaceNamed(s.namespace))
		unlabel := func() {
			GinkgoHelper()
			Expect(fixtures.Edit(ctx, admin, namespaceNamed(s.namespace), func(n *corev1.Namespace) { delete(n.Labels, tenancyv1.ManagedLabel) })).To(Succeed())
		}

		By("bringing a paused cluster that has run before, as a move does")
		moved := s.tenant("moved").Build()
		moved.Annotations = map[string]string{tenancyv1.InitializedAnnotation: "true", clusterv1.PausedAnnotation: ""}
		Expect(namespace()).NotTo(beManaged())
		s.create(moved)
		Eventually(namespace).Should(beManaged())
		unlabel()
		Eventually(namespace).Should(beManaged())
		Expect(admin.Delete(ctx, moved)).To(Succeed())
		Eventually(namespace).ShouldNot(beManaged())

		By("orphaning a cluster")
		shop := s.running(s.tenant("shop").With(func(spec *tenancyv1.TenantClusterSpec) { spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan }))
		Expect(admin.Delete(ctx, shop)).To(Succeed())
		s.expectGone(shop)
		unlabel()
		Eventually(namespace).Should(beManaged())
		Expect(admin.Delete(ctx, fixtures.ClusterFor(shop))).To(Succeed())
		Eventually(namespace).ShouldNot(beManaged())
	})

	It("get nothing built while the label is refused, and the limit holds without it", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().Limit(3))
		policy := create(ctx, &registrationv1.ValidatingAdmissionPolicy{
			ObjectMeta: metav1.ObjectMeta{Name: s.namespace},
			Spec: registrationv1.ValidatingAdmissionPolicySpec{
				MatchConstraints: &registrationv1.MatchResources{ResourceRules: []registrationv1.NamedRuleWithOperations{{
					ResourceNames: []string{s.namespace},
					RuleWithOperations: registrationv1.RuleWithOperations{
						Operations: []registrationv1.OperationType{registrationv1.Update},
						Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"namespaces"}},
					},
				}}},
				Validations: []registrationv1.Validation{{Expression: "false", Message: "namespaces are frozen"}},
			},
		})
		binding := create(ctx, &registrationv1.ValidatingAdmissionPolicyBinding{
			ObjectMeta: metav1.ObjectMeta{Name: policy.Name},
			Spec:       registrationv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: policy.Name, ValidationActions: []registrationv1.ValidationAction{registrationv1.Deny}},
		})
		Eventually(func() error {
			return fixtures.Edit(ctx, admin, namespaceNamed(s.namespace), func(*corev1.Namespace) {}, client.DryRunAll)
		}).Should(beRefusedSaying("frozen"))

		shop := create(ctx, s.tenant("shop").Build())
		Eventually(s.live(shop)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithMessage(tenancyv1.ManagedLabel)))
		Expect(s.built()).To(BeEmpty())
		pool := create(ctx, byHand{s.namespace, shop.Name}.deployment(new(int32(0))))
		Expect(fixtures.Scale(ctx, admin, pool, 4)).To(beRefusedSaying("growth-elsewhere", "allows 3"))

		Expect(admin.Delete(ctx, pool)).To(Succeed())
		Expect(admin.Delete(ctx, binding)).To(Succeed())
		Expect(admin.Delete(ctx, policy)).To(Succeed())
		Eventually(s.live(shop)).Should(fixtures.BeReady())
	})

	It("never pass a limit in a race during which each gets its first TenantCluster", func(ctx context.Context) {
		const limit, namespaces = 3, 10
		profile := create(ctx, fixtures.Profile().Limit(limit).Build())
		for range namespaces {
			namespace := newNamespace(ctx)
			race, err := fixtures.NewRace(ctx, admin, namespace, "shop")
			Expect(err).NotTo(HaveOccurred())
			Expect(race.Round(ctx)).To(Equal(fixtures.RaceWriters), "nothing bounds a cluster that has no TenantCluster")

			created := make(chan error, 1)
			go func() { created <- admin.Create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Build()) }()
			for len(created) == 0 {
				Expect(race.Round(ctx)).Error().NotTo(HaveOccurred())
			}
			Expect(<-created).To(Succeed())

			var counts []int
			for round := range fixtures.RaceRounds() / namespaces {
				nodes, err := race.Round(ctx)
				Expect(nodes, err).To(BeNumerically("<=", limit), "round %d in %s", round, namespace)
				counts = append(counts, nodes)
			}
			Expect(counts).To(ContainElement(limit))
			Eventually(fixtures.Live(ctx, admin, namespaceNamed(namespace))).Should(beManaged())
		}
	})
})

var _ = Describe("A cluster that no limit or quota counts", func() {
	It("can be shrunk and not grown with a tenant's role, and is left to everybody else", func(ctx context.Context) {
		l := newLimited(ctx, 5, tenancyv1.Pool{Name: "a"})
		namespace := l.tenant.Namespace
		tenant := suite.ClientWithRole(ctx, management, namespace, "tenantry-tenant")
		role := func(rules ...rbacv1.PolicyRule) client.Client {
			GinkgoHelper()
			created := create(ctx, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: fixtures.UniqueName("role")}, Rules: rules})
			return suite.ClientWithRole(ctx, management, namespace, created.Name)
		}
		patches := func(resources ...string) rbacv1.PolicyRule {
			return rbacv1.PolicyRule{APIGroups: []string{clusterv1.GroupVersion.Group}, Resources: resources, Verbs: []string{"patch"}}
		}
		editsTenants := rbacv1.PolicyRule{APIGroups: []string{tenancyv1.GroupVersion.Group}, Resources: []string{"tenantclusters"}, Verbs: []string{"update"}}
		others := map[string]client.Client{
			"an autoscaler":            role(patches("machinedeployments/scale")),
			"one who edits the object": role(patches("machinedeployments", "machinedeployments/scale"), editsTenants),
			"the platform team":        suite.ClientWithRole(ctx, management, namespace, "tenantry-admin"),
		}
		expectNoGrowth := func(cluster string, pool, controlPlane client.Object) {
			GinkgoHelper()
			unbounded := beRefusedSaying(fmt.Sprintf("Tenantry does not manage Cluster %s", cluster))
			Eventually(func() error { return fixtures.Scale(ctx, tenant, pool, 2, client.DryRunAll) }).Should(unbounded)
			Expect(fixtures.Scale(ctx, tenant, controlPlane, 3)).To(beRefusedSaying("Tenantry does not manage"))
			Expect(fixtures.Scale(ctx, tenant, pool, 0, client.DryRunAll)).To(Succeed())
			for name, user := range others {
				Expect(fixtures.Scale(ctx, user, pool, 50, client.DryRunAll)).To(Succeed(), name)
			}
		}

		By("orphaning one")
		Expect(fixtures.Edit(ctx, admin, l.tenant, func(t *tenancyv1.TenantCluster) { t.Spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan })).To(Succeed())
		Expect(tenant.Delete(ctx, l.tenant)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, l.cluster())).Should(HaveField("Annotations", HaveKey(tenancyv1.OrphanedAnnotation)))
		expectNoGrowth(l.tenant.Name, l.pools["a"], l.controlPlane())

		By("making a plain one")
		plain := fixtures.PlainCluster(namespace, "plain")
		pool := plain.Workers("plain-web", 1)
		Expect(plain.Apply(ctx, admin, "kubectl")).To(Succeed())
		expectNoGrowth("plain", pool, plain.ControlPlane)

		By("having it wait for its adoption")
		adopter := create(ctx, fixtures.Tenant(namespace, "plain", l.profile.Name).With(func(spec *tenancyv1.TenantClusterSpec) { spec.Adopt = true }).Build())
		Eventually(fixtures.Live(ctx, admin, adopter)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingToAdopt)))
		expectNoGrowth("plain", pool, plain.ControlPlane)
	})
})
