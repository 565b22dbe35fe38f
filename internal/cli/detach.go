package cli

import (
	"bufio"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/cli/detach"
)

func newDetach(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "detach NAME",
		Short: "Take a Cluster out of its ClusterClass, and keep its machines",
		Long: `Take a Cluster out of its ClusterClass, so that it can be adopted. This is the one command that writes.

It deletes the Cluster object without its dependents, and creates it again with no spec.topology. It shows its steps and asks first.
If it is interrupted, run it again, and do not unpause the Cluster in between.`,
		Example: `  tenantry import cluster shop -n team-a --profile prod > shop.yaml
  tenantry detach shop -n team-a`,
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return connection.completeNames(cmd, &clusterv1.ClusterList{})
		},
	}
	job := &detach.Job{}
	yes := cmd.Flags().Bool("yes", false, "do not ask for confirmation")
	cmd.Flags().StringVar(&job.BackupDir, "backup-dir", ".", "folder for the copy of the Cluster")
	cmd.Flags().DurationVar(&job.Timeout, "timeout", 5*time.Minute, "how long to wait for Cluster API, at each step")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return fmt.Errorf("name one Cluster: %s", cmd.UseLine())
		}
		s, err := connection.open()
		if err != nil {
			return err
		}
		if job.Client, err = client.New(s.config, client.Options{Scheme: s.dryRun.Scheme(), Mapper: s.mapper}); err != nil {
			return err
		}
		job.Key = client.ObjectKey{Namespace: s.namespace, Name: args[0]}
		return runDetach(cmd, job, *yes)
	}
	return cmd
}

func runDetach(cmd *cobra.Command, job *detach.Job, confirmed bool) error {
	out := cmd.OutOrStdout()
	steps, err := job.Steps(cmd.Context())
	if err != nil {
		return err
	}
	if len(steps) == 0 {
		fmt.Fprintf(out, "Cluster %s belongs to no ClusterClass.\n", job.Key)
		return nil
	}
	fmt.Fprintf(out, "To take Cluster %s out of its ClusterClass:\n", job.Key)
	for i, step := range steps {
		fmt.Fprintf(out, "  %d. %s\n", i+1, step.Description)
	}
	if !confirmed {
		fmt.Fprint(out, "No GitOps tool may apply this Cluster any more. Type its name to go on: ")
		answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // No answer is a no.
		if strings.TrimSpace(answer) != job.Key.Name {
			fmt.Fprintln(out)
			return errors.New("nothing is changed: type the Cluster's name, or pass --yes")
		}
	}
	for i, step := range steps {
		if err := step.Run(cmd.Context()); err != nil {
			return fmt.Errorf("step %d: %w. Run this command again to finish, and do not unpause the Cluster", i+1, err)
		}
		fmt.Fprintf(out, "Step %d is done.\n", i+1)
	}
	fmt.Fprintf(out, "Cluster %s belongs to no ClusterClass now.\n", job.Key)
	return nil
}
