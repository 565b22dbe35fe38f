package cli

import (
	"bufio"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/cli/detach"
)

// writeFlags are those of the two commands that write.
type writeFlags struct {
	yes, dryRun bool
	// job has no client and no key.
	job detach.Job
}

func addWriteFlags(cmd *cobra.Command, force string) *writeFlags {
	f := &writeFlags{}
	cmd.Flags().BoolVar(&f.yes, "yes", false, "do not ask for confirmation")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "check and show the steps, and change nothing")
	cmd.Flags().BoolVar(&f.job.Force, "force", false, force)
	cmd.Flags().DurationVar(&f.job.Timeout, "timeout", 5*time.Minute, "how long to wait for Cluster API, at each step")
	return f
}

func (f *writeFlags) jobFor(c client.Client, key client.ObjectKey) *detach.Job {
	job := f.job
	job.Client = c
	job.Key = key
	return &job
}

// confirm has the user type the answer, which is called what.
func (f *writeFlags) confirm(cmd *cobra.Command, what, answer string) error {
	if f.yes {
		return nil
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Type %s to go on: ", what)
	typed, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // No answer is a no.
	if strings.TrimSpace(typed) != answer {
		fmt.Fprintln(cmd.OutOrStdout())
		return fmt.Errorf("nothing is changed: type %s, or pass --yes", what)
	}
	return nil
}

func printSteps(cmd *cobra.Command, heading string, plan detach.Plan) {
	fmt.Fprintln(cmd.OutOrStdout(), heading)
	for i, step := range plan.Steps {
		fmt.Fprintf(cmd.OutOrStdout(), "  %d. %s\n", i+1, step.Description)
	}
}

// runOne shows one cluster's plan, asks, and runs it. It reports whether it has.
func (f *writeFlags) runOne(cmd *cobra.Command, heading string, key client.ObjectKey, plan detach.Plan) (bool, error) {
	for _, warning := range plan.Warnings {
		warn(cmd, "Cluster %s: %s", key, warning)
	}
	printSteps(cmd, heading, plan)
	if f.dryRun {
		fmt.Fprintln(cmd.OutOrStdout(), "This is a dry run: nothing is changed.")
		return false, nil
	}
	if err := f.confirm(cmd, "the Cluster's name", key.Name); err != nil {
		return false, err
	}
	err := plan.Run(cmd.Context(), func(step int) { fmt.Fprintf(cmd.OutOrStdout(), "Step %d is done.\n", step) })
	return err == nil, err
}
