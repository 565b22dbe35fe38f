// Package suite runs a Ginkgo suite against one local cluster that all its parallel processes share.
package suite

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
)

// Share starts a cluster before the suite, hands it to use in every process, and stops it afterwards.
// Call it once, at the top level of a file.
//
// Ginkgo runs Serial specs alone, in the process that started the cluster. Only they may control its processes,
// and what they did to them is undone after each. If TENANTRY_TEST_LOGS names a folder, the logs are kept there.
// If TENANTRY_TEST_RELEASED is set, the last release runs in place of this clone, to show that a spec finds its bug.
// If TENANTRY_TEST_RACE is true, this clone's manager runs with Go's race detector, and a data race fails the suite.
func Share(options localcluster.Options, timeout time.Duration, use func(*localcluster.Cluster)) bool {
	var cluster *localcluster.Cluster
	SynchronizedBeforeSuite(func(ctx context.Context) []byte {
		var err error
		options.Progress = GinkgoWriter
		if os.Getenv("TENANTRY_TEST_RELEASED") != "" {
			release, err := programs.BuildRelease(ctx, GinkgoWriter)
			Expect(err).NotTo(HaveOccurred())
			options.Source, options.ManagerPath = release.Source, release.Manager
		} else if os.Getenv("TENANTRY_TEST_RACE") == "true" {
			options.ManagerPath, err = programs.ManagerWithRaceDetector(ctx)
			Expect(err).NotTo(HaveOccurred())
		}
		cluster, err = localcluster.Start(ctx, options)
		Expect(err).NotTo(HaveOccurred())
		return []byte(cluster.Dir)
	}, func(dir []byte) {
		log.SetLogger(GinkgoLogr)
		SetDefaultEventuallyTimeout(timeout)
		SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
		SetDefaultConsistentlyDuration(2 * time.Second)
		SetDefaultConsistentlyPollingInterval(200 * time.Millisecond)
		EnforceDefaultTimeoutsWhenUsingContexts()
		if cluster == nil {
			var err error
			cluster, err = localcluster.Connect(string(dir))
			Expect(err).NotTo(HaveOccurred())
		}
		use(cluster)
	})

	AfterEach(OncePerOrdered, func(ctx context.Context) {
		if CurrentSpecReport().IsSerial {
			Expect(cluster.Reset(ctx)).To(Succeed())
		}
	})

	JustAfterEach(func() {
		if report := CurrentSpecReport(); report.Failed() && options.Tenantry {
			// Specs that run side by side share the log, so keep to the namespaces that this one made.
			words := []string{"panic"}
			for _, entry := range report.ReportEntries {
				if entry.Name == namespaceEntry {
					words = append(words, entry.Value.String())
				}
			}
			if len(words) == 1 || report.IsSerial {
				words = nil
			}
			GinkgoWriter.Printf("The manager's log ends:\n%s\n", cluster.LogTail(localcluster.ManagerName, 30, words...))
		}
	})

	return SynchronizedAfterSuite(func() {}, func() {
		if cluster == nil {
			return
		}
		if dir := os.Getenv("TENANTRY_TEST_LOGS"); dir != "" {
			Expect(cluster.CopyLogs(dir)).To(Succeed())
		}
		races, err := cluster.DataRaces()
		Expect(errors.Join(err, cluster.Stop())).To(Succeed())
		if len(races) > 0 {
			Fail(strings.Join(races, "\n"))
		}
	})
}
