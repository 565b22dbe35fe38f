package model

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

var (
	histories = flag.Uint64("histories", 2000, "how many seeded histories to run")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first history")
	duration  = flag.Duration("for", 0, "run histories for this long, in place of a number of them")
	replay    = flag.String("replay", "", "a history to run and show, with semicolons between its steps")
	shrink    = flag.Bool("shrink", true, "shrink and show the first history of each finding")
)

func TestHistories(t *testing.T) {
	// Little outlives a history, so by default the collector would take a third of the time.
	gcPercent := debug.SetGCPercent(2000)
	defer debug.SetGCPercent(gcPercent)

	var (
		mutex                  sync.Mutex
		seeds                  = map[breach][]uint64{}
		runs, steps, forecasts int
	)
	run := func(seed uint64) {
		h, w := explore(seed)
		mutex.Lock()
		defer mutex.Unlock()
		runs++
		steps += len(h)
		forecasts += w.forecasts
		for _, f := range w.findings {
			seeds[f.breach] = append(seeds[f.breach], seed)
			if *shrink && len(seeds[f.breach]) == 1 {
				t.Logf("seed %d: %s", seed, describe(h, f.breach))
			}
		}
	}

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	began := time.Now()
	for seed := *firstSeed; time.Since(began) < *duration || (*duration == 0 && seed < *firstSeed+*histories); seed++ {
		group.Go(func() error {
			run(seed)
			return nil
		})
	}
	_ = group.Wait() // No history returns an error.
	for b, found := range seeds {
		t.Errorf("seeds %v break %s", found, b)
	}
	t.Logf("%d histories from seed %d: %d steps, and %d passes through the pipeline", runs, *firstSeed, steps, forecasts)
}

// describe shrinks a history that has the breach.
func describe(h history, b breach) string {
	h = h.shrink(b)
	for _, f := range h.run(nil).findings {
		if f.breach == b {
			return fmt.Sprintf("%s: %s\n%s", b, f.detail, h)
		}
	}
	return fmt.Sprintf("%s, but not when the history is run again\n%s", b, h)
}

func TestMendedFindingsStayMended(t *testing.T) {
	for _, text := range mended {
		var log strings.Builder
		if len(parseHistory(text).run(&log).findings) > 0 {
			t.Error("\n" + log.String())
		}
	}
}

func TestOutcomes(t *testing.T) {
	for _, outcome := range outcomes {
		var log strings.Builder
		w := parseHistory("a creates its cluster; b creates its cluster; " + outcome.steps).run(&log)
		if image := w.templateField(w.workers("b")[0], "image"); image != outcome.image || len(w.findings) > 0 {
			t.Errorf("b has the image %s, and should have %s:\n%s", image, outcome.image, log.String())
		}
	}
}

func TestUpgradeWaitsForTheSuccessorsOfAPool(t *testing.T) {
	for _, edit := range []string{"renames its first pool", "renames its first pool + asks for a second pool of 2 small"} {
		var log strings.Builder
		w := parseHistory("a creates its cluster; platform finds that no worker of v1.35.0 boots; a names the version v1.36.0 + " + edit).run(&log)
		if running := w.controlPlane("a").text("spec", "version"); running != "v1.35.0" {
			t.Errorf("the control plane has %s:\n%s", running, log.String())
		}
	}
}

func TestChangeOfProfileWaitsForAWaypointThatItLacks(t *testing.T) {
	var log strings.Builder
	w := parseHistory(`platform finds that no worker of v1.35.0 boots; a creates its cluster + names the profile roomy
		a names the version v1.36.0 + asks for a second pool of 2 small; a scales its first pool to 0
		a pauses its TenantCluster + names the profile std; platform withdraws v1.35.0
		a unpauses its TenantCluster; a scales its first pool to 1`).run(&log)
	if w.tenant("a").Spec.Profile != platformProfile || w.nodes("a") != 4 || len(w.findings) > 0 {
		t.Errorf("a is not scaled:\n%s", log.String())
	}
}

func TestNextMinorGetsPastAVersionThatDoesNotBoot(t *testing.T) {
	var log strings.Builder
	w := parseHistory("platform finds that no worker of v1.35.0 boots; a creates its cluster + names the version v1.35.0; a names the version v1.36.0").run(&log)
	if tenant := w.tenant("a"); tenant.Status.Version != "v1.36.0" || !isTrue(tenant, v1.ReadyCondition) {
		t.Errorf("a runs %s:\n%s", tenant.Status.Version, log.String())
	}
}

func TestRevertDoesNotWaitForAnUpgrade(t *testing.T) {
	for _, c := range []struct{ named, edit, upgraded string }{
		{"v1.34.0", "has v1.34.0 expire now", "v1.35.0"},
		{"v1.34", "has v1.34.0 expire now", "v1.35.0"},
		{"v1.34", "offers v1.34.1", "v1.34.1"},
	} {
		var log strings.Builder
		w := parseHistory("a creates its cluster + names the version " + c.named + `; a holds its upgrades
			platform gives small the image broken; platform ` + c.edit + "; platform gives small the image os-1").run(&log)
		status := w.tenant("a").Status
		image := w.templateField(w.workers("a")[0], "image")
		if image != firstImage || status.Version != "v1.34.0" || status.Rollout.State != v1.RolloutPassedOver {
			t.Errorf("a is %s, with %s and the image %s:\n%s", status.Rollout.State, status.Version, image, log.String())
		}
		w.then("a lets its upgrades go on")
		if running := w.tenant("a").Status.Version; running != c.upgraded || len(w.findings) > 0 {
			t.Errorf("a runs %s, and should run %s:\n%s", running, c.upgraded, log.String())
		}
	}
}

func TestLostTurnIsNotRegained(t *testing.T) {
	var log strings.Builder
	w := parseHistory(`a creates its cluster; b creates its cluster; a blocks its drains; platform gives small the image os-2
		a pauses its TenantCluster; platform waits two hours; platform holds the rollout + gives small the image broken
		a unblocks its drains, and a moment later; a unpauses its TenantCluster`).run(&log)
	if image := w.templateField(w.workers("a")[0], "image"); image != "os-2" {
		t.Errorf("a has taken the image %s with no turn:\n%s", image, log.String())
	}
}

func TestNewClusterWaitsForRoomInTheQuota(t *testing.T) {
	var log strings.Builder
	w := parseHistory(`platform builds small and large as MachinePools; a creates its cluster + scales its first pool to 3
		c creates its cluster, and at once; platform gives team-a a quota of 4 nodes`).run(&log)
	if w.controlPlane("c") != nil {
		t.Errorf("c has a control plane:\n%s", log.String())
	}
	w.then("platform takes the quota away")
	if !isTrue(w.tenant("c"), v1.ReadyCondition) || len(w.findings) > 0 {
		t.Errorf("c has not come up:\n%s", log.String())
	}
}

func TestReplay(t *testing.T) {
	if *replay == "" {
		t.Skip("-replay gives no history")
	}
	for _, f := range parseHistory(*replay).run(os.Stdout).findings {
		t.Errorf("%s: %s", f.breach, f.detail)
	}
}
