// Command bench is `make bench`: it builds the same clusters with Tenantry and with ClusterClass, Cluster API's own
// topology controller, and compares what it measures with Tenantry's targets. Requests are counted in the API
// server's audit log. It exits with 0 whether or not the targets are met.
//
// # Method
//
//   - Tenantry is charged with all that its manager sends, webhook reads included, but for watches and leader election.
//     ClusterClass is charged only with the requests that name its field manager. An imported profile wants names that are unique
//     across namespaces, which costs two more reads.
//   - Both sides reconcile 50 clusters at a time, ClusterClass's default. Other load on the machine favours Tenantry, which uses
//     less CPU.
//   - Only the count of requests has in-memory machines. Elsewhere --watch-filter keeps Cluster API from making any. The counts
//     of idle writes use 20 clusters whose status a stand-in writes.
//   - Drift is a pool scaled by hand, up and down by turns, timed from one watch event to the next. A repair is one write to
//     /scale, and one to a Lease if it is upward.
//   - In the burst, Cluster API's Cluster controller has one worker, for both sides' Clusters. Both sides make the same seven
//     creates for each cluster. Until the last object exists, ClusterClass adds about four dry runs or updates, and Tenantry four
//     live reads, two reservations and a status. For the creates alone, a plain client sends rendered objects into an exempt
//     namespace.
//   - The fleet is grown once, with the manager's default flags.
//   - A restart is timed from the start of the process until a pool that was scaled meanwhile is repaired. It is compared with a
//     plain client that lists and decodes the same kinds, all at once.
//   - The Machines are copies of one that Cluster API brought up, put straight into etcd.
//   - "neighbour" times drift repairs in one namespace, alone and while another builds ten clusters of 50 pools by 10 failure
//     domains. "turns" counts the writes for a change of turn in a small fleet and a large one. "quota" times an admitted /scale
//     by turns in two namespaces with a quota, of 100 clusters and of 2.
//   - "release" times the burst by turns with this clone and the last release, since a machine's speed drifts by more than they
//     differ.
//   - "interfaces" runs the built command line by turns with `kubectl get tenantclusters -A -o json`, and times admission by dry
//     runs. Its clusters are Ready by a stand-in, and have three pools, three MachineSets, ten Machines and fifteen Secrets. The
//     profile edit replaces every machine. The manager's memory is read before the commands run.
//   - "in-place" times a new minReadySeconds from the edit of the profile until its status has every cluster up to date.
//   - Planning is timed by `go test -run=NONE -bench=Unchanged ./internal/pipeline/plan`, with a profile modelled on vSphere's
//     class.
//
// Every sample is written to .local/bench.json.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/script"
)

var (
	allMeasures = []string{"requests", "quiet", "drift", "neighbour", "burst", "release", "fleet", "machines", "turns", "in-place", "quota", "move", "login", "interfaces"}

	measures      = flag.String("measures", strings.Join(allMeasures, ","), "the measures to take; fleet includes /scale, the limit change and the restart")
	classes       = flag.String("classes", devName+","+vsphereName, "the classes with which requests, drift, the burst and the interfaces are measured; vsphere needs -data")
	data          = flag.String("data", "", "the folder of other projects' classes and CRDs, as for make conformance; a relative path starts at the top of the clone")
	repeats       = flag.Int("repeats", 5, "how often requests, the burst, the limit change, a turn and each interface are measured, and a restart up to three times")
	idle          = flag.Duration("idle", 5*time.Minute, "how long the manager is watched while nothing changes")
	drifts        = flag.Int("drifts", 200, "the number of drifts that each side repairs")
	neighbourTime = flag.Duration("neighbour-time", 2*time.Minute, "how long at most drift is timed while another namespace's wide clusters are built")
	burstSize     = flag.Int("burst", 200, "the number of clusters in a burst")
	smallFleet    = flag.Int("small", 20, "the number of clusters at which /scale is first measured, and the number that idle")
	mediumFleet   = flag.Int("medium", 200, "the number of clusters that the large fleet's cost is compared with")
	largeFleet    = flag.Int("large", 2000, "the number of clusters in the large fleet")
	fleetStep     = flag.Int("step", 2000, "the most clusters that the fleet gains at a time; /scale, the limit change and the restart are measured at the first multiple, and the restart once more at the end")
	sizes         = flag.String("sizes", "200,2000", "the numbers of clusters at which the commands and admission are measured")
	machines      = flag.Int("machines", 20000, "the number of Machines whose memory is measured")
	perNamespace  = flag.Int("per-namespace", 100, "the number of the fleet's clusters in one namespace, and of those under one quota")
	moved         = flag.Int("moved", 150, "the number of clusters that are moved from a ClusterClass")
	scales        = flag.Int("scales", 100, "the number of /scale calls at each size, in each namespace")
	concurrency   = flag.Int("concurrency", 50, "the clusters that each side reconciles at once; 50 is ClusterClass's default")
	released      = flag.Bool("released", false, "measure the last release in place of this clone")
	profiles      = flag.String("profiles", "", "a folder for the manager's CPU and heap profiles, and the API server's CPU profiles of drift and the burst")
	output        = flag.String("json", filepath.Join(programs.Root(), ".local", "bench.json"), "the file for the results")
)

