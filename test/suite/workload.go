package suite

import (
	"context"
	"fmt"
	"net/url"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	infrav1 "sigs.k8s.io/cluster-api/test/infrastructure/docker/api/v1beta2"
	"sigs.k8s.io/cluster-api/util/kubeconfig"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

// Workload starts a second cluster, to deliver add-ons to. It stops when the spec or the ordered container ends.
func Workload(ctx context.Context, options localcluster.Options) *localcluster.Cluster {
	GinkgoHelper()
	workload, err := localcluster.Start(ctx, options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(workload.Stop)
	return workload
}

// Provision stands in for the infrastructure and control-plane providers of a tenant of the profile dev: it reports the
// workload cluster as their work, and writes its kubeconfig. Cluster API's own controllers do the rest, so in a cluster
// WithoutMachines the tenant needs the label for localcluster.WatchFilter. No Node is Ready.
func Provision(ctx context.Context, management, workload *localcluster.Cluster, tenant *tenancyv1.TenantCluster) {
	GinkgoHelper()
	c, name := management.Client, metav1.ObjectMeta{Namespace: tenant.Namespace, Name: tenant.Name}
	cluster := &clusterv1.Cluster{}
	Eventually(func() error { return c.Get(ctx, client.ObjectKeyFromObject(tenant), cluster) }).Should(Succeed())
	// Without this, Cluster API would go on calling a server that has stopped.
	DeferCleanup(func(ctx context.Context) {
		Expect(client.IgnoreNotFound(c.Delete(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: tenant.Namespace, Name: tenant.Name + "-kubeconfig"},
		}))).To(Succeed())
	})

	data, err := os.ReadFile(workload.Kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	Expect(client.IgnoreAlreadyExists(c.Create(ctx, kubeconfig.GenerateSecret(cluster, data)))).To(Succeed())

	server, err := url.Parse(workload.Config.Host)
	Expect(err).NotTo(HaveOccurred())
	merge := func(format string, args ...any) client.Patch {
		return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
	}
	owner := client.FieldOwner(fixtures.StandInManager)
	Eventually(func(g Gomega) {
		g.Expect(c.Patch(ctx, &infrav1.DevCluster{ObjectMeta: name},
			merge(`{"spec":{"controlPlaneEndpoint":{"host":%q,"port":%s}}}`, server.Hostname(), server.Port()), owner)).To(Succeed())
		g.Expect(c.Status().Patch(ctx, &infrav1.DevCluster{ObjectMeta: name},
			merge(`{"status":{"initialization":{"provisioned":true}}}`), owner)).To(Succeed())
		g.Expect(c.Status().Patch(ctx, &controlplanev1.KubeadmControlPlane{ObjectMeta: name},
			merge(`{"status":{"initialization":{"controlPlaneInitialized":true}}}`), owner)).To(Succeed())
	}).Should(Succeed())
}
