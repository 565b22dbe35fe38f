package release

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

// One story, because each step needs the clusters of the one before, and building them is most of its time.
var _ = Describe("clusterctl", Ordered, ContinueOnFailure, func() {
	const (
		namespace   = "team-a"
		nextVersion = "v0.2.1"
	)
	var (
		clusterctl     installer
		source, target *localcluster.Cluster
		// The second release is built in next while the first is installed.
		next     string
		building *gexec.Session
		// shop comes from the shipped template. batch is autoscaled, protected, and will stand above a lowered limit.
		shop  = fixtures.Tenant(namespace, "shop", "dev").Build()
		batch = fixtures.Tenant(namespace, "batch", "dev").AutoscaledPool("jobs", 1, 5).
			With(func(spec *tenancyv1.TenantClusterSpec) { spec.DeletionPolicy = tenancyv1.DeletionPolicyProtect }).Build()
		deployment = &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "tenantry-system", Name: "tenantry-controller-manager"}}
		// settled is what was built, once nothing moved any more.
		settled []string
	)

	// built names each Machine with its provider's ID, and each counted object with its count.
	built := func(ctx context.Context, cluster *localcluster.Cluster) func() ([]string, error) {
		return func() ([]string, error) {
			out, err := cluster.Kubectl(ctx, "get", "-n", namespace, "--no-headers",
				"machines,machinesets,machinedeployments,kubeadmcontrolplanes,devmachinetemplates,kubeadmconfigtemplates,devclusters,clusters",
				"-o", "custom-columns=K:.kind,N:.metadata.name,R:.spec.replicas,P:.spec.providerID,D:.metadata.deletionTimestamp")
			return strings.Split(strings.TrimSpace(out), "\n"), err
		}
	}
	scaleBatch := func(ctx context.Context, cluster *localcluster.Cluster, replicas int32, options ...client.SubResourcePatchOption) error {
		pool, err := fixtures.Pool(ctx, cluster.Client, batch, "jobs")()
		if err != nil {
			return err
		}
		return fixtures.Scale(ctx, cluster.Client, pool, replicas, options...)
	}
	runsImage := func(tag string) OmegaMatcher {
		return HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", image+":"+tag)))
	}
	// The add-on's source is not moved, so each management cluster is given one.
	addonSource := func(colour string) *corev1.ConfigMap {
		return fixtures.ManifestConfigMap(metav1.NamespaceDefault, "paint",
			"{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: paint}, data: {colour: "+colour+"}}")
	}
	// Nor is the source of a copied Secret.
	password := func(value string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "cloud"}, StringData: map[string]string{"password": value}}
	}
	copied := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shop-credentials"}}
	// addonHashes has one for each cluster that the add-on has reached.
	addonHashes := func(ctx context.Context, cluster *localcluster.Cluster) func() ([]string, error) {
		return func() ([]string, error) {
			out, err := cluster.Kubectl(ctx, "get", "-n", namespace, "clusterresourcesetbindings", "-o",
				"jsonpath={.items[*].spec.bindings[*].resources[?(@.applied==true)].hash}")
			return strings.Fields(out), err
		}
	}
	refusedByLimit := MatchError(And(ContainSubstring("denied the request"), ContainSubstring("NamespacedTenantProfile team-a/dev")))

	// deleteCluster tries a direct delete of shop's Cluster.
	deleteCluster := func(ctx context.Context, cluster *localcluster.Cluster) func() error {
		return func() error { return cluster.Client.Delete(ctx, fixtures.ClusterFor(shop), client.DryRunAll) }
	}
	refusedByGuard := MatchError(ContainSubstring("TenantCluster shop guards this Cluster"))

	BeforeAll(func(ctx context.Context) {
		var err error
		next = GinkgoT().TempDir()
		building, err = gexec.Start(makeRelease(context.WithoutCancel(ctx), next, "VERSION="+nextVersion), GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { building.Wait() })
		clusterctl = newInstaller(ctx)
		source = startEmpty(ctx, localcluster.Options{Audit: true})
		target = startEmpty(ctx, localcluster.Options{Audit: true})
	})

	JustAfterEach(func() {
		if CurrentSpecReport().Failed() && target != nil {
			GinkgoWriter.Printf("The source's manager:\n%s\nThe target's:\n%s\n", source.LogTail(tenantry, 20), target.LogTail(tenantry, 20))
		}
	})

	It("init installs the release into an empty API server, with no text of the CRDs taken for a variable", func(ctx context.Context) {
		clusterctl.init(ctx, source, source, "tenantry")
		Expect(fixtures.Live(ctx, source.Client, deployment)()).To(runsImage(version))

		files, err := filepath.Glob(filepath.Join(programs.Root(), "config", "crd", "bases", "*.yaml"))
		Expect(files, err).NotTo(BeEmpty())
		for _, file := range files {
			written := &apiextensionsv1.CustomResourceDefinition{}
			Expect(yaml.Unmarshal(read(file), written)).To(Succeed())
			installed, err := fixtures.Live(ctx, source.Client, written)()
			Expect(err).NotTo(HaveOccurred())
			Expect(installed.Spec.Versions).To(BeComparableTo(written.Spec.Versions))
		}
	})

	It("generate cluster gives a cluster that the image's manager builds under the installed ServiceAccount", func(ctx context.Context) {
		runProviders(ctx, source, providers...)
		runTenantry(ctx, source, releasedManager(ctx, dist))
		Expect(source.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})).To(Succeed())
		generated := clusterctl.run(ctx, source, "generate", "cluster", shop.Name, "--from", filepath.Join(dist, "cluster-template-dev.yaml"),
			"--target-namespace", namespace, "--kubernetes-version", "v1.35.0", "--worker-machine-count", "1")
		Expect(source.ApplyFiles(ctx, filepath.Join(dist, "profile-dev.yaml"), write([]byte(generated), GinkgoT().TempDir(), "shop.yaml"))).To(Succeed())
		Expect(source.Client.Create(ctx, batch.DeepCopy())).To(Succeed())
		Eventually(func() error { return scaleBatch(ctx, source, 2) }).Should(Succeed())

		Eventually(fixtures.Live(ctx, source.Client, shop)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", BeEquivalentTo(2))))
		Eventually(fixtures.Live(ctx, source.Client, batch)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", BeEquivalentTo(3))))
		Eventually(deleteCluster(ctx, source)).Should(refusedByGuard)
		var err error
		settled, err = built(ctx, source)()
		Expect(err).NotTo(HaveOccurred())
	})

	It("describe cluster shows the control plane and the pool", func(ctx context.Context) {
		pool, err := fixtures.Pool(ctx, source.Client, batch, "jobs")()
		Expect(err).NotTo(HaveOccurred())
		Expect(clusterctl.run(ctx, source, "describe", "cluster", batch.Name, "-n", namespace)).To(And(
			ContainSubstring("KubeadmControlPlane team-a/batch"), MatchRegexp(`MachineDeployment team-a/%s, v1.35.0 +2/2`, pool.Name)))
	})

	It("upgrade apply installs a second version, which writes to nothing that the first built", func(ctx context.Context) {
		Eventually(building).Should(gexec.Exit(0))
		Expect(os.CopyFS(filepath.Join(dist, tenantry), os.DirFS(filepath.Join(next, tenantry)))).To(Succeed())

		Expect(source.Process(tenantry).Stop()).To(Succeed())
		clusterctl.run(ctx, source, "upgrade", "apply", "--addon", "tenantry:"+nextVersion, "--wait-providers=false")
		Expect(fixtures.Live(ctx, source.Client, deployment)()).To(runsImage(nextVersion))
		Eventually(deleteCluster(ctx, source)).Should(refusedByGuard)
		requests, err := source.Requests()
		Expect(err).NotTo(HaveOccurred())
		Expect(source.RouteWebhooks(ctx, tenantry, source)).To(Succeed())
		runTenantry(ctx, source, releasedManager(ctx, next))

		By("lowering the limit below batch's size, which the new manager must see")
		Expect(source.Client.Create(ctx, fixtures.NamespacedLimit(namespace, "dev", 2))).To(Succeed())
		Eventually(fixtures.Live(ctx, source.Client, batch)).Should(fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse))
		Expect(scaleBatch(ctx, source, 3)).To(refusedByLimit)
		Consistently(built(ctx, source)).Should(Equal(settled))
		Expect(requests.Read(writesToBuiltObjects)).To(BeEmpty())
	})

	It("move takes clusters, add-ons, resources, profiles and revisions along, and neither side builds, scales or replaces anything", func(ctx context.Context) {
		clusterctl.init(ctx, target, source, "tenantry:"+nextVersion)
		runProviders(ctx, target, providers[:3]...)
		runTenantry(ctx, target, releasedManager(ctx, next))

		By("giving the namespace a quota that it is above")
		quota := fixtures.Quota(namespace, "cpu=2")
		Expect(source.Client.Create(ctx, quota)).To(Succeed())
		Eventually(fixtures.Live(ctx, source.Client, quota)).Should(fixtures.BeReady())

		By("delivering an add-on and a resource")
		profile := &tenancyv1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "dev"}}
		Expect(source.Client.Create(ctx, addonSource("red"))).To(Succeed())
		Expect(source.Client.Create(ctx, password("first"))).To(Succeed())
		Expect(fixtures.Edit(ctx, source.Client, profile, func(p *tenancyv1.TenantProfile) {
			Expect(yaml.UnmarshalStrict([]byte("[{name: credentials, copyOf: {secret: {namespace: default, name: cloud}}}]"), &p.Spec.Resources)).To(Succeed())
			fixtures.MachinesScope(&p.Spec) // The sources are changed below, while the rollout is paused.
			p.Spec.Addons = fixtures.Profile().Addons(metav1.NamespaceDefault, "[{name: paint, manifests: [{configMap: {namespace: PLATFORM, name: paint}}]}]").Build().Spec.Addons
		})).To(Succeed())
		Eventually(addonHashes(ctx, source)).Should(HaveLen(2))
		Eventually(fixtures.Live(ctx, source.Client, shop)).Should(fixtures.BeReady())
		delivered, err := addonHashes(ctx, source)()
		Expect(err).NotTo(HaveOccurred())
		Expect(target.Client.Create(ctx, addonSource("red"))).To(Succeed())
		Expect(target.Client.Create(ctx, password("first"))).To(Succeed())
		Expect(fixtures.Edit(ctx, source.Client, copied, func(s *corev1.Secret) {
			metav1.SetMetaDataAnnotation(&s.ObjectMeta, "example.com/built-on", "source")
		})).To(Succeed())

		By("keeping the clusters on an older revision than the profile's")
		Expect(fixtures.Edit(ctx, source.Client, profile, func(p *tenancyv1.TenantProfile) {
			p.Spec.Rollout.MaxConcurrentClusters = new(int32(0))
			p.Spec.Bootstrap.Template.Spec.Raw = []byte(`{"template":{"spec":{"preKubeadmCommands":["true"]}}}`)
		})).To(Succeed())
		behind := fixtures.HaveCondition(tenancyv1.ProfileUpToDateCondition, metav1.ConditionFalse)
		Eventually(fixtures.Live(ctx, source.Client, shop)).Should(behind)
		before, err := fixtures.Live(ctx, source.Client, shop)()
		Expect(err).NotTo(HaveOccurred())

		onSource, err := source.Requests()
		Expect(err).NotTo(HaveOccurred())
		onTarget, err := target.Requests()
		Expect(err).NotTo(HaveOccurred())
		clusterctl.run(ctx, source, "move", "-n", namespace, "--to-kubeconfig", target.Kubeconfig)

		By("finding nothing left on the source, and nothing built again")
		Consistently(func() (string, error) {
			return source.Kubectl(ctx, "get", "-n", namespace, "-o", "name", "tenantclusters,namespacedtenantprofiles,tenantquotas,clusters,devclusters,kubeadmcontrolplanes,machinedeployments,machines,clusterresourcesets")
		}).Should(BeEmpty())
		Expect(onSource.Read(writesToBuiltObjects)).To(BeEmpty())

		By("taking the machine's one CAPD to the target")
		for _, label := range []string{tenantry, providers[0].label, providers[1].label, providers[2].label, docker} {
			Expect(source.Process(label).Kill()).To(Succeed())
		}
		Expect(target.RouteWebhooks(ctx, docker, target)).To(Succeed())
		runProviders(ctx, target, providers[3])

		Eventually(fixtures.Live(ctx, target.Client, shop)).Should(And(fixtures.BeReady(), behind, HaveField("Status.Revision", before.Status.Revision)))
		Eventually(fixtures.Live(ctx, target.Client, batch)).Should(HaveField("Status.Nodes", Equal(&tenancyv1.NodesStatus{Limit: new(int32(2)), Desired: 3, Current: 3, Ready: 3})))
		Eventually(fixtures.Live(ctx, target.Client, quota)).Should(And(fixtures.BeReady(), HaveField("Status.NodesWithoutCapacity", BeZero()),
			fixtures.HaveCondition(tenancyv1.WithinLimitsCondition, metav1.ConditionFalse, fixtures.WithReason(tenancyv1.ReasonAboveQuota))))

		By("writing to the autoscaled pool, which must keep its count under its new field managers")
		Expect(fixtures.Edit(ctx, target.Client, batch.DeepCopy(), func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].Autoscaling.Max = 4 })).To(Succeed())
		Eventually(fixtures.Pool(ctx, target.Client, batch, "jobs")).Should(HaveField("Annotations", HaveKeyWithValue(clusterv1.AutoscalerMaxSizeAnnotation, "4")))
		Consistently(built(ctx, target)).Should(Equal(settled))
		Expect(onTarget.Read(func(r localcluster.Request) bool {
			return r.Object.Resource == "machines" && (r.Verb == "create" || r.Verb == "delete") && !r.IsDryRun()
		})).To(BeEmpty())
		Expect(scaleBatch(ctx, target, 3)).To(refusedByLimit)

		By("rotating the Secret, which the copy that was moved now follows")
		Expect(target.Client.Update(ctx, password("second"))).To(Succeed())
		Eventually(fixtures.Live(ctx, target.Client, copied)).Should(And(
			HaveField("Data", HaveKeyWithValue("password", BeEquivalentTo("second"))), HaveField("Annotations", HaveKeyWithValue("example.com/built-on", "source"))))

		By("changing the add-on, which the target now delivers")
		Expect(addonHashes(ctx, target)()).To(Equal(delivered))
		Expect(target.Client.Update(ctx, addonSource("blue"))).To(Succeed())
		Eventually(addonHashes(ctx, target)).Should(And(HaveLen(2), Not(ContainElement(BeElementOf(delivered)))))
	})

	It("delete takes Tenantry, its limit and its guards away, and leaves the clusters", func(ctx context.Context) {
		refusal, err := clusterctl.command(ctx, target, "delete", "--addon", "tenantry", "--include-crd").CombinedOutput()
		Expect(err).To(HaveOccurred())
		Expect(string(refusal)).To(ContainSubstring("found existing objects"))
		Expect(deleteCluster(ctx, target)()).To(refusedByGuard)

		Expect(target.Process(tenantry).Stop()).To(Succeed())
		clusterctl.run(ctx, target, "delete", "--addon", "tenantry")
		Expect(target.Client.Get(ctx, client.ObjectKeyFromObject(deployment), &appsv1.Deployment{})).To(Satisfy(apierrors.IsNotFound))
		Eventually(func() error { return scaleBatch(ctx, target, 3, client.DryRunAll) }).Should(Succeed())
		Consistently(built(ctx, target)).Should(Equal(settled))
		Expect(fixtures.Live(ctx, target.Client, shop)()).To(HaveField("DeletionTimestamp", BeNil()))
		Eventually(deleteCluster(ctx, target)).Should(Succeed())
		Expect(target.Kubectl(ctx, "get", "validatingadmissionpolicies,validatingadmissionpolicybindings", "-o", "name")).To(BeEmpty())

		By("finishing as the manual says for when the manager went first")
		commands := suite.NewUninstallCommands(target)
		Expect(commands.RemoveFinalizers(ctx)).To(Succeed())
		Expect(commands.DeleteCRDs(ctx)).To(Succeed())
		Expect(target.Kubectl(ctx, "get", "crds", "-o", "name")).NotTo(ContainSubstring(tenancyv1.GroupVersion.Group))
		Consistently(built(ctx, target)).Should(Equal(settled))
	})
})

func writesToBuiltObjects(r localcluster.Request) bool {
	return r.User.Name == localcluster.ManagerUser && r.IsWrite() &&
		strings.Contains(r.URI, clusterv1.GroupVersion.Group+"/") && !strings.Contains(r.URI, "/apis/"+tenancyv1.GroupVersion.Group)
}
