package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

func metric(ctx context.Context, cluster *localcluster.Cluster, name string, labels ...string) float64 {
	return script.Must(script.Must(cluster.Manager.Metrics(ctx)).Sum(name, labels...))
}

// settle waits until the manager has had nothing to do for two seconds.
func settle(ctx context.Context, cluster *localcluster.Cluster) {
	last := -1.0
	Eventually(ctx, func() bool {
		metrics := script.Must(cluster.Manager.Metrics(ctx))
		before := last
		last = script.Must(metrics.Sum("controller_runtime_reconcile_total"))
		return last == before && script.Must(metrics.Sum("controller_runtime_active_workers")) == 0
	}).WithPolling(500*time.Millisecond).MustPassRepeatedly(4).Should(BeTrue(), "the manager does not come to rest")
}

// pause lets time pass where that is the measure itself.
func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
		script.Check(ctx.Err())
	}
}

// profiled runs some work, and keeps the manager's profiles of it if they were asked for. The CPU profile comes
// in pieces, since its length must be given beforehand: `go tool pprof bin/manager NAME-cpu-*.pprof` merges them.
func profiled(ctx context.Context, cluster *localcluster.Cluster, name string, work func()) {
	if *profiles == "" {
		work()
		return
	}
	script.Check(os.MkdirAll(*profiles, 0o755))
	keep := func(profile, file string) error {
		data, err := cluster.Manager.Profile(ctx, profile)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(*profiles, name+"-"+file+".pprof"), data, 0o644)
	}
	working, done := context.WithCancel(ctx)
	var pieces errgroup.Group
	pieces.Go(func() (err error) {
		for i := 0; err == nil && working.Err() == nil; i++ {
			err = keep("profile?seconds=5", fmt.Sprintf("cpu-%03d", i))
		}
		return err
	})
	err := script.Try(work)
	done()
	script.Check(errors.Join(err, pieces.Wait(), keep("heap?gc=1", "heap")))
}
