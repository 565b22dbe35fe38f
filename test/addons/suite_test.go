// Package addons tests add-ons with the real ClusterResourceSet controller and a second API server. It has a management
// cluster of its own: once Cluster API works on one Cluster, it follows every control plane of that kind, whatever its
// --watch-filter, and would overwrite what the stand-in writes in other specs.
package addons

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var (
	// management is the shared cluster. Only Serial specs may control its processes.
	management *localcluster.Cluster
	// admin is the administrator's uncached client.
	admin client.WithWatch
)

func TestAddons(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Add-ons")
}

var _ = suite.Share(options(), time.Minute, func(cluster *localcluster.Cluster) {
	management, admin = cluster, cluster.Client
})

func options() localcluster.Options {
	options := localcluster.WithoutMachines()
	options.Audit = true
	options.ManagerArgs = []string{"--leader-elect=false"} // A leader exits if the machine stalls for ten seconds.
	return options
}

// newNamespace creates a namespace for one spec. It is not deleted, which would cost more than most specs do.
func newNamespace(ctx context.Context) string {
	GinkgoHelper()
	return suite.Namespace(ctx, management)
}

// create creates an object as the administrator, and returns it.
func create[T client.Object](ctx context.Context, object T) T {
	GinkgoHelper()
	Expect(admin.Create(ctx, object)).To(Succeed())
	return object
}
