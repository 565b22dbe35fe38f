package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenantry-io/tenantry/internal/cli/preview"
)

func newExport(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export NAME",
		Short: "Print a running cluster as plain Cluster API manifests",
		Long: `Print the objects of a TenantCluster's running cluster, to keep in Git without Tenantry.

Applying them changes nothing in the cluster. Orphan it first, so that only one of the two manages it.`,
		Example:           `  tenantry export shop -n team-a > shop-cluster.yaml`,
		Args:              oneName,
		ValidArgsFunction: connection.completeTenants,
	}
	showSecrets := cmd.Flags().Bool("show-secrets", false, "print the Secrets whose data came from another Secret")
	output := addOutput(cmd, formatYAML, formatJSON)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, tenant, err := connection.openTenant(cmd, args[0])
		if err != nil {
			return err
		}
		exported, err := preview.Export(cmd.Context(), s, s.dryRun, tenant, *showSecrets)
		if err != nil {
			return fmt.Errorf("TenantCluster %s/%s: %w", tenant.Namespace, tenant.Name, err)
		}
		for _, warning := range exported.Warnings {
			warn(cmd, "%s", warning)
		}
		return output.objects(cmd.OutOrStdout(), exported.Objects)
	}
	return cmd
}
