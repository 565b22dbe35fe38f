// Command manager runs Tenantry's controllers and webhooks.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/pflag"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/tenantry-io/tenantry/internal/manager"
)

func main() {
	options := manager.NewOptions(pflag.CommandLine)
	pflag.Parse()
	if err := manager.Run(ctrl.SetupSignalHandler(), options); err != nil {
		fmt.Fprintln(os.Stderr, "The manager stops:", err)
		os.Exit(1)
	}
}
