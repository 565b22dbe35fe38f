// Package integration tests Tenantry's manager, as a real process under its shipped roles, against a real API server
// and Cluster API's core webhooks. No machine is made: a spec that needs status starts a fixtures.StandIn.
//
// --focus=races sends 500 rounds of 8 writers through two managers, with dry runs, failed requests, kills and a quota that comes
// and goes. If the managers share no Lease, the same writers must exceed the limit and the quota. The specs with the label
// "combined" show the model's findings on the real API server.
package integration

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var (
	// management is the shared cluster. Only Serial specs may control its processes.
	management *localcluster.Cluster
	// admin is the administrator's uncached client.
	admin client.WithWatch
)

func TestIntegration(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Integration")
}

var _ = suite.Share(options(), time.Minute, func(cluster *localcluster.Cluster) {
	management, admin = cluster, cluster.Client
})

func options() localcluster.Options {
	options := localcluster.WithoutMachines()
	options.Audit = true
	options.Providers[programs.CAPI] = append(options.Providers[programs.CAPI], "--feature-gates=MachineTaintPropagation=true")
	return options
}

// startStandIn stands in for Cluster API's controllers in a namespace, with MachineSets and Machines.
func startStandIn(cluster *localcluster.Cluster, namespace string) *fixtures.StandIn {
	GinkgoHelper()
	standIn := suite.StandIn(cluster, namespace)
	standIn.SetMakesMachines(true)
	return standIn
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

// current calls a reader that must not fail.
func current[T any](read func() (T, error)) T {
	GinkgoHelper()
	value, err := read()
	Expect(err).NotTo(HaveOccurred())
	return value
}
