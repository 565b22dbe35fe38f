// Package release tests what make release writes, as those who download it would use it.
// It starts clusters of its own, and one of them runs CAPD.
package release

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

const (
	version = "v0.2.0"
	image   = "registry.example.com/tenantry"
)

var output, read, write = suite.Output, suite.Read, suite.Write

// dist holds the release.
var dist string

func TestRelease(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Release")
}

var _ = BeforeSuite(func(ctx context.Context) {
	log.SetLogger(GinkgoLogr)
	SetDefaultEventuallyTimeout(4 * time.Minute)
	SetDefaultEventuallyPollingInterval(500 * time.Millisecond)
	SetDefaultConsistentlyDuration(3 * time.Second)
	SetDefaultConsistentlyPollingInterval(500 * time.Millisecond)
	dist = GinkgoT().TempDir()
	output(makeRelease(ctx, dist, "VERSION="+version))
})

// makeRelease builds for this machine alone and with the flags of every other build, so that nothing is compiled twice.
func makeRelease(ctx context.Context, dir string, variables ...string) *exec.Cmd {
	args := []string{"-C", programs.Root(), "release", "DIST=" + dir, "IMAGE=" + image, "PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH, "TRIMPATH=false"}
	return exec.CommandContext(ctx, "make", append(args, variables...)...)
}

// startEmpty starts an API server that has nothing but cert-manager's CRDs.
func startEmpty(ctx context.Context, options localcluster.Options) *localcluster.Cluster {
	GinkgoHelper()
	options.Manifests = []string{"testdata/cert-manager-crds.yaml"}
	options.Controllers = append(options.Controllers, localcluster.BaseControllers()...)
	// A webhook's Service has no endpoints here. With this flag a call to it fails at once, and dials nothing.
	options.APIServerArgs = []string{"--enable-aggregator-routing"}
	cluster, err := localcluster.Start(ctx, options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		if dir := os.Getenv("TENANTRY_TEST_LOGS"); dir != "" {
			Expect(cluster.CopyLogs(filepath.Join(dir, filepath.Base(cluster.Dir)))).To(Succeed())
		}
		Expect(cluster.Stop()).To(Succeed())
	})
	return cluster
}
