package integration

import (
	"context"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("The deletion guards", Label("operations"), func() {
	// expectDelete tries each delete as a dry run. The API server's view of the TenantClusters may be a moment behind.
	expectDelete := func(ctx context.Context, c client.Client, want OmegaMatcher, objects ...client.Object) {
		GinkgoHelper()
		for _, object := range objects {
			Eventually(func() error { return c.Delete(ctx, object, client.DryRunAll) }).Should(want, "%T %s", object, object.GetName())
		}
	}
	refused := func(advice string) OmegaMatcher { return MatchError(ContainSubstring(advice)) }
	as := func(user string) client.Client {
		config := rest.CopyConfig(management.Config)
		config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: []string{"system:masters"}}
		c, err := localcluster.NewClient(config)
		Expect(err).NotTo(HaveOccurred())
		return c
	}
	rootsOf := func(s *scene, name string) []client.Object {
		return []client.Object{
			&clusterv1.Cluster{ObjectMeta: s.named(name)},
			&controlplanev1.KubeadmControlPlane{ObjectMeta: s.named(name)},
			&infrav1.DevCluster{ObjectMeta: s.named(name)},
		}
	}
	annotate := func(ctx context.Context, object client.Object, key, value string) {
		GinkgoHelper()
		Expect(fixtures.Edit(ctx, admin, object, func(live client.Object) {
			annotations := live.GetAnnotations()
			annotations[key] = value
			live.SetAnnotations(annotations)
		})).To(Succeed())
	}

	It("refuse a direct delete of a cluster's parts, but not a controller's, a move's or one that is allowed", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		roots := rootsOf(s, "shop")
		pool := s.poolNow(tenant, "web")
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
		expectDelete(ctx, admin, refused("to delete the cluster, delete the TenantCluster"), roots...)
		Expect(admin.DeleteAllOf(ctx, &clusterv1.Cluster{}, client.InNamespace(s.namespace))).To(refused("TenantCluster shop guards this Cluster"))
		expectDelete(ctx, admin, Succeed(), pool, namespace)

		By("guarding the pools and the namespace of a protected cluster")
		machinePool := create(ctx, (&limited{tenant: tenant}).byHand().pool(new(int32(0))))
		ofPool := s.named("of-pool")
		ofPool.Labels = map[string]string{clusterv1.ClusterNameLabel: "shop"}
		ofPool.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(machinePool, clusterv1.GroupVersion.WithKind("MachinePool"))}
		pools := []client.Object{
			pool, machinePool,
			create(ctx, &infrav1.DevMachinePool{ObjectMeta: *ofPool.DeepCopy(), Spec: infrav1.DevMachinePoolSpec{ProviderID: "pool"}}),
			create(ctx, &bootstrapv1.KubeadmConfig{ObjectMeta: *ofPool.DeepCopy(), Spec: bootstrapv1.KubeadmConfigSpec{Format: bootstrapv1.CloudConfig}}),
		}
		expectDelete(ctx, admin, Succeed(), pools...)
		Expect(s.edit(tenant, fixtures.Protected)).To(Succeed())
		expectDelete(ctx, admin, refused("to remove a pool, take it out of the TenantCluster"), pools...)
		expectDelete(ctx, admin, refused("holds TenantCluster shop, whose spec.deletionPolicy is Protect"), namespace)

		By("letting the controllers delete the Cluster's children, and not the Cluster")
		for _, user := range []string{
			"system:serviceaccount:elsewhere:capi-manager", "system:serviceaccount:elsewhere:prod-tenantry-manager",
			"system:serviceaccount:kube-system:generic-garbage-collector", "system:kube-controller-manager",
		} {
			expectDelete(ctx, as(user), Succeed(), roots[1], roots[2], pool)
			expectDelete(ctx, as(user), refused("guards this Cluster"), roots[0])
		}
		expectDelete(ctx, as("system:serviceaccount:flux-system:kustomize-controller"), refused("guards this"), roots[1], roots[2], pool)

		By("giving way to the annotations")
		annotate(ctx, roots[0], tenancyv1.AllowDeleteAnnotation, "false")
		expectDelete(ctx, admin, refused("guards this Cluster"), roots[0])
		annotate(ctx, roots[0], tenancyv1.AllowDeleteAnnotation, "true")
		annotate(ctx, roots[1], clusterctlv1.DeleteForMoveAnnotation, "")
		expectDelete(ctx, admin, Succeed(), roots[0], roots[1])
		expectDelete(ctx, admin, refused("guards this"), roots[2], pool)
	})

	It("end when the cluster is orphaned, and do not come back with a TenantCluster of its name", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 1).With(func(spec *tenancyv1.TenantClusterSpec) { spec.DeletionPolicy = tenancyv1.DeletionPolicyOrphan }))
		parts := append(rootsOf(s, "shop"), s.poolNow(tenant, "web"))
		expectDelete(ctx, admin, refused("guards this"), parts[:3]...)
		Expect(admin.Delete(ctx, tenant)).To(Succeed())
		expectDelete(ctx, admin, Succeed(), parts...)
		s.expectGone(tenant)

		namesake := create(ctx, s.tenant("shop").With(fixtures.Protected).Build())
		Eventually(s.live(namesake)).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict))
		expectDelete(ctx, admin, Succeed(), parts...)
	})

	It("cover a cluster from the moment that a TenantCluster waits to adopt it, with no write to it", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		plain := s.plain("shop")
		neighbour := s.plain("bank")
		s.run(plain, "helm")
		s.run(neighbour, "helm")
		before := s.resourceVersions(plain)
		parts := []client.Object{plain.Cluster, plain.ControlPlane, plain.Infrastructure, plain.MachineDeployments[0]}
		waiting := create(ctx, s.adopter().With(func(spec *tenancyv1.TenantClusterSpec) { spec.Version = "v1.36.0" }).Build())
		Eventually(s.live(waiting)).Should(fixtures.BeStalled(tenancyv1.ReasonAdoptionWouldReplace))
		expectDelete(ctx, admin, refused("it is waiting to adopt this cluster"), parts...)
		expectDelete(ctx, admin, Succeed(), neighbour.Cluster, neighbour.ControlPlane, neighbour.Infrastructure, neighbour.MachineDeployments[0])
		Expect(s.resourceVersions(plain)).To(Equal(before))

		By("keeping its templates too, once Cluster API has given them their owner")
		owner := metav1.OwnerReference{
			APIVersion: clusterv1.GroupVersion.String(), Kind: clusterv1.ClusterKind, Name: "shop", UID: current(fixtures.Live(ctx, admin, plain.Cluster)).UID,
		}
		Expect(fixtures.Edit(ctx, admin, plain.Bootstrap, func(t *bootstrapv1.KubeadmConfigTemplate) { t.OwnerReferences = []metav1.OwnerReference{owner} })).To(Succeed())
		expectDelete(ctx, admin, refused("it is waiting to adopt this cluster"), plain.Bootstrap)

		Expect(admin.Delete(ctx, waiting)).To(Succeed())
		s.expectGone(waiting)
		expectDelete(ctx, admin, Succeed(), parts...)

		By("guarding the pools of an adopted cluster")
		s.running(s.adopter())
		expectDelete(ctx, admin, refused("guards this"), parts...)

		By("advising no one to delete its control plane, when a TenantCluster has that name")
		namesake := create(ctx, s.tenant(plain.ControlPlane.Name).Build())
		Eventually(s.live(namesake)).Should(fixtures.BeStalled(tenancyv1.ReasonNameConflict,
			fixtures.WithMessage("KubeadmControlPlane shop-masters"), HaveField("Message", Not(ContainSubstring("delete")))))

		By("guarding a Cluster that tenantry detach has paused")
		annotate(ctx, plain.Cluster, tenancyv1.DetachingAnnotation, "true")
		Expect(fixtures.SetPaused(ctx, admin, waiting, true)).To(Succeed())
		expectDelete(ctx, admin, refused("guards this Cluster"), plain.Cluster)
	})

	It("let only the platform team stop a deletion with Protect, which orphans the cluster", func(ctx context.Context) {
		s := newScene(ctx, fixtures.Profile())
		tenant := s.running(s.tenant("shop").Pool("web", 1))
		user := suite.ClientWithRole(ctx, management, s.namespace, "tenantry-tenant")
		Expect(fixtures.SetPaused(ctx, admin, tenant, true)).To(Succeed())
		Expect(user.Delete(ctx, tenant)).To(Succeed())
		Expect(fixtures.Edit(ctx, user, tenant, func(t *tenancyv1.TenantCluster) { fixtures.Protected(&t.Spec) })).To(refused(tenancyv1.VerbManageMachines))

		Expect(s.edit(tenant, fixtures.Protected)).To(Succeed())
		Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed())
		s.expectGone(tenant)
		Expect(s.cluster(tenant)()).To(And(HaveField("DeletionTimestamp", BeNil()), HaveField("Annotations", HaveKey(tenancyv1.OrphanedAnnotation))))
	})

	It("fail closed in Tenantry's namespaces, and in no other, on an API server that does not know TenantClusters", func(ctx context.Context) {
		policy := filepath.Join(programs.Root(), "config", "policy")
		bare, err := localcluster.Start(ctx, localcluster.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(bare.Stop)
		Expect(bare.Kubectl(ctx, "apply", "-k", policy)).Error().NotTo(HaveOccurred())
		ours := fixtures.Namespace()
		theirs := fixtures.Namespace()
		ours.Labels = map[string]string{tenancyv1.ManagedLabel: "true"}
		Expect(bare.Client.Create(ctx, ours)).To(Succeed())
		Expect(bare.Client.Create(ctx, theirs)).To(Succeed())
		expectDelete(ctx, bare.Client, refused("guards-fail-closed"), ours)
		expectDelete(ctx, bare.Client, Succeed(), theirs)
	})
})