var began = time.Now()

func main() {
	flag.Parse()
	if err := checkFlags(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	script.Main(run)
}

func checkFlags() error {
	for name := range strings.SplitSeq(*measures, ",") {
		if !slices.Contains(allMeasures, name) {
			return fmt.Errorf("-measures: %q is none of %v", name, allMeasures)
		}
	}
	for name := range strings.SplitSeq(*classes, ",") {
		if name != devName && name != vsphereName {
			return fmt.Errorf("-classes: %q is neither %s nor %s", name, devName, vsphereName)
		}
	}
	if min(*moved, *machines, *repeats, *drifts, *burstSize, *smallFleet, *perNamespace, *scales, *concurrency) < 1 {
		return fmt.Errorf("every count must be at least 1")
	}
	if *neighbourTime < time.Second {
		return fmt.Errorf("-neighbour-time must be at least 1s, but is %s", *neighbourTime)
	}
	if *smallFleet >= *mediumFleet || *mediumFleet >= *largeFleet {
		return fmt.Errorf("-small, -medium and -large must rise, but are %d, %d and %d", *smallFleet, *mediumFleet, *largeFleet)
	}
	if *fleetStep <= *mediumFleet {
		return fmt.Errorf("-step must be above -medium, %d, but is %d", *mediumFleet, *fleetStep)
	}
	_, err := parseSizes()
	return err
}

func run(ctx context.Context) {
	if *released {
		measured = script.Must(programs.BuildRelease(ctx, os.Stderr))
	} else {
		measured = programs.Release{Source: programs.Root(), Manager: script.Must(programs.Manager(ctx))}
	}
	defer func() { script.Check(results.publish(os.Stdout, *output)) }()
	chosen := sync.OnceValue(func() []class { return chosenClasses(ctx) })
	withEachClass := func(measure func(context.Context, class)) func(context.Context) {
		return func(ctx context.Context) {
			for _, k := range chosen() {
				say("With the class %s", k.name)
				measure(ctx, k)
			}
		}
	}
	take := func(ctx context.Context, name string, measure func(context.Context)) {
		if slices.Contains(strings.Split(*measures, ","), name) {
			say("Measuring %s", name)
			measure(ctx)
		}
	}

	// quiet is idle long before requests ends. So it may go on beside the timings, on a management cluster of its own.
	both, bothCtx := errgroup.WithContext(ctx)
	both.Go(func() error { return script.Try(func() { take(bothCtx, "quiet", measureQuiet) }) })
	both.Go(func() error {
		return script.Try(func() {
			take(bothCtx, "requests", func(ctx context.Context) { measureRequests(ctx, chosen()) })
			take(bothCtx, "drift", withEachClass(measureDrift))
			take(bothCtx, "neighbour", measureNeighbour)
			take(bothCtx, "burst", withEachClass(measureBurst))
			take(bothCtx, "release", measureBurstAgainstRelease)
			take(bothCtx, "fleet", measureFleet)
			take(bothCtx, "machines", measureMachines)
			take(bothCtx, "turns", measureTurns)
			take(bothCtx, "in-place", measureInPlace)
			take(bothCtx, "quota", measureQuota)
			take(bothCtx, "move", measureMove)
			take(bothCtx, "login", measureLogin)
			take(bothCtx, "interfaces", func(ctx context.Context) { measureInterfaces(ctx, chosen()) })
		})
	})
	script.Check(both.Wait())
}

// measured is built once, so that no build runs beside a timing.
var measured programs.Release

// withCluster runs a measure on a fresh management cluster.
func withCluster(ctx context.Context, options localcluster.Options, measure func(*localcluster.Cluster)) {
	withClusterOf(ctx, measured, options, measure)
}

func withClusterOf(ctx context.Context, build programs.Release, options localcluster.Options, measure func(*localcluster.Cluster)) {
	options.DirectWebhook, options.Source, options.ManagerPath = true, build.Source, build.Manager
	options.Untuned = true
	script.WithCluster(ctx, options, measure)
}

// matched gives both sides the same concurrency. Where there is no peer, the manager keeps its default.
func matched(options localcluster.Options, capiArgs ...string) localcluster.Options {
	options.ManagerArgs = []string{fmt.Sprint("--tenantcluster-concurrency=", *concurrency)}
	options.Providers[programs.CAPI] = slices.Concat(options.Providers[programs.CAPI], capiArgs, []string{fmt.Sprint("--clustertopology-concurrency=", *concurrency)})
	return options
}

func say(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%7s  %s\n", time.Since(began).Round(time.Second), fmt.Sprintf(format, args...))
}
