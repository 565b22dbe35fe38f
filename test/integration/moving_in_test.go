package integration

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/importer"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("What a cluster had under a ClusterClass", Label("adoption"), func() {
	It("labels: a tenant's reach the Cluster at once, are repaired, and go when it removes them", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile().With(func(spec *tenancyv1.TenantProfileSpec) { spec.AllowedClusterMetadata = []string{"cni"} }))
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		before := s.machineSpecs()
		Expect(s.patch(tenant, "spec: {clusterMetadata: {labels: {tier: gold}}}")).To(beRefusedSaying("allowedClusterMetadata"))
		Expect(s.patch(tenant, "spec: {clusterMetadata: {labels: {cni: calico}}}")).To(Succeed())
		Eventually(s.cluster(tenant)).Should(HaveField("Labels", HaveKeyWithValue("cni", "calico")))
		Expect(s.patch(fixtures.ClusterFor(tenant), "metadata: {labels: {cni: other}}")).To(Succeed())
		Eventually(s.cluster(tenant)).Should(HaveField("Labels", HaveKeyWithValue("cni", "calico")))
		Expect(s.patch(tenant, "spec: {clusterMetadata: null}")).To(Succeed())
		Eventually(s.cluster(tenant)).ShouldNot(HaveField("Labels", HaveKey("cni")))
		Expect(s.machineSpecs()).To(Equal(before))
	})

	It("an upgrade hook: it holds the upgrade, and not the scaling, until it is removed", func(ctx context.Context) {
		const hook = clusterv1.BeforeClusterUpgradeHookAnnotationPrefix + "/backup"
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		Expect(s.patch(fixtures.ClusterFor(tenant), "metadata: {annotations: {"+hook+": backup}}\nspec: {paused: true}")).To(Succeed())
		// The pause shows that the manager has seen the hook.
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.PausedCondition, metav1.ConditionTrue))
		Expect(s.patch(fixtures.ClusterFor(tenant), "spec: {paused: null}")).To(Succeed())
		Expect(s.edit(tenant, func(spec *tenancyv1.TenantClusterSpec) {
			spec.Version = "v1.36.0"
			spec.Workers[0].Replicas = new(int32(2))
		})).To(Succeed())
		Eventually(s.live(tenant)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithMessage(hook)))
		Expect(s.pool(tenant, "web")()).To(And(fixtures.HaveReplicas(2), HaveField("Spec.Template.Spec.Version", "v1.35.0")))
		Expect(s.controlPlane(tenant)()).To(HaveField("Spec.Version", "v1.35.0"))

		Expect(s.patch(fixtures.ClusterFor(tenant), "metadata: {annotations: {"+hook+": null}}")).To(Succeed())
		Eventually(s.live(tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Version", "v1.36.0")))
	})

	It("a Runtime Extension: it is named where its selector matches", func(ctx context.Context) {
		// Cluster API's webhook refuses the kind while its feature gate is off, so this cluster has only the CRDs.
		c := suite.Workload(ctx, localcluster.Options{ProviderCRDs: []programs.Program{programs.CAPI}}).Client
		const matching, other = metav1.NamespaceDefault, metav1.NamespacePublic
		config := &runtimev1.ExtensionConfig{ObjectMeta: metav1.ObjectMeta{Name: matching}, Spec: runtimev1.ExtensionConfigSpec{
			ClientConfig:      runtimev1.ClientConfig{URL: "https://extension.invalid"},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: matching}},
		}}
		Expect(c.Create(ctx, config)).To(Succeed())
		Expect(importer.LifecycleHooks(ctx, c, matching)).To(ConsistOf(HavePrefix("ExtensionConfig " + config.Name)))
		Expect(importer.LifecycleHooks(ctx, c, other)).To(BeEmpty())
	})

	It("a control-plane provider: it creates its Machines with no role of Tenantry's", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		config := rest.CopyConfig(management.Config)
		config.Impersonate.UserName = fixtures.UniqueName("provider")
		provider, _ := suite.ClientWithWarnings(config)
		allow := func(group, resource, verb string) {
			role := create(ctx, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{GenerateName: "provider-"},
				Rules: []rbacv1.PolicyRule{{APIGroups: []string{group}, Resources: []string{resource}, Verbs: []string{verb}}}})
			create(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: role.Name},
				RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: config.Impersonate.UserName}}})
		}
		createMachine := func() error {
			pool := s.poolNow(tenant, "web")
			owner := metav1.NewControllerRef(current(s.controlPlane(tenant)), controlplanev1.GroupVersion.WithKind("KubeadmControlPlane"))
			owner.BlockOwnerDeletion = nil
			return provider.Create(ctx, &clusterv1.Machine{Spec: pool.Spec.Template.Spec, ObjectMeta: metav1.ObjectMeta{
				Namespace: s.namespace, Name: "new", Labels: map[string]string{clusterv1.ClusterNameLabel: tenant.Name}, OwnerReferences: []metav1.OwnerReference{*owner},
			}}, client.DryRunAll)
		}
		allow(clusterv1.GroupVersion.Group, "machines", "create")
		Eventually(createMachine).Should(beRefusedSaying(tenancyv1.VerbManageMachines))
		allow(controlplanev1.GroupVersion.Group, "kubeadmcontrolplanes/status", "patch")
		Eventually(createMachine).Should(Succeed())
	})
})
