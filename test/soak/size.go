package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

const mebibyte = 1 << 20

// size is the manager's. live is the heap that a collection left. The allocated heap would also have the garbage of
// serving the profile, which grows with every new stack that the profile has seen.
type size struct{ goroutines, live, resident float64 }

// sampleHeapFinely restarts the manager. By default its heap profile has one sample for each 512 KiB, which would show
// a growth of 2 MiB as four. The samples take memory of their own, so the function returned restarts it as it was.
func sampleHeapFinely(ctx context.Context, manager *localcluster.Manager) (stop func()) {
	script.Check(os.MkdirAll(*profiles, 0o755))
	restartWith := func(env []string) {
		manager.Env = env
		script.Check(manager.Restart(ctx))
	}
	env := manager.Env
	restartWith(append(slices.Clip(env), "GODEBUG=memprofilerate=16384"))
	return func() { restartWith(env) }
}

// sizeOf takes the least of some samples, each after a collection, so that a request in flight does not count.
// They are a second apart, since a last change of a limit has the whole fleet report, though it all stays Ready.
func sizeOf(ctx context.Context, manager *localcluster.Manager, moment string) size {
	var least size
	ticks := time.Tick(time.Second)
	for i := range 5 {
		<-ticks
		profile := script.Must(manager.Profile(ctx, "heap?gc=1"))
		metrics := script.Must(manager.Metrics(ctx))
		now := size{
			goroutines: script.Must(metrics.Sum("go_goroutines")),
			live:       script.Must(metrics.Sum("go_gc_heap_live_bytes")) / mebibyte,
			resident:   script.Must(metrics.Sum("process_resident_memory_bytes")) / mebibyte,
		}
		if i == 0 {
			least = now
		}
		if *profiles != "" && now.live <= least.live {
			script.Check(os.WriteFile(filepath.Join(*profiles, "heap-"+moment+".pprof"), profile, 0o644))
		}
		least = size{min(least.goroutines, now.goroutines), min(least.live, now.live), min(least.resident, now.resident)}
	}
	return least
}

func expectFlat(before, after size) {
	say("Goroutines went from %.0f to %.0f, and the live heap from %.1f to %.1f MiB",
		before.goroutines, after.goroutines, before.live, after.live)
	Expect(after.goroutines).To(BeNumerically("<=", before.goroutines+10), "goroutines are not flat")
	Expect(after.live).To(BeNumerically("<=", before.live*1.1+2), "the live heap is not flat")
	Expect(after.resident).To(BeNumerically("<=", *memoryCap), "resident MiB")
}
