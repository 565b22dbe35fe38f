// Package upgrade tests this clone against the releases, which it builds from Git history: a management cluster is
// upgraded with its clusters running, and the CRDs, the flags and the Go names of api/ are compared with the last release's.
// Only one container starts a management cluster, so the suite may run in parallel although CAPD's ports are fixed.
//
// Both earlier releases build four clusters each on one management cluster, with in-memory machines. Today's CRDs, roles,
// webhooks and manager then take over. No UID, name or spec may change, no add-on may be delivered again, and a soak must keep
// its end time. The rollouts must end in order, a sleeping cluster must wake with its counts, and the old manifests and commands
// must work. A second management cluster is upgraded as by a rolling update, while writers race for a cluster's last room.
//
// The label "static" picks the comparisons, which need no API server. A changed pattern or CEL rule of a released field fails
// until it is listed in reviewedChanges.
package upgrade

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
)

var (
	// first is the first release, released is the last, and current is this clone.
	first, released, current programs.Release

	// management is the cluster that is upgraded, and admin is its administrator's client.
	management *localcluster.Cluster
	admin      client.Client
)

func TestUpgrade(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Upgrade")
}

// The first process compiles, and the others then find everything built.
var _ = SynchronizedBeforeSuite(build, func(ctx context.Context) {
	build(ctx)
	log.SetLogger(GinkgoLogr)
	SetDefaultEventuallyTimeout(5 * time.Minute)
	SetDefaultEventuallyPollingInterval(time.Second)
	SetDefaultConsistentlyDuration(4 * time.Second)
	SetDefaultConsistentlyPollingInterval(time.Second)
})

func build(ctx context.Context) {
	var err error
	first, err = programs.BuildFirstRelease(ctx, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	released, err = programs.BuildRelease(ctx, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	current.Source = programs.Root()
	current.Manager, err = programs.Manager(ctx)
	Expect(err).NotTo(HaveOccurred())
	current.CLI, err = programs.CLI(ctx)
	Expect(err).NotTo(HaveOccurred())
}
