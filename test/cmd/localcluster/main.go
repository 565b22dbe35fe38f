// Command localcluster is `make up` and `make down`.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
)

func main() {
	commands := map[string]func(dir string) error{"up": up, "down": localcluster.Down}
	if len(os.Args) != 2 || commands[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: localcluster up|down")
		os.Exit(2)
	}
	if err := commands[os.Args[1]](filepath.Join(programs.Root(), ".local")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func up(dir string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	options := localcluster.FullStack()
	options.Dir, options.Detach, options.Progress = dir, true, os.Stdout
	// It may run all day beside other work, so memory counts for more than in a test.
	options.Untuned = true
	options.ManagerPath = filepath.Join(programs.Root(), "bin", "manager") // make has built it.
	cluster, err := localcluster.Start(ctx, options)
	if err != nil {
		return fmt.Errorf("%w\n`make up` goes on from here; `make down` stops what has started", err)
	}
	// A profile that is there already may have been edited.
	found, err := cluster.Kubectl(ctx, "get", "tenantprofile", "dev", "--ignore-not-found", "-o", "name")
	if err == nil && found == "" {
		_, err = cluster.Kubectl(ctx, "apply", "-f", filepath.Join(programs.Root(), "templates", "profile-dev.yaml"))
	}
	if err != nil {
		return err
	}
	fmt.Printf("\nThe management cluster is up, with the profile dev. Its logs are in %s. To use it:\n\n", dir)
	fmt.Printf("  export KUBECONFIG=%q PATH=%q:\"$PATH\"\n", cluster.Kubeconfig, filepath.Join(programs.Root(), "bin"))
	return nil
}
