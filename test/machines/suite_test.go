// Package machines tests Tenantry on real kubeadm nodes in Docker, with the manager as a pod of a kind cluster.
//
// Its labels:
//
//   - life: bootstrap mode, Services, replicas, the node limit, the autoscaler's flags against real Nodes, labels and taints, a
//     drain that waits for a budget, a killed worker, hibernation, and a deletion that leaves no container
//   - fleet: a bad profile edit that stops at the first of two clusters and is reverted, and an upgrade by one minor, while a
//     client in each cluster gets an answer to every request
//   - adoption: an import and an adoption, with the same containers and no pod restarted
//   - class: a ClusterClass's cluster is imported, detached, adopted and attached again, with the same containers
//   - machinepool: a DevMachinePool comes up, scales, is upgraded and goes, and another is adopted from a class
//   - quorum: control planes of one and of three keep their quorum when a new machine fails, and the manual's API server flags
//     boot
//   - workload: a login with kubectl; a budget and a webhook are named, and a forced sleep shows that the webhook blocks waking
//   - manager: every admission request is answered during a rolling update, and while the leader's pod is deleted
//
// In place of cert-manager, the suite gives each Certificate a self-signed Secret, and injects its CA. Cluster API's pods run the
// pinned programs of the other suites, with no leader election and more patient probes.
//
// The suite retries one failure: the Docker provider sometimes stops trying to set a Node's provider ID.
package machines

import (
	"context"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/test/framework/bootstrap"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/machines/management"
)

const kindName = "tenantry-test"

var (
	mgmt  management.Cluster
	admin client.WithWatch
	// kind is nil but in the process that created the management cluster.
	kind        bootstrap.ClusterProvider
	stopRetries = func() {}
)

func TestMachines(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(10 * time.Minute)
	SetDefaultEventuallyPollingInterval(2 * time.Second)
	SetDefaultConsistentlyDuration(15 * time.Second)
	SetDefaultConsistentlyPollingInterval(2 * time.Second)
	EnforceDefaultTimeoutsWhenUsingContexts()
	log.SetLogger(GinkgoLogr)
	RunSpecs(t, "Machines")
}

// If TENANTRY_TEST_KUBECONFIG names the management cluster of `make demo-machines`, that one is used, and stays.
var _ = SynchronizedBeforeSuite(func(ctx context.Context) []byte {
	kubeconfig := os.Getenv("TENANTRY_TEST_KUBECONFIG")
	if kubeconfig == "" {
		kind = management.Create(ctx, kindName)
		kubeconfig = kind.GetKubeconfigPath()
		created := management.Connect(kindName, kubeconfig)
		created.Install(ctx)
		created.ApplyProfile(ctx)
	}

	var running context.Context
	running, stopRetries = context.WithCancel(context.Background())
	go management.Connect(kindName, kubeconfig).RetryProviderIDs(running, retries)
	return []byte(kubeconfig)
}, func(kubeconfig []byte) {
	mgmt = management.Connect(kindName, string(kubeconfig))
	admin = mgmt.Client
})

// retries is the log of what was retried.
var retries = gbytes.NewBuffer()

var _ = SynchronizedAfterSuite(func() {}, func(ctx context.Context) {
	stopRetries()
	if log := retries.Contents(); len(log) > 0 {
		AddReportEntry("retries", string(log))
	}
	if kind != nil {
		kind.Dispose(ctx)
	}
})

// newNamespace makes a namespace whose clusters are deleted afterwards. A failure prints what Cluster API says of them.
func newNamespace(ctx context.Context) string {
	GinkgoHelper()
	namespace := create(ctx, fixtures.Namespace()).Name
	DeferCleanup(func(ctx context.Context) { mgmt.DeleteClusters(ctx, client.InNamespace(namespace)) })
	namespaceInUse = namespace
	return namespace
}

// namespaceInUse is that of the spec that this process runs.
var namespaceInUse string

var _ = JustAfterEach(func(ctx context.Context) {
	if !CurrentSpecReport().Failed() {
		return
	}
	var machines clusterv1.MachineList
	Expect(admin.List(ctx, &machines, client.InNamespace(namespaceInUse))).To(Succeed())
	for _, machine := range machines.Items {
		GinkgoWriter.Printf("Machine %s is %s at %s\n", machine.Name, machine.Status.Phase, machine.Spec.Version)
		for _, condition := range machine.Status.Conditions {
			if condition.Message != "" {
				GinkgoWriter.Printf("  %s=%s: %.300s\n", condition.Type, condition.Status, condition.Message)
			}
		}
	}
})

func create[T client.Object](ctx context.Context, object T) T {
	GinkgoHelper()
	Expect(admin.Create(ctx, object)).To(Succeed())
	return object
}

func edit[T client.Object](ctx context.Context, object T, change func(T)) {
	GinkgoHelper()
	Expect(fixtures.Edit(ctx, admin, object, change)).To(Succeed())
}

func live[T client.Object](ctx context.Context, object T) func() (T, error) {
	return fixtures.Live(ctx, admin, object)
}
