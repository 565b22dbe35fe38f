package cli

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenantry-io/tenantry/internal/cli/preview"
)

func newRender(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render -f FILE...",
		Short: "Print the objects that Tenantry would build, offline",
		Long: `Print the Cluster API objects of each TenantCluster in the files, and refuse what admission would refuse.

The files must contain each cluster's TenantProfile. They may contain NamespacedTenantProfiles, Namespaces, and the
ConfigMaps and Secrets of add-ons. Other kinds are skipped. No cluster is contacted and no kubeconfig is read.
Exit code 0: all is accepted. 2: something is refused.`,
		Example: `  tenantry render -f profile.yaml -f shop.yaml -n team-a

  # Gate a pull request
  kustomize build clusters | tenantry render -f - > /dev/null`,
	}
	files := addFiles(cmd)
	showSecrets := cmd.Flags().Bool("show-secrets", false, "print the data of add-ons that come from a Secret")
	output := addOutput(cmd, formatYAML, formatJSON)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		read, err := files.read(cmd, args)
		if err != nil {
			return err
		}
		p, err := preview.New(cmd.Context(), nil, read, cmp.Or(connection.overrides.Context.Namespace, metav1.NamespaceDefault))
		if err != nil {
			return err
		}
		objects, err := p.Render(cmd.Context(), *showSecrets)
		if err != nil {
			return err
		}
		printWarnings(cmd, p)
		return printRendered(cmd, output, objects)
	}
	return cmd
}

// printRendered encodes YAML documents side by side, since that takes longer than rendering them.
func printRendered(cmd *cobra.Command, output *output, objects []map[string]any) error {
	if output.format != formatYAML {
		return output.objects(cmd.OutOrStdout(), objects)
	}
	type encoded struct {
		text []byte
		err  error
	}
	const documentsPerWrite = 100
	parts, err := preview.InParallel(cmd.Context(), slices.Collect(slices.Chunk(objects, documentsPerWrite)), func(part []map[string]any) encoded {
		var text bytes.Buffer
		err := output.objects(&text, part)
		return encoded{text.Bytes(), err}
	})
	if err != nil {
		return err
	}
	for _, part := range parts {
		if part.err != nil {
			return part.err
		}
		if _, err := cmd.OutOrStdout().Write(part.text); err != nil {
			return err
		}
	}
	return nil
}
