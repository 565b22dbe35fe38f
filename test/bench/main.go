// Command bench is `make bench`: it builds the same clusters with Tenantry and with ClusterClass, Cluster API's own
// topology controller, and compares what it measures with Tenantry's targets. Requests are counted in the API
// server's audit log. It exits with 0 whether or not the targets are met.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/script"
)

var (
	allMeasures = []string{"requests", "quiet", "drift", "neighbour", "burst", "fleet", "turns", "quota"}

	measures      = flag.String("measures", strings.Join(allMeasures, ","), "the measures to take; fleet includes /scale and the limit change")
	repeats       = flag.Int("repeats", 5, "how often requests, the burst, the limit change and a turn are measured")
	idle          = flag.Duration("idle", 5*time.Minute, "how long the manager is watched while nothing changes")
	drifts        = flag.Int("drifts", 200, "the number of drifts that each side repairs")
	neighbourTime = flag.Duration("neighbour-time", 2*time.Minute, "how long at most drift is timed while another namespace's wide clusters are built")
	burstSize     = flag.Int("burst", 200, "the number of clusters in a burst")
	smallFleet    = flag.Int("small", 20, "the number of clusters at which /scale is first measured, and the number that idle")
	mediumFleet   = flag.Int("medium", 200, "the number of clusters that the large fleet's cost is compared with")
	largeFleet    = flag.Int("large", 2000, "the number of clusters in the large fleet")
	perNamespace  = flag.Int("per-namespace", 100, "the number of the fleet's clusters in one namespace, and of those under one quota")
	scales        = flag.Int("scales", 100, "the number of /scale calls at each size, in each namespace")
	concurrency   = flag.Int("concurrency", 50, "the clusters that each side reconciles at once; 50 is ClusterClass's default")
	released      = flag.Bool("released", false, "measure the last release in place of this clone")
	profiles      = flag.String("profiles", "", "a folder for the manager's CPU and heap profiles of drift, neighbour, burst and fleet")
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
	if min(*repeats, *drifts, *burstSize, *smallFleet, *perNamespace, *scales, *concurrency) < 1 {
		return fmt.Errorf("every count must be at least 1")
	}
	if *neighbourTime < time.Second {
		return fmt.Errorf("-neighbour-time must be at least 1s, but is %s", *neighbourTime)
	}
	if *smallFleet >= *mediumFleet || *mediumFleet >= *largeFleet {
		return fmt.Errorf("-small, -medium and -large must rise, but are %d, %d and %d", *smallFleet, *mediumFleet, *largeFleet)
	}
	return nil
}

func run(ctx context.Context) {
	if *released {
		measured = script.Must(programs.BuildRelease(ctx, os.Stderr))
	} else {
		measured = programs.Release{Source: programs.Root(), Manager: script.Must(programs.Manager(ctx))}
	}
	var results report
	// What was measured is worth having even if a later measure fails.
	defer func() { script.Check(results.publish(os.Stdout, *output)) }()
	take := func(ctx context.Context, name string, measure func(context.Context) []row) []row {
		if !slices.Contains(strings.Split(*measures, ","), name) {
			return nil
		}
		say("Measuring %s", name)
		return measure(ctx)
	}

	// quiet is idle long before requests ends. So it may go on beside the timings, on a management cluster of its own.
	var quiet []row
	both, bothCtx := errgroup.WithContext(ctx)
	both.Go(func() error { return script.Try(func() { quiet = take(bothCtx, "quiet", measureQuiet) }) })
	both.Go(func() error {
		return script.Try(func() {
			results.Rows = take(bothCtx, "requests", measureRequests)
			results.Rows = append(results.Rows, take(bothCtx, "drift", measureDrift)...)
			results.Rows = append(results.Rows, take(bothCtx, "neighbour", measureNeighbour)...)
			results.Rows = append(results.Rows, take(bothCtx, "burst", measureBurst)...)
			results.Rows = append(results.Rows, take(bothCtx, "fleet", measureFleet)...)
			results.Rows = append(results.Rows, take(bothCtx, "turns", measureTurns)...)
			results.Rows = append(results.Rows, take(bothCtx, "quota", measureQuota)...)
		})
	})
	err := both.Wait()
	results.Rows = append(results.Rows, quiet...)
	script.Check(err)
}

// measured is built once, so that no build runs beside a timing.
var measured programs.Release

// withCluster runs a measure on a fresh management cluster.
func withCluster(ctx context.Context, options localcluster.Options, measure func(*localcluster.Cluster)) {
	options.DirectWebhook, options.Source, options.ManagerPath = true, measured.Source, measured.Manager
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
