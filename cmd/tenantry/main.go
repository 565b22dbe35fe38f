// Command tenantry is the command line: it renders, plans, describes and imports tenant clusters, and gives advice on
// cluster-autoscaler. All of it is in package cli.
package main

import (
	"context"
	"os"
	"runtime/debug"

	// Kubeconfigs that kubectl reads must work here too.
	_ "k8s.io/client-go/plugin/pkg/client/auth"

	"github.com/tenantry-io/tenantry/internal/cli"
)

func main() {
	// A command's garbage is many times what it keeps, so by default the collector would take a quarter of its time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	os.Exit(cli.RunAs(context.Background(), os.Args[0], os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
