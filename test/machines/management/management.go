// Package management starts a management cluster in Docker: kind, with Cluster API, its Docker provider and a release of this
// clone as pods, installed by clusterctl. It asserts with Gomega, as Cluster API's test framework does.
package management

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"runtime"

	"github.com/blang/semver/v4"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/cluster-api/test/framework"
	"sigs.k8s.io/cluster-api/test/framework/bootstrap"
	kindimages "sigs.k8s.io/cluster-api/test/infrastructure/kind"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/localcluster"
)

// Version is the Kubernetes version of the management cluster and of new workload clusters. The default has a public image.
func Version() tenancyv1.Version {
	return tenancyv1.Version(cmp.Or(os.Getenv("KUBERNETES_VERSION"), "v1.36.4"))
}

// PreviousVersion is one minor older than Version.
func PreviousVersion() tenancyv1.Version {
	return tenancyv1.Version(cmp.Or(os.Getenv("KUBERNETES_VERSION_UPGRADE_FROM"), "v1.35.8"))
}

// Cluster is a running management cluster.
type Cluster struct {
	framework.ClusterProxy
	Client client.WithWatch
}

// Connect reaches a management cluster that is running.
func Connect(name, kubeconfig string) Cluster {
	proxy := framework.NewClusterProxy(name, kubeconfig, localcluster.Scheme)
	c, err := localcluster.NewClient(proxy.GetRESTConfig())
	Expect(err).NotTo(HaveOccurred())
	return Cluster{ClusterProxy: proxy, Client: c}
}

// Create starts an empty kind cluster whose pods can reach the Docker engine. The caller disposes of it.
func Create(ctx context.Context, name string) bootstrap.ClusterProvider {
	Expect(runtime.GOOS).To(Equal("linux"), "Real machines need Linux.")
	Expect(exec.CommandContext(ctx, "docker", "info").Run()).To(Succeed(), "No Docker engine answers.")
	version, err := semver.ParseTolerant(string(Version()))
	Expect(err).NotTo(HaveOccurred(), "KUBERNETES_VERSION")

	return bootstrap.CreateKindBootstrapClusterAndLoadImages(ctx, bootstrap.CreateKindBootstrapClusterAndLoadImagesInput{
		Name:               name,
		CustomNodeImage:    kindimages.GetMapping(version, "").Image,
		RequiresDockerSock: true,
	})
}
