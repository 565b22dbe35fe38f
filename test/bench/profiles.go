package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// profiler reads one of a process's pprof profiles.
type profiler func(ctx context.Context, profile string) ([]byte, error)

// profiled runs some work, and keeps the manager's profiles of it if they were asked for.
func profiled(ctx context.Context, cluster *localcluster.Cluster, name string, work func()) {
	keepCPUProfile(ctx, cluster.Manager.Profile, name, work)
	keepHeapProfile(ctx, cluster, name)
}

// profiledWithAPIServer also keeps the API server's CPU profile, as NAME-apiserver-cpu-*.pprof.
func profiledWithAPIServer(ctx context.Context, cluster *localcluster.Cluster, name string, work func()) {
	profiled(ctx, cluster, name, func() { keepCPUProfile(ctx, cluster.APIServerProfile, name+"-apiserver", work) })
}

// keepCPUProfile writes pieces, since a profile's length must be given beforehand: `go tool pprof NAME-cpu-*.pprof` merges them.
func keepCPUProfile(ctx context.Context, from profiler, name string, work func()) {
	working, done := context.WithCancel(ctx)
	var pieces errgroup.Group
	pieces.Go(func() (err error) {
		for i := 0; *profiles != "" && err == nil && working.Err() == nil; i++ {
			err = from.keep(ctx, "profile?seconds=5", fmt.Sprintf("%s-cpu-%03d", name, i))
		}
		return err
	})
	err := script.Try(work)
	done()
	script.Check(errors.Join(err, pieces.Wait()))
}

func keepHeapProfile(ctx context.Context, cluster *localcluster.Cluster, name string) {
	if *profiles != "" {
		script.Check(profiler(cluster.Manager.Profile).keep(ctx, "heap?gc=1", name+"-heap"))
	}
}

func (read profiler) keep(ctx context.Context, profile, file string) error {
	content, err := read(ctx, profile)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(*profiles, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(*profiles, file+".pprof"), content, 0o644)
}
