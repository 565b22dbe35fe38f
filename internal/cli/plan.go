package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/tenantry-io/tenantry/internal/cli/preview"
)

func newPlan(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan -f FILE...",
		Short: "Say what applying the files would change, and which machines it would replace",
		Long: `Say, cluster by cluster, what Tenantry would do if the files were applied to the management cluster.

The files may hold TenantClusters, TenantProfiles, NamespacedTenantProfiles, TenantQuotas, and the ConfigMaps and Secrets of add-ons.
Nothing is written, and no Secret's content is printed.
Exit code 0: nothing would change. 1: something would. 2: the files would be refused, or the command failed. 3: see --fail-on.`,
		Example: `  tenantry plan -f shop.yaml -n team-a

  # Check a pull request against the files as they were
  tenantry plan -R -f fleet --base ../main/fleet --fail-on=blocked,delete -o markdown

  # List the machines that a new image would replace, in all clusters
  tenantry plan -f profile.yaml -o json | jq -r '.clusters[].changes[].machines[]?'`,
	}
	files := addFiles(cmd)
	cmd.Flags().StringSliceVar(&files.base, "base", nil, "file or folder as it was before the change; what only it has is deleted")
	failOn := cmd.Flags().StringSlice("fail-on", nil, "exit with 3 if the plan has any of: "+strings.Join(failures, ", "))
	utilruntime.Must(cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(failures, cobra.ShellCompDirectiveNoFileComp)))
	output := addOutput(cmd, formatText, formatMarkdown, formatJSON, formatYAML)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if i := slices.IndexFunc(*failOn, func(name string) bool { return !slices.Contains(failures, name) }); i >= 0 {
			return fmt.Errorf("--fail-on: %q is none of %s", (*failOn)[i], strings.Join(failures, ", "))
		}
		report, warnings, err := makePlan(cmd, connection, files, args)
		if err != nil {
			return err
		}
		if output.format == formatMarkdown {
			_, err = io.WriteString(cmd.OutOrStdout(), markdown(report, warnings))
		} else {
			err = output.report(cmd.OutOrStdout(), report, func(p *page) { printPlan(p, report) })
		}
		if err := cmp.Or(err, checkFailOn(report.Totals(), *failOn)); err != nil || !report.Differs() {
			return err
		}
		return errDiffers
	}
	return cmd
}

func makePlan(cmd *cobra.Command, connection *connection, files *files, args []string) (report preview.Report, warnings []string, err error) {
	read, err := files.read(cmd, args)
	if err != nil {
		return report, nil, err
	}
	base, err := readObjects(cmd, files.reader(), files.base)
	if err != nil {
		return report, nil, fmt.Errorf("--base: %w", err)
	}
	s, err := connection.open()
	if err != nil {
		return report, nil, err
	}
	var p *preview.Preview
	if len(files.base) > 0 {
		p, err = preview.NewWithBase(cmd.Context(), s, read, base, s.namespace)
	} else {
		p, err = preview.New(cmd.Context(), s, read, s.namespace)
	}
	if err != nil {
		return report, nil, s.explain(err)
	}
	progress := newPlanProgress(cmd.ErrOrStderr())
	p.Progress = progress.draw
	report, err = p.Forecast(cmd.Context(), s.dryRun)
	progress.erase()
	if err != nil {
		return report, nil, s.explain(err)
	}
	printWarnings(cmd, p)
	return report, p.Warnings, nil
}

// failures are the values of --fail-on.
var failures = []string{"blocked", "delete", "replace"}

var errFailOn = errors.New("--fail-on")

func checkFailOn(totals preview.Totals, failOn []string) error {
	counts := map[string]int64{"blocked": totals.Blocked, "delete": totals.Deletions, "replace": totals.Replacing}
	found := slices.DeleteFunc(slices.Clone(failOn), func(name string) bool { return counts[name] == 0 })
	if len(found) == 0 {
		return nil
	}
	return fmt.Errorf("%w: the plan has %s", errFailOn, strings.Join(found, ", "))
}
