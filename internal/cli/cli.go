// Package cli is the command line. It reads, calls the functions that the controller and the webhooks call, and reports.
// It may import any package of this module but the controllers.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Streams are a run's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Exit codes, as those of diff.
const (
	exitSame    = 0
	exitDiffers = 1
	exitFailed  = 2
	// exitFailOn is for what plan --fail-on names.
	exitFailOn = 3
)

// errDiffers ends a command that ran well and found a difference, which it has printed.
var errDiffers = errors.New("found a difference")

// Run runs one command, and returns its exit code.
func Run(ctx context.Context, args []string, streams Streams) int {
	return RunAs(ctx, "tenantry", args, streams)
}

// RunAs is Run for a program of that name. kubectl finds a plugin and its completion by these two.
func RunAs(ctx context.Context, program string, args []string, streams Streams) int {
	root := newRoot(program)
	switch strings.TrimSuffix(filepath.Base(program), ".exe") {
	case "kubectl-tenantry":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl tenantry"}
	case "kubectl_complete-tenantry":
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	root.SetArgs(append([]string{}, args...)) // For nil, cobra would read the process's own.
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)

	err := root.ExecuteContext(log.IntoContext(ctx, logr.Discard()))
	switch {
	case err == nil:
		return exitSame
	case errors.Is(err, errDiffers):
		return exitDiffers
	}
	for _, problem := range flatten(err) {
		fmt.Fprintln(streams.Err, paletteFor(streams.Err).bad("error:"), printable(problem.Error()))
	}
	if errors.Is(err, errFailOn) {
		return exitFailOn
	}
	return exitFailed
}

// flatten takes joined errors apart, so that each gets a line.
func flatten(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || !strings.Contains(err.Error(), "\n") {
		return []error{err}
	}
	var out []error
	for _, inner := range joined.Unwrap() {
		out = append(out, flatten(inner)...)
	}
	return out
}

func newRoot(program string) *cobra.Command {
	root := &cobra.Command{
		Use:   "tenantry",
		Short: "Render, plan, describe and import tenant clusters, and tune their autoscaler",
		Example: `  # Check a change offline, see what it would do, and watch it land
  tenantry render -f profile.yaml -f shop.yaml
  tenantry plan -f shop.yaml
  tenantry describe shop -n team-a`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see %s --help", err, cmd.CommandPath())
	})
	connection := &connection{}
	connection.addFlags(root)

	root.AddCommand(
		newRender(connection), newPlan(connection), newDescribe(connection), newList(connection), newKubeconfig(connection),
		newLogin(connection, program), newCredential(connection),
		newRollout(connection), newImport(connection), newDetach(connection), newAttach(connection), newExport(connection),
		newAutoscaler(connection), newVersion(),
	)
	return root
}

func newAutoscaler(connection *connection) *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "autoscaler",
		Short: "Check and install cluster-autoscaler",
		Example: `  tenantry autoscaler check --kubeconfig shop.kubeconfig
  tenantry autoscaler manifest shop -n team-a`,
	}, newAutoscalerCheck(connection), newAutoscalerManifest(connection))
}

// withSubcommands completes a command that only groups others.
func withSubcommands(cmd *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	// Without these two, cobra answers a mistyped subcommand with help and exit code 0.
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(subcommands...)
	return cmd
}

func warn(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), paletteFor(cmd.ErrOrStderr()).notice("warning:"), printable(fmt.Sprintf(format, args...)))
}
