// Command soak is `make soak`: seeded random changes to many clusters, against the real manager and a stand-in for
// Cluster API's controllers. Throughout, no cluster may grow past its limit or its quota, and no count may move unasked.
// At the end everything must have converged, nothing may be left over, and the manager's goroutines and heap must be flat.
// The seed fixes what is tried, not how the attempts interleave.
package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

var (
	duration  = flag.Duration("duration", 20*time.Minute, "how long changes are made; 0 leaves them out")
	clusters  = flag.Int("clusters", 50, "the number of clusters")
	rate      = flag.Float64("rate", 6, "changes a second, at most")
	seed      = flag.Uint64("seed", 1, "the seed of the changes")
	grace     = flag.Duration("grace", 3*time.Second, "how long a request that is under way may act on a spec or a limit that has been replaced")
	largest   = flag.Bool("largest", true, "end with the largest objects that the API's bounds allow, which takes some minutes")
	memoryCap = flag.Float64("memory-cap", 400, "the resident MiB that the manager must stay within")
)

var began = time.Now()

func main() {
	flag.Parse()
	if *clusters < 1 || *rate <= 0 || *duration < 0 {
		fmt.Fprintln(os.Stderr, "-clusters and -rate must be above 0, and -duration not below")
		os.Exit(2)
	}
	script.Main(run)
}

func run(ctx context.Context) {
	say("Starting a management cluster; the seed is %d", *seed)
	options := localcluster.WithoutMachines()
	// With no lease to wait for, a killed manager's successor is at work at once.
	options.DirectWebhook, options.ManagerArgs = true, []string{"--leader-elect=false"}
	script.WithCluster(ctx, options, func(cluster *localcluster.Cluster) {
		if *duration > 0 {
			soak(ctx, cluster)
		}
		pastEachBound(ctx, cluster)
		if *largest {
			largestObjects(ctx, cluster)
		}
	})
	say("Everything held")
}

func soak(ctx context.Context, cluster *localcluster.Cluster) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	history := record(ctx, cluster)
	standIn := script.Must(fixtures.StartStandIn(cluster.Config, ""))
	defer standIn.Stop()
	random := rand.New(rand.NewPCG(*seed, 0))
	w := newWorld(ctx, cluster, history, random)
	w.converge(ctx)
	say("%d clusters are Ready", len(w.tenants))

	// Growth shows only in a process that lives on, so the kills come first, and the last manager warms up before it is sized.
	w.churn(ctx, random, *duration*4/10, true)
	w.churn(ctx, random, *duration*2/10, false)
	w.converge(ctx)
	before := sizeOf(ctx, cluster.Manager)
	w.churn(ctx, random, *duration*4/10, false)
	w.converge(ctx)
	after := sizeOf(ctx, cluster.Manager)
	w.outcomes.report()
	say("Goroutines went from %.0f to %.0f, the heap from %.1f to %.1f MiB", before.goroutines, after.goroutines, before.heap, after.heap)
	Expect(after.goroutines).To(BeNumerically("<=", before.goroutines+10), "goroutines are not flat")
	Expect(after.heap).To(BeNumerically("<=", before.heap*1.1+2), "the heap is not flat")
	Expect(after.resident).To(BeNumerically("<=", *memoryCap), "resident MiB")

	w.liftLimits(ctx)
	w.sleepAndWake(ctx)
	w.checkAsDeclared(ctx)
	say("With the limits lifted, every cluster is Ready and as declared")
	history.checkAll(ctx)
	say("Of %d changes of a count, none was unasked; of %d growths, none passed a limit", history.moves, history.growths)
	say("Of %d growths under a quota, none passed it", history.underQuota)
	w.deleteAll(ctx)
	say("With the clusters deleted, nothing is left")
}

const mebibyte = 1 << 20

type size struct{ goroutines, heap, resident float64 }

// sizeOf takes the least of some samples, each after a collection, so that a request in flight does not count.
// They are a second apart, since a last change of a limit has the whole fleet report, though it all stays Ready.
func sizeOf(ctx context.Context, manager *localcluster.Manager) size {
	var least size
	ticks := time.Tick(time.Second)
	for i := range 5 {
		<-ticks
		script.Must(manager.Profile(ctx, "heap?gc=1"))
		metrics := script.Must(manager.Metrics(ctx))
		now := size{
			goroutines: script.Must(metrics.Sum("go_goroutines")),
			heap:       script.Must(metrics.Sum("go_memstats_heap_alloc_bytes")) / mebibyte,
			resident:   script.Must(metrics.Sum("process_resident_memory_bytes")) / mebibyte,
		}
		if i == 0 {
			least = now
		}
		least = size{min(least.goroutines, now.goroutines), min(least.heap, now.heap), min(least.resident, now.resident)}
	}
	return least
}

func say(format string, args ...any) {
	fmt.Printf("%7s  %s\n", time.Since(began).Round(time.Second), fmt.Sprintf(format, args...))
}
