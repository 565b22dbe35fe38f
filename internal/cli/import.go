package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/cli/importer"
)

func newImport(connection *connection) *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "import",
		Short: "Convert a ClusterClass or a Cluster into Tenantry's kinds",
		Example: `  tenantry import class prod -n platform > profile.yaml
  tenantry import cluster -f shop-cluster.yaml --profile prod > shop.yaml`,
	}, newImportClass(connection), newImportCluster(connection))
}

func newImportClass(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "class {NAME | -f FILE... [NAME]}",
		Short: "Print a ClusterClass as a TenantProfile",
		Long: `Print a ClusterClass, with its templates, as a TenantProfile of the same name.

With -f, the class and its templates come from the files, and no cluster is asked. Without NAME, every class in them is converted.
Exit code 0: the profile builds what the class builds. 2: it would differ, and the errors say where.`,
		Example: `  tenantry import class prod -n platform > profile.yaml

  # From a provider's template
  clusterctl generate yaml --from clusterclass.yaml | tenantry import class -f - > profile.yaml`,
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return connection.completeNames(cmd, &clusterv1.ClusterClassList{})
		},
	}
	files := addFiles(cmd)
	output := addOutput(cmd, formatYAML, formatJSON)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var result *importer.Result
		if len(files.paths) > 0 {
			source, name, err := readImport(cmd, connection, files, args)
			if err != nil {
				return err
			}
			if result, err = source.ImportClasses(cmd.Context(), name); err != nil {
				return err
			}
			return printImport(cmd, output, result)
		}
		if len(args) != 1 || args[0] == "" {
			return errors.New("name one ClusterClass, or pass -f with its files")
		}
		s, err := connection.open()
		if err != nil {
			return err
		}
		if result, err = importer.ImportClass(cmd.Context(), s, client.ObjectKey{Namespace: s.namespace, Name: args[0]}); err != nil {
			return err
		}
		return printImport(cmd, output, result)
	}
	return cmd
}

func newImportCluster(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cluster {NAME... | -n NAMESPACE | -A | -l SELECTOR | -f FILE... [NAME]}",
		Short: "Convert Clusters into TenantClusters",
		Long: `Print a running Cluster as a TenantCluster that adopts it. Without --profile, it gets a profile of its own.

With several Clusters, or with --out-dir, each class becomes one profile. A table names the Clusters that cannot come, and why.

With -f, print the topology of each Cluster in the files, or of the one called NAME, as a TenantCluster. No cluster is asked.

With --profile, the TenantCluster uses that profile. It is checked against it if the files have the profile, or the class that it came from.
Without --profile, a Cluster whose class is in the files gets a profile of its own. Any other uses the profile of its class's name.
Exit code 0: the result builds what the Cluster builds. 2: it would differ, and the errors say where.`,
		Example: `  tenantry import cluster -A --out-dir fleet/
  tenantry import cluster legacy -n team-a > legacy.yaml
  tenantry import cluster -f shop-cluster.yaml -f profile.yaml --profile prod > shop.yaml

  # With a profile of its own
  tenantry import cluster -f shop-cluster.yaml -f clusterclass.yaml > shop.yaml`,
	}
	files := addFiles(cmd)
	selection := addSelection(cmd, connection)
	run := &fleetImport{Fleet: &importer.Fleet{}, output: addOutput(cmd, formatYAML, formatJSON)}
	cmd.Flags().StringVar(&run.Profile, "profile", "", "TenantProfile that the TenantClusters use")
	cmd.Flags().StringVar(&run.dir, "out-dir", "", "folder that gets a file for each profile and each cluster; a file that exists stays as it is")
	cmd.Flags().BoolVar(&run.Protect, "protect", false, "set deletionPolicy: Protect")
	cmd.Flags().BoolVar(&run.FollowPatches, "follow-patches", false, "name the minor, so that each cluster follows its profile's newest patch")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(files.paths) == 0 {
			return importRunning(cmd, connection, selection, run, args)
		}
		if selection.isSet() || run.dir != "" {
			return errors.New("-A, -l and --out-dir are for running clusters: leave them out, or leave out -f")
		}
		source, name, err := readImport(cmd, connection, files, args)
		if err != nil {
			return err
		}
		source.Options = run.Options
		result, err := source.ImportClusters(cmd.Context(), name, run.Profile)
		if err != nil {
			return err
		}
		return printImport(cmd, run.output, result)
	}
	return cmd
}

func importRunning(cmd *cobra.Command, connection *connection, selection *selection, run *fleetImport, names []string) error {
	if err := selection.check(names, ", or -f with their files"); err != nil {
		return err
	}
	s, err := connection.open()
	if err != nil {
		return err
	}
	run.Reader = s
	keys, err := selection.clusters(cmd.Context(), s, names, isNotTenantrys)
	if err != nil {
		return err
	}
	run.SharesProfiles = len(names) != 1 || run.dir != ""
	if run.SharesProfiles {
		return run.run(cmd, keys)
	}

	conversion, err := run.Convert(cmd.Context(), keys[0])
	if err != nil {
		return err
	}
	result, err := conversion.Result()
	if err != nil {
		return err
	}
	return printImport(cmd, run.output, result)
}

// readImport reads the files. Of the arguments, those that are no paths are the name: the shell puts all but the first of -f *.yaml there.
func readImport(cmd *cobra.Command, connection *connection, files *files, args []string) (*importer.Files, string, error) {
	var paths, names []string
	for _, arg := range args {
		if strings.ContainsRune(arg, filepath.Separator) || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(arg))) {
			paths = append(paths, arg)
		} else {
			names = append(names, arg)
		}
	}
	if len(names) > 1 {
		return nil, "", fmt.Errorf("give one name at most, and each file its own -f: %s", cmd.UseLine())
	}
	objects, err := files.read(cmd, paths)
	return &importer.Files{Objects: objects, Namespace: connection.overrides.Context.Namespace}, strings.Join(names, ""), err
}

// printImport prints the result even if it differs, so that the rest can be done by hand.
func printImport(cmd *cobra.Command, output *output, result *importer.Result) error {
	for _, warning := range result.Warnings {
		warn(cmd, "%s", warning)
	}
	if err := output.objects(cmd.OutOrStdout(), result.Objects); err != nil {
		return fmt.Errorf("printing the result: %w", err)
	}
	var differences []error
	for _, difference := range result.Differences {
		differences = append(differences, errors.New(difference))
	}
	return errors.Join(differences...)
}
