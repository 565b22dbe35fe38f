package e2e

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
)

// It is Serial because the machine's one CAPD goes over to the new management cluster.
var _ = Describe("a restore into an empty API server", Label("operations", "restore"), Serial, func() {
	It("moves no count and replaces no Machine, though the profile has gone on", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		profile := create(ctx, fixtures.Profile().Limit(3).With(func(spec *tenancyv1.TenantProfileSpec) { spec.Rollout.MaxConcurrentClusters = new(int32(0)) }).Build())
		tenant := create(ctx, fixtures.Tenant(namespace, "shop", profile.Name).FreePool("web").Build())
		pool := fixtures.Pool(ctx, admin, tenant, "web")
		Eventually(pool).Should(fixtures.HaveReplicas(1))
		web, err := pool()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Scale(ctx, admin, web, 2)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(And(fixtures.BeReady(), HaveField("Status.Nodes.Ready", int64(3))))
		Expect(fixtures.Edit(ctx, admin, profile, func(p *tenancyv1.TenantProfile) { fixtures.BootTime("small", "1s")(&p.Spec) })).To(Succeed())
		waiting := HaveField("Status.Rollout.State", tenancyv1.RolloutWaiting)
		Eventually(fixtures.Live(ctx, admin, tenant)).Should(waiting)

		backup, err := fixtures.Backup(ctx, admin, namespace, profile.Name)
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.SetPaused(ctx, admin, tenant, true)).To(Succeed())
		Expect(management.StopProvider(ctx, programs.CAPD)).To(Succeed())
		with := localcluster.FullStack()
		args := with.Providers[programs.CAPD]
		DeferCleanup(func(ctx context.Context) {
			Expect(management.StartProvider(ctx, programs.CAPD, args...)).To(Succeed())
			Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed())
		})

		// CAPD finds the ports of its in-memory clusters only when it starts, so it comes after the restore.
		delete(with.Providers, programs.CAPD)
		with.ProviderCRDs = []programs.Program{programs.CAPD}
		restored, err := localcluster.Start(ctx, with)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(restored.Stop)
		Expect(fixtures.Restore(ctx, restored.Client, namespace, backup, GinkgoRandomSeed())).To(Succeed())
		Expect(restored.StartProvider(ctx, programs.CAPD, args...)).To(Succeed())
		machines := fixtures.MachineUIDs(ctx, restored.Client, tenant)
		before, err := machines()
		Expect(before, err).To(HaveLen(3))
		log := machineLog(ctx, restored.Client, namespace)

		Expect(fixtures.SetPaused(ctx, restored.Client, tenant, false)).To(Succeed())
		Eventually(func() (*tenancyv1.TenantCluster, error) {
			if err := freeBootstrapSecrets(ctx, restored.Client, tenant); err != nil {
				return nil, err
			}
			return fixtures.Live(ctx, restored.Client, tenant)()
		}).Should(And(fixtures.BeReady(), waiting, HaveField("Status.Nodes.Ready", int64(3))))
		Expect(machines()).To(Equal(before))
		Expect(log()).To(BeEmpty())
		Expect(fixtures.Pool(ctx, restored.Client, tenant, "web")()).To(And(fixtures.HaveReplicas(2), HaveField("Generation", int64(1))))
	})
})

// freeBootstrapSecrets is the manual's last step of a restore, for a race between the two kubeadm providers.
func freeBootstrapSecrets(ctx context.Context, c client.Client, tenant *tenancyv1.TenantCluster) error {
	machines := &clusterv1.MachineList{}
	if err := c.List(ctx, machines, fixtures.OfCluster(tenant)...); err != nil {
		return err
	}
	for _, machine := range machines.Items {
		secret := &corev1.Secret{}
		if err := c.Get(ctx, client.ObjectKeyFromObject(&machine), secret); err != nil {
			return err
		}
		if owner := metav1.GetControllerOf(secret); owner != nil && owner.Kind == "KubeadmControlPlane" {
			AddReportEntry("freed the Secret", secret.Name)
			return c.Patch(ctx, secret, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"ownerReferences":null}}`)))
		}
	}
	return nil
}
