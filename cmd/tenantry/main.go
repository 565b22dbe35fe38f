// Command tenantry is the command line: it renders, plans, describes and imports tenant clusters, and gives advice on
// cluster-autoscaler. All of it is in package cli.
package main

import (
	"context"
	"os"

	// Kubeconfigs that kubectl reads must work here too.
	_ "k8s.io/client-go/plugin/pkg/client/auth"

	"github.com/tenantry-io/tenantry/internal/cli"
)

func main() {
	os.Exit(cli.RunAs(context.Background(), os.Args[0], os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
