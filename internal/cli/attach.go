package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func newAttach(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach NAME",
		Short: "Put a detached cluster back under its ClusterClass, and keep its machines",
		Long: `Put a cluster back under the ClusterClass that tenantry detach took it out of, with its present version, pools and sizes.

It deletes the TenantCluster, and keeps the cluster. It refuses if the class would replace a machine, and names the field.
It shows its steps, and asks first. If it is interrupted, run it again.`,
		Example: `  tenantry attach shop -n team-a --dry-run`,
		Args:    oneName,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			return connection.completeOneName(cmd, args, &clusterv1.ClusterList{})
		},
	}
	flags := addWriteFlags(cmd, "attach the cluster even if its class would replace machines")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := connection.open()
		if err != nil {
			return err
		}
		writer, err := s.writer()
		if err != nil {
			return err
		}
		key := client.ObjectKey{Namespace: s.namespace, Name: args[0]}
		plan, err := flags.jobFor(writer, key).Attach(cmd.Context())
		if err != nil {
			return err
		}
		if len(plan.Steps) == 0 {
			fmt.Fprintf(cmd.OutOrStdout(), "Cluster %s belongs to a ClusterClass.\n", key)
			return nil
		}
		hasRun, err := flags.runOne(cmd, fmt.Sprintf("To put Cluster %s back under its ClusterClass:", key), key, plan)
		if hasRun {
			fmt.Fprintf(cmd.OutOrStdout(), "Cluster %s belongs to its ClusterClass again. In Git, replace the TenantCluster with the Cluster as it is now.\n", key)
		}
		return err
	}
	return cmd
}
