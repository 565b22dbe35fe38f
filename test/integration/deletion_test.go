package integration

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("deleting a TenantCluster", Label("operations"), func() {
	policy := func(to tenancyv1.DeletionPolicy) func(*tenancyv1.TenantClusterSpec) {
		return func(spec *tenancyv1.TenantClusterSpec) { spec.DeletionPolicy = to }
	}
	// slowly gives the Cluster a finalizer, as Cluster API would while machines remain. It returns what takes that off.
	slowly := func(s *scene, tenant *tenancyv1.TenantCluster) func() {
		set := func(finalizers ...string) {
			GinkgoHelper()
			Expect(fixtures.Edit(s.ctx, admin, fixtures.ClusterFor(tenant), func(c *clusterv1.Cluster) { c.Finalizers = finalizers })).To(Succeed())
		}
		set(clusterv1.ClusterFinalizer)
		return func() { GinkgoHelper(); set() }
	}
	waitsFor := func(text string) OmegaMatcher {
		return fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonDeleting), fixtures.WithMessage(text))
	}
	leaseOf := func(s *scene) OmegaMatcher { return ContainElement(HavePrefix(s.namespace)) }

	It("cannot come before the finalizer, which a create gets at admission", func(ctx context.Context) {
		tenant := create(ctx, newScene(ctx, fixtures.Profile()).tenant("shop").Build())
		Expect(tenant.Finalizers).To(ConsistOf(tenancyv1.Finalizer))
	})

	DescribeTable("deletes the Cluster alone, says that it waits for it, and leaves nothing",
		func(ctx context.Context, propagation metav1.DeletionPropagation) {
			s := newScene(ctx, fixtures.Profile())
			tenant := s.running(s.tenant("shop").Pool("web", 1))
			Expect(fixtures.Reservations(ctx, admin)).To(leaseOf(s))
			finish, before := slowly(s, tenant), s.builtNow()

			Expect(admin.Delete(ctx, tenant, client.PropagationPolicy(propagation))).To(Succeed())
			Eventually(s.live(tenant)).Should(waitsFor("Cluster shop"))
			Eventually(s.cluster(tenant)).Should(And(HaveField("DeletionTimestamp", Not(BeNil())), HaveField("Finalizers", ConsistOf(clusterv1.ClusterFinalizer))))
			delete(before, "Cluster shop")
			for name, object := range before {
				Expect(s.built()).To(HaveKeyWithValue(name, object), "the order of the rest is Cluster API's")
			}

			finish()
			s.expectGone(tenant)
			Eventually(s.built).Should(BeEmpty())
			Expect(fixtures.Reservations(ctx, admin)).NotTo(leaseOf(s))
		},
		Entry("in the background", metav1.DeletePropagationBackground),
		Entry("in the foreground", metav1.DeletePropagationForeground),
	)

	It("leaves nothing of a cluster that Cluster API never adopted", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		s.standIn.Stop()
		tenant := create(ctx, s.tenant("shop").Pool("web", 1).Build())
		Eventually(s.pool(tenant, "web")).Should(fixtures.HaveReplicas(1))
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		s.expectGone(tenant)
		Eventually(s.built).Should(BeEmpty())
	})

	It("waits while the Cluster is paused", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop"))
		Expect(fixtures.SetPaused(ctx, admin, tenant, true)).To(Succeed())
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		Eventually(s.live(tenant)).Should(waitsFor("paused"))
		Expect(s.cluster(tenant)()).To(HaveField("DeletionTimestamp", BeNil()))
		Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed())
		s.expectGone(tenant, fixtures.ClusterFor(tenant))
	})

	It("is refused under Protect, and with --cascade=orphan", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").With(policy(tenancyv1.DeletionPolicyProtect)))
		Expect(admin.Delete(ctx, tenant)).To(MatchError(ContainSubstring("it is Protect")))
		Expect(admin.DeleteAllOf(ctx, tenant, client.InNamespace(s.namespace))).To(MatchError(ContainSubstring("it is Protect")))
		Expect(s.edit(tenant, policy(tenancyv1.DeletionPolicyDelete))).To(Succeed())
		Expect(admin.Delete(ctx, tenant, client.PropagationPolicy(metav1.DeletePropagationOrphan))).To(MatchError(ContainSubstring("set deletionPolicy to Orphan")))
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		s.expectGone(tenant)
	})

	It("leaves the cluster under Orphan, which no tenant may set and no new TenantCluster takes over", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 2))
		before, user := s.builtNow(), suite.ClientWithRole(ctx, management, s.namespace, "tenantry-tenant")
		Expect(fixtures.Edit(ctx, user, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan })).
			To(MatchError(ContainSubstring(tenancyv1.VerbManageMachines)))
		Expect(s.edit(tenant, policy(tenancyv1.DeletionPolicyOrphan))).To(Succeed())
		Expect(user.Delete(ctx, tenant, client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
		s.expectGone(tenant)
		Expect(fixtures.Reservations(ctx, admin)).NotTo(leaseOf(s))

		namesake := create(ctx, s.tenant("shop").Build())
		Eventually(s.live(namesake)).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict))
		Expect(admin.Delete(ctx, namesake)).To(Succeed())
		s.expectGone(namesake)
		Expect(s.built()).To(Equal(before))
	})

	It("with its namespace is held up by neither Orphan nor a pause", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		s.running(s.tenant("shop").Pool("web", 1))
		s.running(s.tenant("orphaned").With(policy(tenancyv1.DeletionPolicyOrphan)))
		Expect(fixtures.SetPaused(ctx, admin, s.running(s.tenant("paused")), true)).To(Succeed())
		machine := &clusterv1.Machine{ObjectMeta: s.named("last"), Spec: clusterv1.MachineSpec{
			ClusterName: "shop", Bootstrap: clusterv1.Bootstrap{DataSecretName: new("none")},
			InfrastructureRef: clusterv1.ContractVersionedObjectReference{APIGroup: infrav1.GroupVersion.Group, Kind: "DevMachine", Name: "last"},
		}}
		machine.Finalizers = []string{clusterv1.MachineFinalizer}
		s.create(machine)
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
		requests, err := management.Requests()
		Expect(err).NotTo(HaveOccurred())
		Expect(admin.Delete(ctx, namespace)).To(Succeed())

		By("keeping an infrastructure cluster until its last Machine has gone")
		Eventually(fixtures.Live(ctx, admin, namespace)).Should(HaveField("Status.Conditions", ContainElement(HaveField("Message", ContainSubstring("still has Machines")))))
		Expect(fixtures.Live(ctx, admin, &infrav1.DevCluster{ObjectMeta: s.named("shop")})()).To(HaveField("DeletionTimestamp", BeNil()))
		Expect(fixtures.Edit(ctx, admin, machine, func(m *clusterv1.Machine) { m.Finalizers = nil })).To(Succeed())
		s.expectGone(namespace)
		Expect(requests.ManagerWrites(s.namespace)).NotTo(ContainElement(HaveField("Object.Resource", HaveSuffix("templates"))), "it tried to build them again")
		Expect(fixtures.Reservations(ctx, admin)).NotTo(leaseOf(s))
	})

	It("with its profile, from one file, ends in either order", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		document := func(kind, name string) string {
			return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s}\n", tenancyv1.GroupVersion, kind, name)
		}
		deleteAll := func(documents string) error {
			file := filepath.Join(GinkgoT().TempDir(), "all.yaml")
			Expect(os.WriteFile(file, []byte(documents), 0o600)).To(Succeed())
			_, err := management.Kubectl(ctx, "delete", "-f", file, "-n", s.namespace, "--wait=false")
			return err
		}
		first := s.running(s.tenant("first").Pool("web", 1))
		Expect(deleteAll(document("TenantProfile", s.profile.Name) + document("TenantCluster", "first"))).To(MatchError(ContainSubstring(s.namespace + "/first")))
		s.expectGone(first)

		second := s.running(s.tenant("second").Pool("web", 1))
		finish := slowly(s, second)
		Expect(deleteAll(document("TenantCluster", "second") + document("TenantProfile", s.profile.Name))).To(Succeed())
		Eventually(s.live(second)).Should(waitsFor("Cluster second"))
		Expect(s.liveProfile()).To(HaveField("DeletionTimestamp", Not(BeNil())))
		finish()
		s.expectGone(second, s.profile)
		Eventually(s.built).Should(BeEmpty())
	})
})
