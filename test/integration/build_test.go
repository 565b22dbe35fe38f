package integration

import (
	"context"
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

var _ = Describe("Building a cluster", func() {
	bootstrapOf := func(ctx context.Context, md *clusterv1.MachineDeployment) *bootstrapv1.KubeadmConfigTemplate {
		GinkgoHelper()
		name := metav1.ObjectMeta{Namespace: md.Namespace, Name: md.Spec.Template.Spec.Bootstrap.ConfigRef.Name}
		return current(fixtures.Live(ctx, admin, &bootstrapv1.KubeadmConfigTemplate{ObjectMeta: name}))
	}

	It("builds every object with the profile's metadata and none of the tenant's, and removes them all", func(ctx context.Context) {
		profile := fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.ClusterMetadata.Labels = map[string]tenancyv1.MetadataValue{"team": "$(cluster.namespace)"}
			spec.Infrastructure.Template.Metadata.Annotations = map[string]tenancyv1.MetadataValue{"example.com/for": "$(cluster.name)"}
		})
		s := openShop(ctx, profile, func(t *fixtures.TenantBuilder) *fixtures.TenantBuilder {
			return t.Label("own", "label").Workers(tenancyv1.Pool{
				Name: "web", Replicas: new(int32(5)), FailureDomains: []string{"b", "a"},
				Labels: tenancyv1.Labels{"tier": "front"}, Taints: []tenancyv1.Taint{{Key: "front", Effect: corev1.TaintEffectNoSchedule}},
			})
		})

		cluster := current(s.cluster(ctx))
		Expect(cluster.Labels).To(Equal(map[string]string{"team": s.Namespace, clusterv1.ClusterNameLabel: "shop", tenancyv1.BuiltForLabel: "shop"}))
		Expect(cluster.OwnerReferences).To(BeEmpty())
		Expect(cluster.Spec.ClusterNetwork.Pods.CIDRBlocks).To(ConsistOf("192.168.0.0/16"))
		Expect(fixtures.Live(ctx, admin, &infrav1.DevCluster{ObjectMeta: s.named()})()).To(HaveField("Annotations", HaveKeyWithValue("example.com/for", "shop")))
		Expect(s.controlPlane(ctx)()).To(HaveField("Spec.Version", "v1.35.0"))

		pools := current(fixtures.MachineDeployments(ctx, admin, s.TenantCluster))
		inDomain := func(domain string, replicas int32) OmegaMatcher {
			return And(HaveField("Spec.Template.Spec.FailureDomain", domain), fixtures.HaveReplicas(replicas))
		}
		Expect(pools).To(ConsistOf(inDomain("a", 3), inDomain("b", 2)))
		config := bootstrapOf(ctx, &pools[0])
		Expect(config.OwnerReferences).To(ConsistOf(And(HaveField("UID", cluster.UID), HaveField("Controller", BeNil()))))
		registration := config.Spec.Template.Spec.JoinConfiguration.NodeRegistration
		Expect(registration.Taints).To(HaveValue(ConsistOf(HaveField("Key", "front"))))
		Expect(registration.KubeletExtraArgs).To(ContainElement(And(HaveField("Name", "node-labels"), HaveField("Value", HaveValue(Equal("tier=front"))))))

		kinds, err := fixtures.ClusterKinds(ctx, admin)
		Expect(err).NotTo(HaveOccurred())
		objects := func() ([]string, error) { return fixtures.Names(ctx, admin, kinds, client.InNamespace(s.Namespace)) }
		Expect(objects()).To(HaveLen(19), "the TenantCluster, three roots, the control plane's template, four objects a failure domain, and six Machines")
		Expect(fixtures.Reservations(ctx, admin)).To(ContainElement(s.Namespace + ".shop"))
		Expect(admin.Delete(ctx, s.TenantCluster)).To(Succeed())
		Eventually(objects).Should(BeEmpty())
		Expect(fixtures.Reservations(ctx, admin)).NotTo(ContainElement(s.Namespace + ".shop"))
	})

	It("delivers a param as exactly the tenant's text", func(ctx context.Context) {
		const text = "a \"b\" 'c'\nd: $(cluster.name) ${HOME} { x } \\n"
		raw, err := json.Marshal(text)
		Expect(err).NotTo(HaveOccurred())
		profile := fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Params = []tenancyv1.Param{{Name: "motd", Type: tenancyv1.ParamTypeString, Pattern: "(?s).*"}}
			spec.Bootstrap.Template.Spec.Raw = []byte(`{"template":{"spec":{"files":[{"path":"/etc/motd","content":"$(pool.name) $(date)\n$(params.motd)"}]}}}`)
		})
		s := openShop(ctx, profile, func(t *fixtures.TenantBuilder) *fixtures.TenantBuilder {
			return withWeb(t).With(func(spec *tenancyv1.TenantClusterSpec) {
				spec.Params = tenancyv1.Params{"motd": apiextensionsv1.JSON{Raw: raw}}
			})
		})
		Expect(bootstrapOf(ctx, current(s.web(ctx))).Spec.Template.Spec.Files).To(ConsistOf(HaveField("Content", "web $(date)\n"+text)))
	})

	It("never touches an object of the same name that it did not build, and builds once that has gone", func(ctx context.Context) {
		namespace, profile := newNamespace(ctx), create(ctx, fixtures.Profile().Build())
		theirs := create(ctx, &infrav1.DevCluster{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shop"},
			Spec:       infrav1.DevClusterSpec{Backend: infrav1.DevClusterBackendSpec{InMemory: &infrav1.InMemoryClusterBackendSpec{}}},
		})
		s := shop{TenantCluster: create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Build())}
		Eventually(s.tenant(ctx)).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict, fixtures.WithMessage("DevCluster shop")))
		key := client.ObjectKeyFromObject(theirs)
		Expect(admin.Get(ctx, key, &clusterv1.Cluster{})).To(Satisfy(apierrors.IsNotFound))
		Expect(admin.Delete(ctx, s.TenantCluster)).To(Succeed())
		Eventually(admin.Get).WithArguments(ctx, key, &tenancyv1.TenantCluster{}).Should(Satisfy(apierrors.IsNotFound))
		Expect(fixtures.Live(ctx, admin, theirs)()).To(HaveField("ResourceVersion", theirs.ResourceVersion))

		s.TenantCluster = create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).Build())
		Eventually(s.tenant(ctx)).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict))
		Expect(admin.Delete(ctx, theirs)).To(Succeed())
		Eventually(s.cluster(ctx)).Should(HaveField("Labels", HaveKey(tenancyv1.BuiltForLabel)))
	})

	It("shows what the API server refuses later, leaves what was built, and deletes nothing meanwhile", func(ctx context.Context) {
		s := openShop(ctx, fixtures.Profile(), withWeb)
		web := current(s.web(ctx))
		const counted = "count/machinedeployments.cluster.x-k8s.io"
		quota := create(ctx, &corev1.ResourceQuota{
			ObjectMeta: s.named(), Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{counted: resource.MustParse("1")}},
		})
		Eventually(fixtures.Live(ctx, admin, quota)).Should(HaveField("Status.Used", HaveKey(corev1.ResourceName(counted))))

		Expect(fixtures.Edit(ctx, admin, s.TenantCluster, func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].Name = "renamed" })).To(Succeed())
		Eventually(s.tenant(ctx)).Should(fixtures.BeStalled(tenancyv1.ReasonApplyRefused, fixtures.WithMessage("exceeded quota")))
		Consistently(s.web(ctx)).Should(And(HaveField("UID", web.UID), HaveField("Generation", web.Generation), HaveField("DeletionTimestamp", BeNil())))

		s.redeclare(ctx, func(spec *tenancyv1.TenantClusterSpec) { spec.Workers[0].Name = "web" })
	})
})
