package integration

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

// Every limit here has one node for the kubeadm control plane.
var _ = Describe("Node limits: setting them", func() {
	It("holds a TenantCluster's minimum to the limit, and warns of a maximum", func(ctx context.Context) {
		user, warnings := suite.ClientWithWarnings(management.Config)
		namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().Limit(4).Build())
		try := func(pools ...tenancyv1.Pool) error {
			return user.Create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Workers(pools...).Build(), client.DryRunAll)
		}

		Expect(try(poolBetween("a", 2, 3), poolBetween("b", 1, 3))).To(Succeed())
		Expect(warnings.Take()).To(BeEmpty())
		Expect(try(poolBetween("a", 1, 4), poolBetween("b", 1, 4))).To(Succeed())
		Expect(warnings.Take()).To(ContainElement(ContainSubstring("spec.workers[0].autoscaling.max")))
		Expect(try(poolBetween("a", 3, 3), poolBetween("b", 1, 3))).To(beRefusedSaying(
			"spec.workers[1].autoscaling.min", "would need 5 nodes", "TenantProfile "+profile.Name+" allows 4", "room for 0"))
	})

	It("refuses a lowering below the clusters' minimums, and names the first few", func(ctx context.Context) {
		l := newLimited(ctx, 13, poolBetween("a", 7, 9))
		Expect(l.setLimit(ctx, admin, new(int32(6)))).To(beRefusedSaying("spec.limits.maxNodesTotal", l.tenant.Namespace+"/shop needs 8"))

		for i := range 6 {
			more := fixtures.Tenant(l.tenant.Namespace, fmt.Sprint("more-", i), l.profile.Name).Pool("a", 7).Build()
			more.Annotations = map[string]string{clusterv1.PausedAnnotation: ""}
			create(ctx, more)
		}
		Expect(l.setLimit(ctx, admin, new(int32(6)))).To(beRefusedSaying("/more-0 needs 8", "/more-4 needs 8", "and 2 more"))
	})

	It("accepts a lowering below the live count, which then can only shrink", func(ctx context.Context) {
		user, warnings := suite.ClientWithWarnings(management.Config)
		l := newLimited(ctx, 13, poolBetween("a", 2, 12))
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 9)).To(Succeed())
		l.awaitNodes(ctx, 10, 13)

		Expect(l.setLimit(ctx, user, new(int32(6)))).To(Succeed())
		Expect(warnings.Take()).To(ConsistOf(ContainSubstring(l.tenant.Namespace + "/shop has 10")))
		Eventually(fixtures.Live(ctx, admin, l.tenant)).Should(
			fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonAboveLimit)))
		Consistently(fixtures.Live(ctx, admin, l.pools["a"]), "1s").Should(fixtures.HaveReplicas(9))
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 10)).To(beRefusedSaying("allows 6"))
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 8)).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 9)).To(beRefusedSaying("allows 6"))
	})

	It("refuses a namespace's first limit below a cluster's minimum", func(ctx context.Context) {
		l := newLimited(ctx, 0, poolBetween("a", 7, 9))
		Expect(admin.Create(ctx, fixtures.NamespacedLimit(l.tenant.Namespace, l.profile.Name, 6))).To(beRefusedSaying("/shop needs 8"))

		By("counting what grew while there was no limit")
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 9)).To(Succeed())
		create(ctx, fixtures.NamespacedLimit(l.tenant.Namespace, l.profile.Name, 10))
		l.awaitNodes(ctx, 10, 10)
		Expect(admin.Create(ctx, l.byHand().deployment(new(int32(1))))).To(beRefusedSaying("NamespacedTenantProfile " + l.tenant.Namespace))
	})

	It("allows every update of a cluster that is over the limit and being deleted", func(ctx context.Context) {
		l := newLimited(ctx, 13, poolBetween("a", 2, 12))
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 9)).To(Succeed())
		Expect(l.setLimit(ctx, admin, new(int32(6)))).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, l.cluster(), func(c *clusterv1.Cluster) { c.Finalizers = append(c.Finalizers, "example.com/hold") })).To(Succeed())
		Expect(admin.Delete(ctx, l.tenant)).To(Succeed())

		user := suite.ClientWithRole(ctx, management, l.tenant.Namespace, "tenantry-tenant")
		Expect(fixtures.Edit(ctx, user, l.tenant, func(t *tenancyv1.TenantCluster) {
			t.Spec.Version, t.Spec.Workers[0].Autoscaling.Min = "v1.20.0", 12
		})).To(Succeed())
	})

	It("wakes a cluster that was held back, when the limit is raised or removed", func(ctx context.Context) {
		l := newLimited(ctx, 8, poolBetween("a", 1, 7), tenancyv1.Pool{Name: "b", Replicas: new(int32(1))})
		Expect(fixtures.Scale(ctx, admin, l.pools["a"], 5)).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, l.tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Workers[1].Replicas = new(int32(6)) })).To(Succeed())
		heldAt := func(replicas int32) {
			GinkgoHelper()
			Eventually(fixtures.Live(ctx, admin, l.pools["b"])).Should(fixtures.HaveReplicas(replicas))
			Eventually(fixtures.Live(ctx, admin, l.tenant)).Should(fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse))
		}
		heldAt(2)

		Expect(l.setLimit(ctx, admin, new(int32(9)))).To(Succeed())
		heldAt(3)
		raised := fixtures.NamespacedLimit(l.tenant.Namespace, l.profile.Name, 10)
		raised.Spec.ExceedParent = true
		create(ctx, raised)
		heldAt(4)

		Expect(l.setLimit(ctx, admin, nil)).To(Succeed())
		Expect(admin.Delete(ctx, raised)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, l.pools["b"])).Should(fixtures.HaveReplicas(6))
		Eventually(fixtures.Live(ctx, admin, l.tenant)).Should(fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionTrue))
	})

	It("keeps the limit in force in a NamespacedTenantProfile's status", func(ctx context.Context) {
		l := &limited{profile: create(ctx, fixtures.Profile().Build())}
		namespaced := create(ctx, fixtures.NamespacedLimit(newNamespace(ctx), l.profile.Name, 8))
		inForce := func(nodes int32) OmegaMatcher {
			return HaveField("Status.Limits.MaxNodesTotal", HaveValue(Equal(nodes)))
		}
		Eventually(fixtures.Live(ctx, admin, namespaced)).Should(inForce(8))

		Expect(l.setLimit(ctx, admin, new(int32(5)))).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, namespaced)).Should(And(inForce(5), HaveField("Annotations", HaveKey(tenancyv1.CappedAnnotation))))

		By("letting a move create it again")
		moved := fixtures.NamespacedLimit(newNamespace(ctx), l.profile.Name, 8)
		Expect(admin.Create(ctx, moved)).To(beRefusedSaying("exceedParent"))
		moved.Annotations = map[string]string{tenancyv1.CappedAnnotation: ""}
		Eventually(fixtures.Live(ctx, admin, create(ctx, moved))).Should(inForce(5))

		Expect(l.setLimit(ctx, admin, nil)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, namespaced)).Should(inForce(8))
	})

	It("lets a namespace go above its parent only with exceedParent and raise-limits", func(ctx context.Context) {
		namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().Build())
		editor := clientWithAllOf(ctx, namespace, tenancyv1.GroupVersion.Group)
		platform := suite.ClientWithRole(ctx, management, namespace, "tenantry-admin")
		namespaced := fixtures.NamespacedLimit(namespace, profile.Name, 30)
		to := func(nodes int32) func(*tenancyv1.NamespacedTenantProfile) {
			return func(n *tenancyv1.NamespacedTenantProfile) { n.Spec.Limits.MaxNodesTotal = &nodes }
		}

		Expect(platform.Create(ctx, namespaced)).To(beRefusedSaying("spec.limits.maxNodesTotal", "use 20 or less"))
		namespaced.Spec.ExceedParent = true
		Expect(editor.Create(ctx, namespaced)).To(beRefusedSaying("raise-limits"))
		Expect(platform.Create(ctx, namespaced)).To(Succeed())
		Expect(fixtures.Edit(ctx, editor, namespaced, to(31))).To(beRefusedSaying("raise-limits"))
		Expect(fixtures.Edit(ctx, editor, namespaced, to(25))).To(Succeed())
		Expect(admin.Create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Pool("a", 24).Build(), client.DryRunAll)).To(Succeed())
		Expect(admin.Create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Pool("a", 25).Build())).To(beRefusedSaying("allows 25"))
	})

	It("keeps the profile that a limit comes from, also against a delete of a collection", func(ctx context.Context) {
		l := newLimited(ctx, 5)
		Expect(admin.DeleteAllOf(ctx, &tenancyv1.TenantProfile{}, client.MatchingFields{"metadata.name": l.profile.Name})).To(beRefusedSaying("in use", "/shop"))
	})

	It("refuses limits of zero and below", func(ctx context.Context) {
		for _, nodes := range []int32{0, -1} {
			Expect(admin.Create(ctx, fixtures.Profile().Limit(nodes).Build())).To(beRefusedSaying("spec.limits.maxNodesTotal", "greater than or equal to 1"))
			Expect(admin.Create(ctx, fixtures.NamespacedLimit("default", "dev", nodes))).To(beRefusedSaying("spec.limits.maxNodesTotal", "greater than or equal to 1"))
		}
	})

	It("builds with a namespace's params, which a cluster cannot override", func(ctx context.Context) {
		value := func(text string) tenancyv1.Params {
			return tenancyv1.Params{"zone": apiextensionsv1.JSON{Raw: fmt.Appendf(nil, "%q", text)}}
		}
		profile := create(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Params = []tenancyv1.Param{{Name: "zone", Type: tenancyv1.ParamTypeString, Pattern: "[a-z]+"}}
			spec.ClusterMetadata.Labels = map[string]tenancyv1.MetadataValue{"zone": "$(params.zone)"}
		}).Build())
		namespaced := fixtures.NamespacedLimit(newNamespace(ctx), profile.Name, 5)
		namespaced.Spec.Params = value("NOT A ZONE")
		Expect(admin.Create(ctx, namespaced)).To(beRefusedSaying("spec.params[zone]", "[a-z]+"))
		namespaced.Spec.Params = value("ours")
		create(ctx, namespaced)

		tenant := fixtures.Tenant(namespaced.Namespace, "shop", profile.Name)
		l := &limited{tenant: create(ctx, tenant.Build())}
		Eventually(fixtures.Live(ctx, admin, l.cluster())).Should(HaveField("Labels", HaveKeyWithValue("zone", "ours")))
		Expect(fixtures.Edit(ctx, admin, l.tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Params = value("mine") })).To(beRefusedSaying("cannot override"))
	})

	It("keeps a profile to the namespaces that it selects, and clusters out of exempt ones", func(ctx context.Context) {
		profile := create(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "gold"}}
		}).Build())
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: newNamespace(ctx)}}
		label := func(key, value string) error {
			return fixtures.Edit(ctx, admin, namespace, func(n *corev1.Namespace) { n.Labels[key] = value })
		}
		tenant := fixtures.Tenant(namespace.Name, "shop", profile.Name)

		Expect(admin.Create(ctx, tenant.Build())).To(beRefusedSaying("namespaceSelector"))
		Expect(label("tier", "gold")).To(Succeed())
		Expect(label(tenancyv1.LimitsLabel, tenancyv1.LimitsExempt)).To(Succeed())
		Expect(admin.Create(ctx, tenant.Build())).To(beRefusedSaying("exempt"))
		Expect(label(tenancyv1.LimitsLabel, "no")).To(Succeed())
		create(ctx, tenant.Build())
		Expect(label(tenancyv1.LimitsLabel, tenancyv1.LimitsExempt)).To(beRefusedSaying("holds a TenantCluster", "/shop"))
	})

	It("bounds the surge of a pool, and of a MachineDeployment edited by hand", func(ctx context.Context) {
		l := newLimited(ctx, 20, tenancyv1.Pool{Name: "a", Rollout: tenancyv1.PoolRollout{MaxSurge: new(intstr.FromInt32(2))}})
		Expect(l.pools["a"].Spec.Rollout.Strategy.RollingUpdate.MaxSurge).To(HaveValue(Equal(intstr.FromInt32(2))))
		Expect(fixtures.Edit(ctx, admin, l.tenant, func(t *tenancyv1.TenantCluster) {
			t.Spec.Workers[0].Rollout.MaxSurge = new(intstr.FromInt32(3))
		})).To(beRefusedSaying("spec.workers[0].rollout.maxSurge", "use 2 or less"))
		Expect(fixtures.Edit(ctx, admin, l.profile, func(p *tenancyv1.TenantProfile) { p.Spec.Limits.MaxSurge = new(int32(1)) })).To(
			beRefusedSaying("spec.limits.maxSurge", "/shop"))

		mine := create(ctx, l.byHand().deployment(new(int32(2))))
		surge := func(value string) error {
			return fixtures.Edit(ctx, admin, mine, func(md *clusterv1.MachineDeployment) {
				md.Spec.Rollout.Strategy.RollingUpdate.MaxSurge = new(intstr.Parse(value))
			})
		}
		Expect(surge("3")).To(beRefusedSaying("allows a surge of 2"))
		Expect(surge("100%")).To(Succeed())
		Expect(fixtures.Scale(ctx, admin, mine, 3)).To(beRefusedSaying("allows a surge of 2"))
	})
})
