// Package e2e tests Tenantry with Cluster API's real controllers, the kubeadm providers and CAPD's in-memory machines.
//
// The labels operations, fleet, hibernation, self-service, random and manual pick specs, most of them in test/integration too.
// The label "random" makes seeded edits of pools and limits in clusters below, at and above their limit. A ready Machine may then
// be deleted only if the edit asked for fewer or warned of it, if its successor is ready within maxUnavailable, or to make room
// for a renamed pool. `make test-migration` takes adopted, upgrading and sleeping clusters through the real clusterctl move and a
// restore.
//
// The stand-in for a cloud writes what the AWS provider writes for an auto scaling group, and creates a Node for each instance.
// It replaces instances for a new image, version or bootstrap Secret name, whether or not they join, and makes no Machines. The
// garbage collector and the namespace controller both run as system:kube-controller-manager.
package e2e

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/cluster-api/util/kubeconfig"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var (
	// management is the shared cluster. Only Serial specs may control its processes.
	management *localcluster.Cluster
	// admin is the administrator's uncached client.
	admin client.WithWatch
)

func TestE2E(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "End to end")
}

var _ = suite.Share(options(), 4*time.Minute, func(cluster *localcluster.Cluster) {
	management, admin = cluster, cluster.Client
	SetDefaultEventuallyPollingInterval(time.Second)
})

func options() localcluster.Options {
	options := localcluster.FullStack()
	options.Audit = true
	options.ManagerArgs = []string{"--leader-elect=false"} // A leader exits if the machine stalls for ten seconds.
	options.Manifests = []string{fixtures.CloudCRDs()}
	return options
}

// newNamespace creates a namespace for one spec. Its clusters are deleted afterwards, since idle machines cost CPU too.
func newNamespace(ctx context.Context) string {
	GinkgoHelper()
	namespace := suite.Namespace(ctx, management)
	DeferCleanup(func(ctx context.Context) {
		object := fixtures.Namespace()
		object.Name = namespace
		Expect(client.IgnoreNotFound(admin.Delete(ctx, object))).To(Succeed())
	})
	return namespace
}

// create creates an object as the administrator, and returns it.
func create[T client.Object](ctx context.Context, object T) T {
	GinkgoHelper()
	Expect(admin.Create(ctx, object)).To(Succeed())
	return object
}

// workload is a client of a tenant's cluster, through the kubeconfig that Cluster API wrote.
func workload(ctx context.Context, tenant *tenancyv1.TenantCluster) client.Client {
	GinkgoHelper()
	// The framework's own client would look for a pod of CAPD to forward a port through.
	text, err := kubeconfig.FromSecret(ctx, admin, client.ObjectKeyFromObject(tenant))
	Expect(err).NotTo(HaveOccurred())
	config, err := clientcmd.RESTConfigFromKubeConfig(text)
	Expect(err).NotTo(HaveOccurred())
	c, err := localcluster.NewClient(config)
	Expect(err).NotTo(HaveOccurred())
	return c
}
