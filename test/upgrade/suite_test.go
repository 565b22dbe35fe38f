// Package upgrade tests this clone against the last release, which it builds from Git history: a management cluster
// is upgraded with its clusters running, and the CRDs, the flags and the exported Go names are compared.
// Only one container starts a management cluster, so the suite may run in parallel although CAPD's ports are fixed.
package upgrade

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenantry-io/tenantry/test/programs"
)

// released is the last release, and current is this clone.
var released, current programs.Release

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
	released, err = programs.BuildRelease(ctx, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	current.Source = programs.Root()
	current.Manager, err = programs.Manager(ctx)
	Expect(err).NotTo(HaveOccurred())
	current.CLI, err = programs.CLI(ctx)
	Expect(err).NotTo(HaveOccurred())
}
