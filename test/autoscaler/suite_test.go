// Package autoscaler tests Tenantry with the real cluster-autoscaler, Cluster API's real core controllers, and a real
// workload API server and scheduler. The specs stand in for the providers, the cloud and the kubelets.
//
// The autoscaler runs from the Deployment that Tenantry built, with its scan interval shortened to 2 s and its waits before a
// scale-down to 10 s. Each Node is made from its Machine's own objects, and never from what the autoscaler is told. The specs
// show that zones grow evenly, by shape and by labels, that a pool grows from zero, also after a change of machine type, that one
// pod on a slow GPU gets one machine, and that the autoscaler writes nothing in a rollout. Some take a flag away, to show that it
// is needed.
package autoscaler

import (
	"context"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

var (
	management *localcluster.Cluster
	admin      client.WithWatch
	// workload is this process's own. Each spec leaves it empty.
	workload *localcluster.Cluster
	program  = os.Getenv("AUTOSCALER")
)

func TestAutoscaler(t *testing.T) {
	if program == "" {
		t.Skip("run make test-autoscaler AUTOSCALER=PATH")
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "cluster-autoscaler")
}

var _ = suite.Share(options(), 4*time.Minute, func(cluster *localcluster.Cluster) {
	management, admin = cluster, cluster.Client
	SetDefaultEventuallyPollingInterval(time.Second)
	SetDefaultConsistentlyPollingInterval(time.Second)
	SetDefaultConsistentlyDuration(4 * scanInterval)
	workload = suite.Workload(context.Background(), localcluster.Options{
		Scheduler: true, Controllers: []string{"deployment", "replicaset"},
		// No controller would take the first's taint off a Node, or make the account that the second asks for.
		APIServerArgs: []string{"--disable-admission-plugins=TaintNodesByCondition,ServiceAccount"},
	})
})

func options() localcluster.Options {
	options := localcluster.WithoutMachines()
	options.Audit = true
	options.Providers[programs.CAPI] = append(options.Providers[programs.CAPI], "--feature-gates=MachineTaintPropagation=true")
	options.Manifests = []string{fixtures.CloudCRDs()}
	return options
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// repeat calls a function twice a second until the spec ends. An error is printed, and the next call tries again.
func repeat(name string, pass func(context.Context) error) {
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := pass(ctx); err != nil && ctx.Err() == nil {
				GinkgoWriter.Printf("%s tries again: %v\n", name, err)
			}
		}, 500*time.Millisecond)
	}()
	DeferCleanup(func() { stop(); <-done })
}
