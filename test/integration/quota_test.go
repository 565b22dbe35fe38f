package integration

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("A quota", Label("quota"), func() {
	It("refuses every way to grow past it, and says who uses it", func(ctx context.Context) {
		t := newTeam(ctx, "nodes=9", "cpu=11")
		Expect(t.scaleBlog(2)).To(Succeed())
		Expect(t.scaleBlog(3)).To(beRefusedSaying("would need 12 cpu", "TenantQuota "+t.namespace+"/team allows 11 cpu", "they have 10", "room for 1 more", "blog 6, shop 4"))

		hand, full := byHand{t.namespace, "shop"}, beRefusedSaying("allows 11 cpu: they have 10")
		Expect(fixtures.Edit(ctx, admin, t.poolNow(t.blog, "web"), func(md *clusterv1.MachineDeployment) { md.Spec.Replicas = new(int32(3)) })).To(full)
		controlPlane, err := t.controlPlane(t.shop)()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Scale(ctx, admin, controlPlane, 3)).To(full)
		for _, object := range []client.Object{hand.deployment(nil), hand.pool(nil), hand.set(nil), hand.machine()} {
			Expect(admin.Create(ctx, object)).To(beRefusedSaying("capacity of these machines is not known"))
			object.SetAnnotations(map[string]string{tenancyv1.CapacityAnnotation: `{"cpu":"2"}`})
			Expect(admin.Create(ctx, object)).To(full)
		}
		Expect(admin.Create(ctx, byHand{t.namespace, "foreign"}.deployment(new(int32(50))))).To(Succeed())

		By("leaving the last of the room, which those refusals did not take")
		machine := hand.machine()
		machine.Annotations = map[string]string{tenancyv1.CapacityAnnotation: `{"cpu":"1"}`}
		create(ctx, machine)
		Eventually(t.liveQuota).Should(use("nodes: 6/9, cpu: 11/11"))
		Expect(fixtures.Edit(ctx, admin, machine, func(m *clusterv1.Machine) { m.Annotations[tenancyv1.CapacityAnnotation] = `{"cpu":"2"}` })).To(beRefusedSaying("allows 11 cpu"))

		By("holding together with a second one")
		second := fixtures.Quota(t.namespace, "nodes=6")
		second.Name = "second"
		create(ctx, second)
		Expect(t.setBounds("cpu=100")).To(Succeed())
		Expect(t.scaleBlog(3)).To(beRefusedSaying("/second allows 6 nodes"))
	})

	It("gives back a cluster's own room when it refuses", func(ctx context.Context) {
		t := newTeam(ctx, "nodes=5")
		create(ctx, fixtures.NamespacedLimit(t.namespace, t.blog.Spec.Profile, 4))
		Expect(t.scaleBlog(3)).To(beRefusedSaying("TenantQuota"))
		Expect(admin.Create(ctx, byHand{t.namespace, "blog"}.deployment(nil))).To(Succeed())
	})

	It("lets a capped cluster grow once a neighbour shrinks, or it is raised or deleted", func(ctx context.Context) {
		t := newTeam(ctx, "nodes=6")
		Expect(t.scaleBlog(3)).To(Succeed())
		Eventually(t.liveQuota).Should(use("nodes: 6/6"))
		Expect(t.editShop(func(p *tenancyv1.Pool) { p.Replicas = new(int32(4)) })).To(beRefusedSaying("spec.workers[0]", "would need 7 nodes (shop 5, blog 2)", "room for 4"))
		Expect(t.editShop(func(p *tenancyv1.Pool) { p.Replicas = new(int32(3)) })).To(Succeed())
		Expect(t.warnings.Take()).To(ContainElement(ContainSubstring("waits for room")))
		Eventually(t.live(t.shop)).Should(fixtures.BeStalled(tenancyv1.ReasonQuotaReached, fixtures.WithMessage("allows 6 nodes"), fixtures.WithMessage("has 1 of 3")))
		Eventually(t.liveQuota).Should(HaveField("Status.Waiting", ConsistOf("shop")))

		// A capped cluster has no timer, so only a watch can have woken it.
		Expect(t.scaleBlog(2)).To(Succeed())
		Eventually(t.pool(t.shop, "web")).Should(fixtures.HaveReplicas(2))
		Expect(t.setBounds("nodes=7")).To(Succeed())
		Eventually(t.live(t.shop)).Should(fixtures.BeReady())

		Expect(t.editShop(func(p *tenancyv1.Pool) { p.Replicas = new(int32(4)) })).To(Succeed())
		Eventually(t.live(t.shop)).Should(fixtures.BeStalled(tenancyv1.ReasonQuotaReached))
		Expect(admin.Delete(ctx, t.quota)).To(Succeed())
		Eventually(t.pool(t.shop, "web")).Should(And(fixtures.HaveReplicas(4), HaveField("Annotations", Not(HaveKey(tenancyv1.CapacityAnnotation)))))
		Eventually(func() ([]string, error) { return fixtures.Reservations(ctx, admin) }).ShouldNot(ContainElement(ContainSubstring(t.namespace + ".tenant.quota")))
	})

	It("lets a cluster declare the room of a neighbour that is asleep", func(ctx context.Context) {
		t := newTeam(ctx, "nodes=4")
		two := func(p *tenancyv1.Pool) { p.Replicas = new(int32(2)) }
		Expect(t.editShop(two)).To(beRefusedSaying("would need 5 nodes"))
		Expect(t.edit(t.blog, func(spec *tenancyv1.TenantClusterSpec) { spec.Hibernation.Enabled = true })).To(Succeed())
		Expect(t.editShop(two)).To(Succeed())
		Eventually(t.pool(t.shop, "web")).Should(fixtures.HaveReplicas(2))
	})

	It("counts a change of machine type as growth, and a smaller type only once its rollout has ended", func(ctx context.Context) {
		t := newTeam(ctx, "cpu=14")
		Expect(t.scaleBlog(2)).To(Succeed())
		Eventually(t.liveQuota).Should(use("cpu: 10/14"))
		small := HaveField("Spec.Template.Spec.InfrastructureRef", t.poolNow(t.shop, "web").Spec.Template.Spec.InfrastructureRef)
		Expect(t.editShop(func(p *tenancyv1.Pool) { p.MachineType = "bare" })).To(beRefusedSaying("spec.workers[0].machineType", "gives no capacity"))
		Expect(t.editShop(func(p *tenancyv1.Pool) { p.MachineType = "large" })).To(Succeed())
		Eventually(t.live(t.shop)).Should(fixtures.BeStalled(tenancyv1.ReasonQuotaReached, fixtures.WithMessage("keeps its machines")))
		Expect(t.poolNow(t.shop, "web")).To(small)
		Expect(t.scaleBlog(1)).To(Succeed())
		Eventually(t.live(t.shop)).Should(fixtures.BeReady())
		Eventually(t.liveQuota).Should(use("cpu: 14/14"))

		t.standIn.Fail(fixtures.PoolOf("shop", "web"))
		Expect(t.editShop(func(p *tenancyv1.Pool) { p.MachineType = "small" })).To(Succeed())
		Eventually(t.pool(t.shop, "web")).Should(small)
		Consistently(func() error { return t.scaleBlog(2) }).Should(beRefusedSaying("they have 14"))
		t.standIn.Release(fixtures.PoolOf("shop", "web"))
		Eventually(t.liveQuota).Should(use("cpu: 8/14"))

		By("counting a type's new capacity as growth too")
		t.revise(func(spec *tenancyv1.TenantProfileSpec) {
			spec.MachineTypes[0].Capacity = fixtures.Resources("cpu=6", "memory=4Gi")
		})
		Eventually(t.live(t.shop)).Should(fixtures.BeStalled(tenancyv1.ReasonQuotaReached))
		Eventually(t.liveQuota).Should(use("cpu: 12/14"))
	})

	It("removes nothing when it is added or lowered, and is not lowered below what the clusters declare", func(ctx context.Context) {
		t := newTeam(ctx)
		Expect(t.scaleBlog(3)).To(Succeed())
		Eventually(t.live(t.blog)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Desired", int64(4))))
		before := t.builtNow()
		t.bound("cpu=6")
		Expect(t.warnings.Take()).To(ContainElement(ContainSubstring("the clusters have 12 cpu (blog 8, shop 4): nothing is deleted")))
		Eventually(t.liveQuota).Should(And(use("cpu: 12/6"), beAboveQuota()))
		Eventually(t.live(t.shop)).Should(And(fixtures.BeReady(), beAboveQuota()))

		Expect(t.setBounds("cpu=12")).To(Succeed())
		Eventually(t.live(t.shop)).ShouldNot(beAboveQuota())
		Expect(t.setBounds("cpu=7")).To(beRefusedSaying("spec.hard[cpu]", "need 8 cpu (blog 4, shop 4)"))
		Expect(t.setBounds("cpu=8")).To(Succeed())
		Eventually(t.live(t.blog)).Should(beAboveQuota())
		Expect(t.builtNow()).To(Equal(before))
		Expect(t.scaleBlog(2)).To(Succeed())
		Expect(t.scaleBlog(3)).To(beRefusedSaying("allows 8 cpu"))
	})

	It("is not Ready while a cluster is not counted, or an earlier request may still be stored", func(ctx context.Context) {
		t := newTeam(ctx)
		Expect(fixtures.SetPaused(ctx, admin, t.shop, true)).To(Succeed())
		Eventually(t.live(t.shop)).Should(fixtures.HaveCondition(tenancyv1.PausedCondition, metav1.ConditionTrue))
		mine := create(ctx, byHand{t.namespace, "blog"}.deployment(new(int32(0))))
		Eventually(fixtures.Live(ctx, admin, mine)).Should(HaveField("Status.Replicas", Not(BeNil())))
		Expect(growInVain(ctx, mine)).To(beRefusedSaying("spec.template.spec.version"))

		t.quota = create(ctx, fixtures.Quota(t.namespace, "nodes=9"))
		waiting := func(reason string, more ...types.GomegaMatcher) types.GomegaMatcher {
			return fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, append(more, fixtures.WithReason(reason))...)
		}
		Eventually(t.liveQuota).Should(waiting(tenancyv1.ReasonWaitingForCapacity, fixtures.WithMessage("KubeadmControlPlane shop")))
		Expect(fixtures.SetPaused(ctx, admin, t.shop, false)).To(Succeed())
		Eventually(t.liveQuota).Should(waiting(tenancyv1.ReasonWaitingForRequests))
		touch(ctx, mine)
		Eventually(t.liveQuota).Should(fixtures.BeReady())
	})

	It("is written only by tenantry-admin, and shown to a tenant", func(ctx context.Context) {
		t := newTeam(ctx)
		t.quota = fixtures.Quota(t.namespace, "nodes=30", "cpu=20", "memory=800Gi", "nvidia.com/gpu=4")
		tenant := suite.ClientWithRole(ctx, management, t.namespace, "tenantry-tenant")
		Expect(tenant.Create(ctx, t.quota.DeepCopy())).To(MatchError(apierrors.IsForbidden, "forbidden"))
		Expect(suite.ClientWithRole(ctx, management, t.namespace, "tenantry-admin").Create(ctx, t.quota)).To(Succeed())
		const summary = "nodes: 4/30, cpu: 8/20, memory: 16Gi/800Gi, nvidia.com/gpu: 0/4"
		Eventually(fixtures.Live(ctx, tenant, t.quota)).Should(And(fixtures.BeReady(), use(summary)))
		for _, c := range []client.Client{tenant, suite.ClientWithRole(ctx, management, t.namespace, "tenantry-viewer")} {
			Expect(c.Update(ctx, t.quota)).To(MatchError(apierrors.IsForbidden, "forbidden"))
			Expect(c.Delete(ctx, t.quota)).To(MatchError(apierrors.IsForbidden, "forbidden"))
		}
		editor := clientWithAllOf(ctx, t.namespace, clusterv1.GroupVersion.Group)
		Expect(fixtures.Edit(ctx, editor, t.poolNow(t.blog, "web"), func(md *clusterv1.MachineDeployment) {
			md.Annotations[tenancyv1.CapacityAnnotation] = `{"cpu":"1m"}`
		})).To(beRefusedSaying(tenancyv1.CapacityAnnotation, tenancyv1.VerbManageMachines))

		Expect(management.Kubectl(ctx, "get", "tq", "-n", t.namespace)).To(MatchRegexp(`team +True +` + summary))
		Expect(fixtures.Tenantry(ctx, nil, "describe", "shop", "-n", t.namespace, "--kubeconfig", management.Kubeconfig).Out).To(ContainSubstring("Quota:     " + summary))

		By("sharing the room among the clusters of a plan")
		Expect(t.scaleBlog(3)).To(Succeed())
		files := []client.Object{t.tenant("new").Pool("web", 1).Build(), t.tenant("shop").Pool("web", 4).Build()}
		Expect(fixtures.Tenantry(ctx, files, "plan", "-f", "-", "--kubeconfig", management.Kubeconfig).Out).To(And(
			MatchRegexp(`shop-web\S+ gets 3 of 4 machines until there is room: TenantQuota \S+ allows 20 cpu`),
			ContainSubstring("/team would be at nodes: 10/30, cpu: 20/20, memory: 40Gi/800Gi"),
		))
	})

	It("counts a cluster that is adopted above it, and keeps its machines", func(ctx context.Context) {
		t := &team{scene: newScene(ctx, fixtures.Profile())}
		plain := t.plain("shop")
		t.run(plain, "helm")
		t.bound("cpu=4")
		Expect(t.liveQuota()).To(use("cpu: 0/4"))
		before := t.machineSpecs()
		t.running(t.adopter())
		Eventually(t.liveQuota).Should(And(fixtures.BeReady(), use("cpu: 6/4")))
		Expect(t.machineSpecs()).To(Equal(before))
		Expect(fixtures.Scale(ctx, admin, plain.MachineDeployments[0], 3)).To(beRefusedSaying("allows 4 cpu"))
	})

	DescribeTable("refuses a bound that counts nothing", func(ctx context.Context, bound, why string) {
		name, _, _ := strings.Cut(bound, "=")
		Expect(admin.Create(ctx, fixtures.Quota("default", bound), client.DryRunAll)).To(beRefusedSaying("spec.hard["+name+"]", why))
	},
		Entry(nil, "cpus=1", "no machine has this resource"),
		Entry(nil, "requests.nvidia.com/gpu=1", "no machine has this resource"),
		Entry(nil, "nodes=-1", "0 or more"),
		Entry(nil, "memory=800m", "whole number"),
		Entry(nil, "cpu=1e30", "too large"),
	)

	It("costs a namespace that has none no request", func(ctx context.Context) {
		requests, err := management.Requests()
		Expect(err).NotTo(HaveOccurred())
		t := newTeam(ctx)
		forQuota := func() ([]localcluster.Request, error) {
			return requests.Read(func(r localcluster.Request) bool {
				return r.User.Name == localcluster.ManagerUser && strings.Contains(r.URI, t.namespace) && strings.Contains(r.URI, "quota")
			})
		}
		Expect(t.scaleBlog(2)).To(Succeed())
		Expect(t.editShop(func(p *tenancyv1.Pool) { p.MachineType = "large" })).To(Succeed())
		Eventually(t.live(t.shop)).Should(fixtures.BeReady())
		Expect(forQuota()).To(BeEmpty())
		Expect(t.poolNow(t.shop, "web").Annotations).NotTo(HaveKey(tenancyv1.CapacityAnnotation))
		t.bound("nodes=9")
		Eventually(forQuota).ShouldNot(BeEmpty())
	})

	DescribeTable("is restored with clusters that are above it", func(ctx context.Context, quotaFirst bool, seed int) {
		t := newTeam(ctx, "cpu=12")
		Expect(t.scaleBlog(3)).To(Succeed())
		Eventually(t.live(t.blog)).Should(And(fixtures.BeReady(), HaveField("Annotations", HaveKey(tenancyv1.InitializedAnnotation))))
		backup, err := fixtures.Backup(ctx, admin, t.namespace)
		Expect(err).NotTo(HaveOccurred())

		t.namespace = fixtures.UniqueName("restored")
		t.shop.Namespace, t.blog.Namespace, t.quota.Namespace = t.namespace, t.namespace, t.namespace
		for i := range backup {
			backup[i].SetNamespace(t.namespace)
		}
		quota := slices.IndexFunc(backup, func(object unstructured.Unstructured) bool { return object.GetKind() == "TenantQuota" })
		Expect(unstructured.SetNestedField(backup[quota].Object, "2", "spec", "hard", "cpu")).To(Succeed())
		if quotaFirst {
			Expect(fixtures.Restore(ctx, admin, t.namespace, backup[quota:quota+1], 0)).To(Succeed())
			Eventually(t.liveQuota).Should(fixtures.BeReady())
		}
		Expect(fixtures.Restore(ctx, admin, t.namespace, backup, int64(seed))).To(Succeed())
		before := t.poolNow(t.blog, "web")
		t.enter(management)
		for _, tenant := range []*tenancyv1.TenantCluster{t.shop, t.blog} {
			Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed())
			Eventually(t.live(tenant)).Should(fixtures.BeReady())
		}
		Eventually(t.liveQuota).Should(And(fixtures.BeReady(), use("cpu: 12/2")))
		Expect(t.poolNow(t.blog, "web").Spec).To(Equal(before.Spec))
		Expect(t.scaleBlog(4)).To(beRefusedSaying("allows 2 cpu"))
	},
		Entry("before them", true, 1),
		Entry("among them", false, 2),
	)
})
