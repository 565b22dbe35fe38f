// Command soak is `make soak`: seeded random changes to many clusters, against the real manager and a stand-in for
// Cluster API's controllers. Throughout, no cluster may grow past its limit or its quota, and no count may move unasked.
// At the end everything must have converged, nothing may be left over, and the manager's goroutines and heap must be flat.
// The seed fixes what is tried, not how the attempts interleave.
//
// The soak fails if, over its last 8 minutes, the goroutines grow by more than 10, or the live heap by more than a tenth and 2
// MiB. It also fails if a value one past any of the API's bounds is admitted, or if the largest cluster, of 500
// MachineDeployments, is not Ready within 400 MiB resident. Fine heap sampling costs memory, so the manager is restarted without
// it for that cluster.
package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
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
	profiles  = flag.String("profiles", "", "a folder for the manager's heap profiles at the two moments that are compared: go tool pprof -base heap-before.pprof heap-after.pprof")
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
	// The ClusterResourceSet controller follows Secrets past its watch filter, and would leave its finalizer on each set.
	options.Providers[programs.CAPI] = append(options.Providers[programs.CAPI], "--namespace=default")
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
	stopSampling := func() {}
	if *profiles != "" {
		stopSampling = sampleHeapFinely(ctx, cluster.Manager)
	}
	history := record(ctx, cluster)
	standIn := script.Must(fixtures.StartStandIn(cluster.Config, ""))
	defer standIn.Stop()
	startDelivery(ctx, cluster)
	random := rand.New(rand.NewPCG(*seed, 0))
	w := newWorld(ctx, cluster, history, random)
	w.converge(ctx)
	say("%d clusters are Ready", len(w.tenants))

	// Growth shows only in a process that lives on, so the kills come first, and the last manager warms up before it is sized.
	w.churn(ctx, random, *duration*4/10, true)
	w.churn(ctx, random, *duration*2/10, false)
	before := w.sizeAtRest(ctx, "before")
	w.churn(ctx, random, *duration*4/10, false)
	after := w.sizeAtRest(ctx, "after")
	w.outcomes.report()
	expectFlat(before, after)
	stopSampling()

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

func say(format string, args ...any) {
	fmt.Printf("%7s  %s\n", time.Since(began).Round(time.Second), fmt.Sprintf(format, args...))
}
