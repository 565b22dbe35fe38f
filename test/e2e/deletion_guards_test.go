package e2e

import (
	"context"
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

func awaitGone(ctx context.Context, objects ...client.Object) {
	GinkgoHelper()
	suite.ExpectGone(ctx, admin, objects...)
}

var _ = Describe("A protected cluster", Serial, Label("operations"), func() {
	It("keeps its Machines through every direct delete, and still ends in each way that is meant to", func(ctx context.Context) {
		source := create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: newNamespace(ctx), Name: "cloud"}, StringData: map[string]string{"password": "first"}})
		profile := create(ctx, fixtures.Profile().With(fixtures.CopyOf("credentials", source)).Build())
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: newNamespace(ctx)}}
		tenant := create(ctx, fixtures.Tenant(namespace.Name, "shop", profile.Name).Pool("web", 1).With(fixtures.Protected).Build())
		awaitReady(ctx, tenant)
		before := machinesNow(ctx, tenant)
		pool, err := fixtures.Pool(ctx, admin, tenant, "web")()
		Expect(err).NotTo(HaveOccurred())
		named := metav1.ObjectMeta{Namespace: namespace.Name, Name: "shop"}
		cluster := &clusterv1.Cluster{ObjectMeta: named}
		infrastructure := &infrav1.DevCluster{ObjectMeta: named}
		expectAllRefused := func() {
			GinkgoHelper()
			for _, object := range []client.Object{cluster, &controlplanev1.KubeadmControlPlane{ObjectMeta: named}, infrastructure, pool, namespace} {
				Expect(admin.Delete(ctx, object)).To(MatchError(ContainSubstring("TenantCluster shop")), "%T", object)
			}
			Consistently(fixtures.MachineUIDs(ctx, admin, tenant)).Should(And(HaveLen(2), Equal(before)))
		}
		expectAllRefused()
		Expect(management.Manager.Stop()).To(Succeed())
		expectAllRefused()
		Expect(management.Manager.Start(ctx)).To(Succeed())

		By("losing a pool that leaves the TenantCluster")
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].Name = "api" })).To(Succeed())
		awaitGone(ctx, pool)

		By("ending with allow-delete on the Cluster alone, and being built again on request")
		Expect(fixtures.DeleteGuarded(ctx, admin, cluster)).To(Succeed())
		kinds, err := fixtures.ClusterKinds(ctx, admin)
		Expect(err).NotTo(HaveOccurred())
		Eventually(func() ([]string, error) { return fixtures.Names(ctx, admin, kinds, client.InNamespace(namespace.Name)) }).Should(ConsistOf("TenantCluster/shop"))
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(fixtures.BeStalled(tenancyv1.ReasonRebuildRefused))
		Expect(fixtures.Edit(ctx, admin, tenant, func(t *tenancyv1.TenantCluster) {
			delete(t.Annotations, tenancyv1.InitializedAnnotation)
			t.Spec.DeletionPolicy = tenancyv1.DeletionPolicyDelete
		})).To(Succeed())
		awaitReady(ctx, tenant)

		By("keeping the credentials and the infrastructure cluster of a deleted namespace, with no manager")
		workers := &clusterv1.MachineList{}
		Expect(admin.List(ctx, workers, client.InNamespace(namespace.Name), client.HasLabels{tenancyv1.PoolLabel})).To(Succeed())
		Expect(workers.Items).To(HaveLen(1))
		last := &workers.Items[0]
		const hold = clusterv1.PreTerminateDeleteHookAnnotationPrefix + "/hold"
		Expect(fixtures.Edit(ctx, admin, last, func(m *clusterv1.Machine) { metav1.SetMetaDataAnnotation(&m.ObjectMeta, hold, "") })).To(Succeed())
		Expect(management.Manager.Stop()).To(Succeed())
		Expect(admin.Delete(ctx, namespace)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, namespace)).Should(HaveField("Status.Conditions", ContainElement(HaveField("Message", ContainSubstring("needs this object")))))
		copied := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "shop-credentials"}}
		Expect(fixtures.Live(ctx, admin, infrastructure)()).To(HaveField("DeletionTimestamp", BeNil()))
		Expect(fixtures.Live(ctx, admin, copied)()).To(HaveField("DeletionTimestamp", BeNil()))

		By("following the source while that deletion is stuck")
		Expect(management.Manager.Start(ctx)).To(Succeed())
		Expect(fixtures.Edit(ctx, admin, source, func(s *corev1.Secret) { s.Data["password"] = []byte("second") })).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, copied)).Should(HaveField("Data", source.Data))
		Expect(fixtures.Edit(ctx, admin, last, func(m *clusterv1.Machine) { delete(m.Annotations, hold) })).To(Succeed())
		awaitGone(ctx, namespace)
	})
})

