package integration

import (
	"context"
	"fmt"
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

const wouldBeAdopted = "it would be adopted, with no machine replaced or removed"

// plain is a cluster with the MachineDeployment NAME-web, of two machines.
func (s *scene) plain(name string) *fixtures.Plain {
	plain := fixtures.PlainCluster(s.namespace, name)
	plain.Workers(name+"-web", 2)
	return plain
}

// run applies a plain cluster, and waits until the stand-in reports it as running.
func (s *scene) run(plain *fixtures.Plain, manager string) {
	GinkgoHelper()
	Expect(plain.Apply(s.ctx, s.client, manager)).To(Succeed())
	Eventually(fixtures.Live(s.ctx, s.client, plain.Cluster)).Should(fixtures.HaveCondition(clusterv1.AvailableCondition, metav1.ConditionTrue))
	var workers int32
	for _, md := range plain.MachineDeployments {
		Eventually(fixtures.Live(s.ctx, s.client, md)).Should(HaveField("Status.ObservedGeneration", int64(1)))
		workers += *current(fixtures.Live(s.ctx, s.client, md)).Status.ReadyReplicas
	}
	Eventually(fixtures.Live(s.ctx, s.client, plain.Cluster)).Should(HaveField("Status.Workers.ReadyReplicas", HaveValue(Equal(workers))))
}

// adopter adopts the plain cluster shop.
func (s *scene) adopter() *fixtures.TenantBuilder {
	return s.tenant("shop").Workers(tenancyv1.Pool{Name: "web", MachineDeployments: []string{"shop-web"}}).With(func(spec *tenancyv1.TenantClusterSpec) { spec.Adopt = true })
}

func (s *scene) planOf(objects ...client.Object) string {
	ran := fixtures.Tenantry(s.ctx, objects, "plan", "-f", "-", "--kubeconfig", management.Kubeconfig, "-n", s.namespace)
	return ran.Out + ran.Err
}

// machineSpecs gives all that the namespace's machines are created from, and how many there are.
func (s *scene) machineSpecs() map[string]any {
	GinkgoHelper()
	out, pools, controlPlanes := map[string]any{}, &clusterv1.MachineDeploymentList{}, &controlplanev1.KubeadmControlPlaneList{}
	Expect(s.client.List(s.ctx, pools, client.InNamespace(s.namespace))).To(Succeed())
	Expect(s.client.List(s.ctx, controlPlanes, client.InNamespace(s.namespace))).To(Succeed())
	for _, md := range pools.Items {
		out[md.Name] = []any{md.Spec.Replicas, md.Spec.Selector, md.Spec.Template.Spec}
	}
	for _, cp := range controlPlanes.Items {
		out[cp.Name] = []any{cp.Spec.Replicas, cp.Spec.Version, cp.Spec.KubeadmConfigSpec, cp.Spec.MachineTemplate.Spec}
	}
	return out
}

// resourceVersions are those of a plain cluster's objects.
func (s *scene) resourceVersions(plain *fixtures.Plain) (versions []string) {
	GinkgoHelper()
	for _, object := range plain.Objects() {
		live, err := fixtures.Live(s.ctx, s.client, object)()
		Expect(err).NotTo(HaveOccurred())
		versions = append(versions, live.GetResourceVersion())
	}
	return versions
}

func withAPIServerArgs(args string) func(*tenancyv1.TenantProfileSpec) {
	return func(spec *tenancyv1.TenantProfileSpec) {
		spec.ControlPlane.Template.Spec.Raw = fmt.Appendf(nil, `{"kubeadmConfigSpec":{"clusterConfiguration":{"apiServer":{"certSANs":["localhost","127.0.0.1"],"extraArgs":%s}}}}`, args)
	}
}

func addAPIServerArgs(plain *fixtures.Plain) {
	plain.ControlPlane.Spec.KubeadmConfigSpec.ClusterConfiguration.APIServer.ExtraArgs = []bootstrapv1.Arg{{Name: "v", Value: new("2")}, {Name: "api-audiences", Value: new("shop")}}
}

var _ = Describe("adoption", Label("adoption"), func() {
	DescribeTable("keeps zones, bounds, versions and counts above the limit, and what the profile lacks", func(ctx context.Context, manager string) {
		s := newScene(ctx, fixtures.Profile().Limit(4).With(withAPIServerArgs(`[{"name":"v","value":"2"}]`)))
		plain := s.plain("shop")
		addAPIServerArgs(plain)
		for zone, replicas := range map[string]int32{"a": 1, "b": 3, "c": 0} {
			plain.Workers("zone-"+zone, replicas).Spec.Template.Spec.FailureDomain = zone
		}
		plain.Workers("elastic", 4).Annotations = map[string]string{clusterv1.AutoscalerMinSizeAnnotation: "1", clusterv1.AutoscalerMaxSizeAnnotation: "5"}
		plain.Workers("old", 1).Spec.Template.Spec.Version = "v1.34.0"
		unnamed := plain.Workers("unnamed", 1)
		s.run(plain, manager)
		before, templates := s.machineSpecs(), s.resourceVersions(plain)[:2]

		tenant := s.adopter().Workers(
			tenancyv1.Pool{Name: "zonal", FailureDomains: []string{"a", "b", "c"}, MachineDeployments: []string{"zone-a", "zone-b", "zone-c"}},
			tenancyv1.Pool{Name: "elastic", Autoscaling: &tenancyv1.Autoscaling{Min: 1, Max: 5}, MachineDeployments: []string{"elastic"}},
			tenancyv1.Pool{Name: "old", Version: "v1.34.0", Replicas: new(int32(1)), MachineDeployments: []string{"old"}},
		)
		Expect(s.planOf(tenant.Build())).To(And(ContainSubstring(wouldBeAdopted), ContainSubstring("and 0 machines would be replaced")))
		shop := s.running(tenant)
		Eventually(s.live(shop)).Should(And(
			HaveField("Status.Nodes.Desired", int64(13)),
			fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonAboveLimit)),
			fixtures.HaveCondition(tenancyv1.InSyncCondition, metav1.ConditionFalse, fixtures.WithMessage(`api-audiences",value="shop"] of KubeadmControlPlane shop-masters, set by `+manager)),
		))
		Expect(s.machineSpecs()).To(Equal(before))
		Expect(s.resourceVersions(plain)[:2]).To(Equal(templates))
		Expect(fixtures.Live(ctx, admin, unnamed)()).To(HaveField("Generation", int64(1)))

		By("holding the limit")
		Expect(fixtures.Scale(ctx, admin, plain.ControlPlane, 3)).To(MatchError(ContainSubstring("allows 4")))
		Expect(fixtures.Scale(ctx, admin, unnamed, 2)).To(MatchError(ContainSubstring("allows 4")))

		By("repairing a deleted template, a lost record and a changed reference")
		Expect(admin.Delete(ctx, plain.Machines)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, plain.Machines)).Should(HaveField("Spec", plain.Machines.Spec))
		Expect(fixtures.Edit(ctx, admin, plain.Cluster, func(c *clusterv1.Cluster) { delete(c.Annotations, tenancyv1.AdoptionAnnotation) })).To(Succeed())
		Eventually(s.cluster(shop)).Should(HaveField("Annotations", HaveKey(tenancyv1.AdoptionAnnotation)))
		Expect(fixtures.Edit(ctx, admin, plain.MachineDeployments[0], func(md *clusterv1.MachineDeployment) { md.Spec.Template.Spec.InfrastructureRef.Name = "other" })).To(Succeed())
		Eventually(s.machineSpecs).Should(Equal(before))

		By("removing a field that the earlier manager had set too")
		s.revise(withAPIServerArgs(`[{"name":"profiling","value":"false"}]`))
		Expect(fixtures.Edit(ctx, admin, plain.Cluster, func(c *clusterv1.Cluster) { c.Annotations[tenancyv1.TurnAnnotation] = "now" })).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, plain.ControlPlane)).Should(HaveField("Spec.KubeadmConfigSpec.ClusterConfiguration.APIServer.ExtraArgs",
			ConsistOf(HaveField("Name", "api-audiences"), HaveField("Name", "profiling"))))
	}, Entry("of Helm", "helm"), Entry("of Argo CD", "argocd-controller"))

	It("writes nothing, and names the field, for as long as a machine could be lost", func(ctx context.Context) {
		const args = `[{"name":"v","value":"2"},{"name":"api-audiences","value":"shop"}]`
		s := newScene(ctx, fixtures.Profile().With(withAPIServerArgs(`[{"name":"v","value":"4"}]`)))
		plain := s.plain("shop")
		addAPIServerArgs(plain)
		s.run(plain, "kubectl")
		before, shop := s.resourceVersions(plain), s.adopter().Build()
		Expect(s.planOf(shop)).To(And(ContainSubstring("Blocked:"), ContainSubstring("extraArgs[v]")))
		s.create(shop)
		expectRefusal := func(text string) {
			GinkgoHelper()
			Eventually(s.live(shop)).Should(fixtures.BeStalled(tenancyv1.ReasonAdoptionWouldReplace, fixtures.WithMessage(text)))
			Expect(s.resourceVersions(plain)).To(Equal(before))
			Expect(s.machineTemplates()).To(ConsistOf("machines"))
		}
		expectRefusal("KubeadmControlPlane shop-masters: spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs[v]")
		s.revise(withAPIServerArgs(`[{"name":"api-audiences","value":"shop"},{"name":"v","value":"2"}]`))
		expectRefusal("extraArgs (order)")
		s.revise(func(spec *tenancyv1.TenantProfileSpec) {
			withAPIServerArgs(args)(spec)
			fixtures.BootTime("small", "7s")(spec)
		})
		expectRefusal("DevMachineTemplate machines: spec.template.spec.backend.inMemory.vm.provisioning.startupDuration")
		Expect(s.edit(shop, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Replicas = new(int32(1)) })).To(Succeed())
		expectRefusal("MachineDeployment shop-web: spec.replicas is 2, and would be 1")
		Expect(s.edit(shop, func(spec *tenancyv1.TenantClusterSpec) { spec.Version = "v1.36.0" })).To(Succeed())
		expectRefusal(`version is "v1.35.0", and would be "v1.36.0"`)

		By("leaving the Cluster when the TenantCluster is deleted")
		Expect(admin.Delete(ctx, shop)).To(Succeed())
		s.expectGone(shop)
		Expect(s.resourceVersions(plain)).To(Equal(before))
	})

	It("waits for the Cluster, and then for its rollout", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := create(ctx, s.adopter().Build())
		waitingFor := func(text string) OmegaMatcher {
			return fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonWaitingToAdopt), fixtures.WithMessage(text))
		}
		Eventually(s.live(shop)).Should(waitingFor("there is no Cluster shop"))
		Expect(s.built()).To(BeEmpty())
		s.standIn.Hold(fixtures.PoolOf("shop", ""))
		Expect(s.plain("shop").Apply(ctx, admin, "kubectl")).To(Succeed())
		Eventually(s.live(shop)).Should(waitingFor("MachineDeployment shop-web is not rolled out"))
		Expect(s.cluster(shop)()).NotTo(HaveField("Labels", HaveKey(tenancyv1.BuiltForLabel)))
		s.standIn.Release(fixtures.PoolOf("shop", ""))
		Eventually(s.live(shop)).Should(fixtures.BeReady())
	})

	It("needs the verb manage-machines, and takes only the cluster's own MachineDeployments", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		s.run(s.plain("shop"), "kubectl")
		s.run(s.plain("bank"), "kubectl")
		team, needsVerb := suite.ClientWithRole(ctx, management, s.namespace, "tenantry-tenant"), MatchError(ContainSubstring("needs the verb manage-machines"))
		Expect(team.Create(ctx, s.adopter().Build())).To(needsVerb)
		shop := s.tenant("shop").Build()
		Expect(team.Create(ctx, shop)).To(Succeed())
		Expect(fixtures.Edit(ctx, team, shop, func(t *tenancyv1.TenantCluster) { t.Spec.Adopt = true })).To(needsVerb)
		claim := func(t *tenancyv1.TenantCluster) {
			t.Spec.Workers = append(t.Spec.Workers, tenancyv1.Pool{Name: "taken", MachineDeployments: []string{"bank-web"}})
		}
		Expect(fixtures.Edit(ctx, team, shop, claim)).To(MatchError(ContainSubstring("only an adoption takes over")))
		Expect(fixtures.Edit(ctx, admin, shop, func(t *tenancyv1.TenantCluster) { t.Spec.Adopt = true; claim(t) })).
			To(MatchError(ContainSubstring("Cluster shop has no MachineDeployment of this name")))
		Expect(s.edit(shop, func(spec *tenancyv1.TenantClusterSpec) { *spec = s.adopter().Build().Spec })).To(Succeed())
		Eventually(s.live(shop)).Should(fixtures.BeReady())
		Expect(fixtures.Edit(ctx, team, shop, claim)).To(MatchError(ContainSubstring("did not take over bank-web")))
	})

	It("takes back a cluster that it had orphaned, with all its pools or not at all", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		shop := s.running(s.tenant("shop").Pool("web", 2).With(func(spec *tenancyv1.TenantClusterSpec) { spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan }))
		before := s.machineSpecs()
		Expect(admin.Delete(ctx, shop)).To(Succeed())
		s.expectGone(shop)

		shop = create(ctx, s.tenant("shop").With(func(spec *tenancyv1.TenantClusterSpec) { spec.Adopt = true }).Build())
		Eventually(s.live(shop)).Should(fixtures.BeStalled(tenancyv1.ReasonAdoptionWouldReplace, fixtures.WithMessage("lacks its pool web")))
		Expect(s.edit(shop, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers = []tenancyv1.Pool{{Name: "web"}} })).To(Succeed())
		Eventually(s.live(shop)).Should(fixtures.BeReady())
		Expect(s.cluster(shop)()).NotTo(HaveField("Annotations", HaveKey(tenancyv1.OrphanedAnnotation)))
		Expect(s.machineSpecs()).To(Equal(before))
	})

	It("keeps its names and templates through a restore in any order", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		s.run(s.plain("shop"), "kubectl")
		shop := s.running(s.adopter())
		before := s.machineSpecs()
		backup, err := fixtures.Backup(ctx, admin, s.namespace, s.profile.Name)
		Expect(err).NotTo(HaveOccurred())

		s.namespace = fixtures.UniqueName("restored")
		for i := range backup {
			if backup[i].GetNamespace() != "" {
				backup[i].SetNamespace(s.namespace)
			}
		}
		Expect(fixtures.Restore(ctx, admin, s.namespace, backup, GinkgoRandomSeed())).To(Succeed())
		s.enter(management)
		shop.Namespace = s.namespace
		Expect(fixtures.SetPaused(ctx, admin, shop, false)).To(Succeed())
		Eventually(s.live(shop)).Should(fixtures.BeReady())
		Expect(s.machineSpecs()).To(Equal(before))
		Expect(s.machineTemplates()).To(ConsistOf("machines"))
	})

	It("is finished by the next manager if one is killed in the middle", Serial, func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		plain, tenant := fixtures.PlainCluster(s.namespace, "shop"), s.tenant("shop").With(func(spec *tenancyv1.TenantClusterSpec) { spec.Adopt = true })
		for i := range 12 {
			name := fmt.Sprint("pool-", i)
			plain.Workers(name, 1)
			tenant.Workers(tenancyv1.Pool{Name: name, MachineDeployments: []string{name}})
		}
		s.run(plain, "helm")
		before, pools := s.machineSpecs(), &clusterv1.MachineDeploymentList{}
		Expect(admin.List(ctx, pools, client.InNamespace(s.namespace))).To(Succeed())
		writes, err := admin.Watch(ctx, pools, client.InNamespace(s.namespace), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: pools.ResourceVersion}})
		Expect(err).NotTo(HaveOccurred())
		defer writes.Stop()

		shop, random, manager := create(ctx, tenant.Build()), rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0)), management.Process(localcluster.ManagerName)
		for range 2 {
			for range 1 + random.IntN(8) {
				Eventually(writes.ResultChan()).WithPolling(0).Should(Receive(HaveField("Type", watch.Modified)))
			}
			Expect(manager.Kill()).To(Succeed())
			Expect(manager.Start(ctx)).To(Succeed())
		}
		Eventually(s.live(shop)).Should(fixtures.BeReady())
		Expect(s.machineSpecs()).To(Equal(before))
		Expect(s.machineTemplates()).To(ConsistOf("machines"))
	})
})
