package main

import (
	"context"
	"time"

	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

func metric(ctx context.Context, cluster *localcluster.Cluster, name string, labels ...string) float64 {
	return script.Must(script.Must(cluster.Manager.Metrics(ctx)).Sum(name, labels...))
}

// settle waits until the manager has had nothing to do for at least two seconds.
func settle(ctx context.Context, cluster *localcluster.Cluster) {
	last := -1.0
	Eventually(ctx, func() bool {
		start := time.Now()
		metrics := script.Must(cluster.Manager.Metrics(ctx))
		// A large fleet's metrics are slow to serve, and looking must not take the machine from the manager.
		pause(ctx, 5*time.Since(start))
		before := last
		last = script.Must(metrics.Sum("controller_runtime_reconcile_total"))
		return last == before && script.Must(metrics.Sum("controller_runtime_active_workers")) == 0
	}).WithPolling(500*time.Millisecond).WithTimeout(20*time.Minute).MustPassRepeatedly(4).Should(BeTrue(), "the manager does not come to rest")
}

// pause lets time pass where that is the measure itself.
func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
		script.Check(ctx.Err())
	}
}

// memory is the manager's, in bytes.
type memory struct{ heap, resident float64 }

// memoryAtRest collects twice, since what a sync.Pool has outlasts one collection.
func memoryAtRest(ctx context.Context, cluster *localcluster.Cluster) memory {
	settle(ctx, cluster)
	for range 2 {
		script.Must(cluster.Manager.Profile(ctx, "heap?gc=1"))
	}
	return memory{metric(ctx, cluster, "go_gc_heap_live_bytes"), metric(ctx, cluster, "process_resident_memory_bytes")}
}
