package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("Safe defaults", func() {
	type spec = tenancyv1.TenantProfileSpec

	It("keep a dropped resource and an edit of the infrastructure from every cluster while the rollout is paused", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(p *spec) {
			p.Rollout.MaxConcurrentClusters = new(int32(0))
			Expect(yaml.UnmarshalStrict([]byte(`[{name: settings, object: {apiVersion: v1, kind: ConfigMap}}]`), &p.Resources)).To(Succeed())
		}))
		s.running(s.tenant("shop"))
		settings := &corev1.ConfigMap{ObjectMeta: s.named("shop-settings")}
		infrastructure := fixtures.Live(ctx, admin, &infrav1.DevCluster{ObjectMeta: s.named("shop")})
		edited := HaveField("Labels", HaveKey("example.com/tier"))

		s.revise(func(p *spec) {
			p.Resources = nil
			p.Infrastructure.Template.Metadata.Labels = map[string]tenancyv1.MetadataValue{"example.com/tier": "gold"}
		})
		Expect(s.warnings.Take()).To(ContainElement("spec: this deletes the ConfigMap of resource settings in 1 cluster"))
		s.expectFleet(tenancyv1.ClusterCounts{Total: 1, Waiting: 1})
		Expect(fixtures.Live(ctx, admin, settings)()).To(HaveField("DeletionTimestamp", BeNil()))
		Expect(infrastructure()).NotTo(edited)

		s.revise(func(p *spec) { p.Rollout.MaxConcurrentClusters = nil })
		s.expectGone(settings)
		Eventually(infrastructure).Should(edited)
	})

	It("give a changed network only to new clusters", func(ctx context.Context) {
		const built, next = "192.168.0.0/16", "10.2.0.0/16"
		podsIn := func(block string) OmegaMatcher {
			return HaveField("Spec.ClusterNetwork.Pods.CIDRBlocks", ConsistOf(block))
		}
		s := newScene(ctx, fixtures.Profile().With(func(p *spec) {
			p.Bootstrap.Template.Spec.Raw = []byte(`{"template":{"spec":{"preKubeadmCommands":["echo $(cluster.podCIDR)"]}}}`)
		}))
		old := s.running(s.tenant("old").Pool("web", 1))
		before := s.builtNow()

		revision := s.revise(func(p *spec) { p.ClusterNetwork.Pods.CIDRBlocks = []string{next} })
		Expect(s.warnings.Take()).To(ConsistOf("spec: only new clusters get this clusterNetwork: it does not change in 1 running cluster"))
		Eventually(s.live(old)).Should(And(fixtures.BeReady(), HaveField("Status.Revision", revision)))
		Expect(s.built()).To(Equal(before))
		Expect(s.cluster(s.running(s.tenant("new")))()).To(podsIn(next))

		By("repairing the network that was kept")
		Expect(fixtures.Edit(ctx, admin, fixtures.ClusterFor(old), func(c *clusterv1.Cluster) { c.Spec.ClusterNetwork.Pods.CIDRBlocks = []string{next} })).To(Succeed())
		Eventually(s.cluster(old)).Should(podsIn(built))
		Expect(s.built()).To(HaveKeyWithValue("MachineDeployment "+s.poolNow(old, "web").Name, before["MachineDeployment "+s.poolNow(old, "web").Name]))
	})

	It("warn of the machines that deleting a NamespacedTenantProfile replaces", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(fixtures.BootTime("large", "$(params.boot)")).With(func(p *spec) {
			p.Params = []tenancyv1.Param{{Name: "boot", Type: tenancyv1.ParamTypeString, SetBy: tenancyv1.SetByPlatform, Default: fixtures.Value("1s")}}
		}))
		team := create(ctx, &tenancyv1.NamespacedTenantProfile{
			ObjectMeta: s.named(s.profile.Name), Spec: tenancyv1.NamespacedTenantProfileSpec{Params: tenancyv1.Params{"boot": *fixtures.Value("2s")}},
		})
		s.running(s.tenant("shop").Workers(tenancyv1.Pool{Name: "web", MachineType: "large", Replicas: new(int32(3))}))
		Eventually(func() ([]string, error) {
			err := s.client.Delete(ctx, team, client.DryRunAll)
			return s.warnings.Take(), err
		}).Should(ConsistOf("spec: this replaces 3 machines of 1 cluster, in turns"))
	})

	It("plan no new revision for sources that the user may not read", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		create(ctx, fixtures.ManifestConfigMap(namespace, "cni", "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: cni}}"))
		profile := create(ctx, fixtures.Profile().Addons(namespace, `[{name: cni, manifests: [{configMap: {namespace: PLATFORM, name: cni}}]}]`).Build())
		startStandIn(management, namespace)
		tenant := create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Build())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(HaveField("Annotations", HaveKey(tenancyv1.InitializedAnnotation)), HaveField("Status.Revision", Not(BeEmpty()))))
		kubeconfig := platformKubeconfig(ctx, namespace)

		profile.Spec.Limits.MaxNodesTotal = new(int32(19))
		report, _ := runPlanWith(ctx, kubeconfig, profile)
		Expect(report.Clusters).To(ConsistOf(HaveField("Changes", Not(ContainElement(HaveField("Kind", clusterv1.ClusterKind))))))
	})
})

// platformKubeconfig is that of a new user who has tenantry-admin, and so may read no ConfigMap.
func platformKubeconfig(ctx context.Context, namespace string) string {
	GinkgoHelper()
	kubeconfig, err := management.ServiceAccountKubeconfig(ctx, namespace, "platform")
	Expect(err).NotTo(HaveOccurred())
	Expect(management.Kubectl(ctx, "create", "clusterrolebinding", namespace, "--clusterrole=tenantry-admin", "--serviceaccount="+namespace+":platform")).Error().NotTo(HaveOccurred())
	Eventually(management.Kubectl).WithArguments(ctx, "auth", "can-i", "list", "tenantclusters", "-A", "--as=system:serviceaccount:"+namespace+":platform").Should(ContainSubstring("yes"))
	return kubeconfig
}
