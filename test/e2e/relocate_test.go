package e2e

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
)

// relocate starts another management cluster, has transfer fill it, and hands it the machine's one CAPD. Until the spec
// ends, management and admin are then the new cluster's. Only Serial specs may call it.
func relocate(ctx context.Context, transfer func(target *localcluster.Cluster)) {
	GinkgoHelper()
	source, with := management, options()
	args := with.Providers[programs.CAPD]
	// CAPD finds the ports of its in-memory clusters only when it starts, so it comes after the transfer.
	delete(with.Providers, programs.CAPD)
	with.ProviderCRDs = []programs.Program{programs.CAPD}
	target, err := localcluster.Start(ctx, with)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func(ctx context.Context) {
		if CurrentSpecReport().Failed() {
			GinkgoWriter.Printf("The new manager's log ends:\n%s\n", target.LogTail(localcluster.ManagerName, 30))
		}
		management, admin = source, source.Client
		Expect(target.Stop()).To(Succeed())
		Expect(source.StartProvider(ctx, programs.CAPD, args...)).To(Succeed())
	})
	transfer(target)
	Expect(source.StopProvider(ctx, programs.CAPD)).To(Succeed())
	Expect(target.StartProvider(ctx, programs.CAPD, args...)).To(Succeed())
	management, admin = target, target.Client
}

// moveToNewManagementCluster relocates a namespace with the real clusterctl move.
func moveToNewManagementCluster(ctx context.Context, namespace string) {
	GinkgoHelper()
	relocate(ctx, func(target *localcluster.Cluster) { Expect(clusterctlMove(ctx, namespace, target)).To(Succeed()) })
}

// clusterctlMove returns an error with clusterctl's output if the move fails.
func clusterctlMove(ctx context.Context, namespace string, target *localcluster.Cluster) error {
	GinkgoHelper()
	// clusterctl moves the kinds that clusterctl init has labelled.
	crds := &apiextensionsv1.CustomResourceDefinitionList{}
	Expect(admin.List(ctx, crds)).To(Succeed())
	label := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{%q:""}}}`, clusterctlv1.ClusterctlLabel))
	for i := range crds.Items {
		if strings.HasSuffix(crds.Items[i].Spec.Group, clusterv1.GroupVersion.Group) {
			Expect(admin.Patch(ctx, &crds.Items[i], label)).To(Succeed())
		}
	}
	move, err := management.MoveCommand(ctx, namespace, target)
	Expect(err).NotTo(HaveOccurred())
	if out, err := move.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// restoreIntoNewManagementCluster relocates the namespace of some clusters by a backup, and leaves them paused.
func restoreIntoNewManagementCluster(ctx context.Context, tenants ...*tenancyv1.TenantCluster) {
	GinkgoHelper()
	source, namespace := admin, tenants[0].Namespace
	var profiles []string
	for _, tenant := range tenants {
		profiles = append(profiles, tenant.Spec.Profile)
	}
	backup, err := fixtures.Backup(ctx, source, namespace, profiles...)
	Expect(err).NotTo(HaveOccurred())
	for _, tenant := range tenants {
		Expect(fixtures.SetPaused(ctx, source, tenant, true)).To(Succeed())
		DeferCleanup(func(ctx context.Context) { Expect(fixtures.SetPaused(ctx, source, tenant, false)).To(Succeed()) })
	}
	relocate(ctx, func(target *localcluster.Cluster) {
		Expect(fixtures.Restore(ctx, target.Client, namespace, backup, GinkgoRandomSeed())).To(Succeed())
	})
}

// finishRestore takes the manual's last steps, and waits until the clusters are Ready.
func finishRestore(ctx context.Context, tenants ...*tenancyv1.TenantCluster) {
	GinkgoHelper()
	for _, tenant := range tenants {
		Expect(fixtures.SetPaused(ctx, admin, tenant, false)).To(Succeed())
	}
	for _, tenant := range tenants {
		Eventually(func() (*tenancyv1.TenantCluster, error) {
			if err := freeBootstrapSecrets(ctx, admin, tenant); err != nil {
				return nil, err
			}
			return fixtures.Live(ctx, admin, tenant)()
		}).Should(fixtures.BeReady())
	}
}

// freeBootstrapSecrets undoes the result of a race between the two kubeadm providers.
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