// One story, in which each new install adopts what the last one left.
var _ = Describe("Removing Tenantry", Serial, Ordered, Label("operations"), func() {
	var (
		namespace string
		profile   *tenancyv1.TenantProfile
		// shop has a pool that its namespace's params shape, and vault is protected.
		shop, vault *tenancyv1.TenantCluster
		before      sets.Set[types.UID]
		commands    suite.UninstallCommands
	)
	crd := func(plural string) *apiextensionsv1.CustomResourceDefinition {
		return &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: plural + "." + tenancyv1.GroupVersion.Group}}
	}
	machines := func(ctx context.Context) sets.Set[types.UID] {
		return machinesNow(ctx, shop).Union(machinesNow(ctx, vault))
	}
	expectSameMachines := func(ctx context.Context) {
		GinkgoHelper()
		Consistently(machines).WithContext(ctx).Should(Equal(before))
	}
	expectOrphans := func(ctx context.Context) {
		GinkgoHelper()
		for _, tenant := range []*tenancyv1.TenantCluster{shop, vault} {
			Expect(fixtures.Live(ctx, admin, fixtures.ClusterFor(tenant))()).To(HaveField("Annotations", HaveKey(tenancyv1.OrphanedAnnotation)))
		}
	}
	declare := func(ctx context.Context, adopt bool) {
		GinkgoHelper()
		team := &tenancyv1.NamespacedTenantProfile{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: profile.Name}}
		team.Spec.Params = tenancyv1.Params{"boot": *fixtures.Value("200ms")}
		shop.Spec.Adopt = adopt
		vault.Spec.Adopt = adopt
		for _, object := range []client.Object{profile.DeepCopy(), team, shop.DeepCopy(), vault.DeepCopy()} {
			// A new install's roles and kinds take a moment to reach every part of the API server.
			Eventually(func() error { return client.IgnoreAlreadyExists(admin.Create(ctx, object)) }).Should(Succeed())
		}
		awaitReady(ctx, shop, vault)
	}
	installAndAdopt := func(ctx context.Context) {
		GinkgoHelper()
		Expect(management.Reinstall(ctx)).To(Succeed())
		declare(ctx, true)
		expectSameMachines(ctx)
	}
	// removeAll deletes what config/default installs, in a seeded order.
	removeAll := func(ctx context.Context) {
		GinkgoHelper()
		objects := slices.Clone(management.TenantryObjects())
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		for i := range objects {
			Expect(client.IgnoreNotFound(admin.Delete(ctx, &objects[i]))).To(Succeed())
		}
	}
	awaitRemoval := func(ctx context.Context) {
		GinkgoHelper()
		for _, object := range management.TenantryObjects() {
			awaitGone(ctx, &object)
		}
	}

	BeforeAll(func(ctx context.Context) {
		commands = suite.NewUninstallCommands(management)
		namespace = newNamespace(ctx)
		profile = fixtures.Profile().With(fixtures.BootTime("large", "$(params.boot)")).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Params = []tenancyv1.Param{{Name: "boot", Type: tenancyv1.ParamTypeString, SetBy: tenancyv1.SetByPlatform, Default: fixtures.Value("100ms")}}
		}).Build()
		shop = fixtures.Tenant(namespace, "shop", profile.Name).Workers(tenancyv1.Pool{Name: "web", MachineType: "large", Replicas: new(int32(1))}).Build()
		vault = fixtures.Tenant(namespace, "vault", profile.Name).With(fixtures.Protected).Build()
		declare(ctx, false)
		before = machines(ctx)
		Expect(before).To(HaveLen(3))
	})

	AfterAll(func(ctx context.Context) { Expect(management.Reinstall(ctx)).To(Succeed()) })

	It("by its TenantCluster CRD, while the manager is down, keeps the Machines", func(ctx context.Context) {
		Expect(management.Manager.Stop()).To(Succeed())
		Expect(admin.Delete(ctx, crd("tenantclusters"))).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, shop)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		Expect(management.Manager.Start(ctx)).To(Succeed())
		awaitGone(ctx, crd("tenantclusters"))
		expectOrphans(ctx)
		installAndAdopt(ctx)
	})

	It("with all its objects in any order keeps the Machines, and the manual's command finishes it", func(ctx context.Context) {
		By("beginning with the CRD that takes the namespace's params along")
		Expect(admin.Delete(ctx, crd("namespacedtenantprofiles"))).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, shop)).Should(fixtures.HaveCondition(tenancyv1.ReadyCondition, metav1.ConditionFalse, fixtures.WithMessage("has been deleted")))
		expectSameMachines(ctx)

		removeAll(ctx)
		expectSameMachines(ctx)
		Expect(management.Manager.Kill()).To(Succeed())
		Eventually(func() error {
			// The command fails if the manager has left nothing for it to do.
			_ = commands.RemoveFinalizers(ctx)
			_, err := fixtures.Live(ctx, admin, crd("tenantprofiles"))()
			return err
		}).Should(Satisfy(apierrors.IsNotFound))
		awaitRemoval(ctx)
		installAndAdopt(ctx)
	})

	It("as the manual says leaves plain clusters, which can be scaled and deleted", func(ctx context.Context) {
		Expect(commands.DeleteCRDs(ctx)).To(Succeed())
		expectOrphans(ctx)
		Expect(management.Manager.Stop()).To(Succeed())
		removeAll(ctx)
		awaitRemoval(ctx)
		expectSameMachines(ctx)

		pool, err := fixtures.Pool(ctx, admin, shop, "web")()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Scale(ctx, admin, pool, 2)).To(Succeed())
		Expect(admin.Delete(ctx, fixtures.ClusterFor(vault))).To(Succeed())
		awaitRunning(ctx, shop, 3)
		awaitGone(ctx, fixtures.ClusterFor(vault))
		Expect(machinesNow(ctx, vault)).To(BeEmpty())
	})
})
