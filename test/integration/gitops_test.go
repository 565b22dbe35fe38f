package integration

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("A folder that is applied by server-side apply", func() {
	var (
		namespace string
		profile   *tenancyv1.TenantProfile
		team      *tenancyv1.NamespacedTenantProfile
		tenant    *tenancyv1.TenantCluster
	)

	// apply is one pass of kubectl over one file, which prunes what an earlier pass applied and this one lacks.
	apply := func(ctx context.Context, objects ...client.Object) error {
		text, err := fixtures.Manifest(objects...)
		Expect(err).NotTo(HaveOccurred())
		file := filepath.Join(GinkgoT().TempDir(), "clusters.yaml")
		Expect(os.WriteFile(file, text, 0o600)).To(Succeed())
		_, err = management.Kubectl(ctx, "apply", "--server-side", "--prune", "--applyset=git", "-n", namespace, "-f", file)
		return err
	}

	BeforeEach(func(ctx context.Context) {
		GinkgoT().Setenv("KUBECTL_APPLYSET", "true")
		namespace = newNamespace(ctx)
		startStandIn(management, namespace)
		// The cluster cannot be built without either of the other two.
		profile = fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Params = []tenancyv1.Param{{Name: "network", Type: tenancyv1.ParamTypeString, SetBy: tenancyv1.SetByPlatform}}
			spec.ClusterMetadata.Labels = map[string]tenancyv1.MetadataValue{"network": "$(params.network)"}
		}).Build()
		team = fixtures.NamespacedLimit(namespace, profile.Name, 8)
		team.Spec.Params = tenancyv1.Params{"network": apiextensionsv1.JSON{Raw: []byte(`"vlan-12"`)}}
		tenant = fixtures.Tenant(namespace, "shop", profile.Name).AutoscaledPool("batch", 1, 6).Build()
	})

	DescribeTable("builds its cluster in one pass", func(ctx context.Context, order ...int) {
		objects := []client.Object{profile, team, tenant}
		Expect(apply(ctx, objects[order[0]], objects[order[1]], objects[order[2]])).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Limit", HaveValue(BeEquivalentTo(8)))))
	},
		Entry("in the order profile, namespaced profile, cluster", 0, 1, 2),
		Entry("in the order profile, cluster, namespaced profile", 0, 2, 1),
		Entry("in the order namespaced profile, profile, cluster", 1, 0, 2),
		Entry("in the order namespaced profile, cluster, profile", 1, 2, 0),
		Entry("in the order cluster, profile, namespaced profile", 2, 0, 1),
		Entry("in the order cluster, namespaced profile, profile", 2, 1, 0),
	)

	It("takes a second pass where a cluster comes before the exceedParent that it needs", func(ctx context.Context) {
		profile.Spec.Limits.MaxNodesTotal, team.Spec.ExceedParent = new(int32(2)), true
		tenant.Spec.Workers[0].Autoscaling.Min = 4
		Expect(apply(ctx, profile, tenant, team)).To(MatchError(ContainSubstring("allows 2")))
		Expect(apply(ctx, profile, tenant, team)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Desired", BeEquivalentTo(5))))
	})

	It("changes nothing when applied again, and leaves an autoscaled pool at its size", func(ctx context.Context) {
		Expect(apply(ctx, profile, team, tenant)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())
		pool, err := fixtures.Pool(ctx, admin, tenant, "batch")()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Scale(ctx, admin, pool, 4)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", int64(5)), HaveField("Status.Nodes.Current", int64(5))))
		before, err := fixtures.Live(ctx, admin, tenant)()
		Expect(err).NotTo(HaveOccurred())
		requests, err := management.Requests()
		Expect(err).NotTo(HaveOccurred())

		Expect(apply(ctx, profile, team, tenant)).To(Succeed())
		Consistently(requests.ManagerWrites).WithArguments(namespace).Should(BeEmpty())
		Expect(fixtures.Live(ctx, admin, tenant)()).To(HaveField("ResourceVersion", before.ResourceVersion))
		Expect(fixtures.Live(ctx, admin, pool)()).To(fixtures.HaveReplicas(4))
	})

	It("prunes a cluster that leaves it, but not one that is protected", func(ctx context.Context) {
		kept := fixtures.Tenant(namespace, "ledger", profile.Name).
			With(func(spec *tenancyv1.TenantClusterSpec) { spec.DeletionPolicy = tenancyv1.DeletionPolicyProtect }).Build()
		Expect(apply(ctx, profile, team, tenant, kept)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())

		Expect(apply(ctx, profile, team, kept)).To(Succeed())
		suite.ExpectGone(ctx, admin, tenant, &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: tenant.Name}})
		Expect(apply(ctx, profile, team)).To(MatchError(ContainSubstring("Protect")))
		Eventually(fixtures.Live(ctx, admin, kept)).Should(fixtures.BeReady())
	})

	It("keeps the tracking labels of Flux and Argo CD from everything that is built", func(ctx context.Context) {
		const tracked = "tracked-by-git"
		for _, object := range []client.Object{profile, team, tenant} {
			object.SetLabels(map[string]string{
				"kustomize.toolkit.fluxcd.io/name": tracked, "kustomize.toolkit.fluxcd.io/namespace": tracked,
				"app.kubernetes.io/instance": tracked, "argocd.argoproj.io/instance": tracked,
			})
			object.SetAnnotations(map[string]string{"argocd.argoproj.io/tracking-id": tracked})
		}
		Expect(apply(ctx, profile, team, tenant)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeReady())
		for _, kind := range []string{"clusters", "devclusters", "kubeadmcontrolplanes", "machinedeployments", "devmachinetemplates", "kubeadmconfigtemplates"} {
			Expect(management.Kubectl(ctx, "get", kind, "-n", namespace, "-o", "yaml")).To(And(
				ContainSubstring(tenancyv1.BuiltForLabel), Not(ContainSubstring(tracked)), Not(ContainSubstring("applyset"))))
		}
		Expect(management.Kubectl(ctx, "get", "tenantprofilerevisions", "-l", tenancyv1.ProfileLabel+"="+profile.Name, "-o", "yaml")).To(And(
			ContainSubstring(profile.Name), Not(ContainSubstring(tracked))))
	})
})
