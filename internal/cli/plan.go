package cli

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenantry-io/tenantry/internal/cli/preview"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

func newPlan(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan -f FILE...",
		Short: "Say what applying the files would change, and which machines it would replace",
		Long: `Say, cluster by cluster, what Tenantry would do if the files were applied to the management cluster.

The files may hold TenantClusters, TenantProfiles, NamespacedTenantProfiles, TenantQuotas, and the ConfigMaps and Secrets of add-ons.
Nothing is written, and no Secret's content is printed.
Exit code 0: nothing would change. 1: something would. 2: the files would be refused, or the command failed.`,
		Example: `  tenantry plan -f shop.yaml -n team-a

  # List the machines that a new image would replace, in all clusters
  tenantry plan -f profile.yaml -o json | jq -r '.clusters[].changes[].machines[]?'`,
	}
	files := addFiles(cmd)
	output := addOutput(cmd, formatText, formatJSON, formatYAML)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		read, err := files.read(cmd, args)
		if err != nil {
			return err
		}
		s, err := connection.open()
		if err != nil {
			return err
		}
		p, err := preview.New(cmd.Context(), s, read, s.namespace)
		if err != nil {
			return s.explain(err)
		}
		report, err := p.Forecast(cmd.Context(), s.dryRun)
		if err != nil {
			return s.explain(err)
		}
		printWarnings(cmd, p)
		if err := output.report(cmd.OutOrStdout(), report, func(p *page) { printPlan(p, report) }); err != nil || !report.Differs() {
			return err
		}
		return errDiffers
	}
	return cmd
}

var waits = map[preview.Wait]string{
	"":                      "At once",
	preview.WaitsForTurn:    "When its turn comes",
	preview.WaitsForUpgrade: "After the control plane, one pool at a time",
	preview.WaitsForPools:   "Once the other pools are up",
}

func printPlan(p *page, report preview.Report) {
	for _, edit := range report.Edits {
		printChange(p, "", edit)
	}
	changing := 0
	machines := map[string]bool{}
	for _, cluster := range report.Clusters {
		if len(cluster.Changes) == 0 && len(cluster.Notes) == 0 && cluster.Blocked == "" {
			continue
		}
		p.gap()
		p.line("Cluster %s/%s", cluster.Namespace, cluster.Name)
		if cluster.Stage != "" {
			p.line("  Stage: %s", cluster.Stage)
		}
		if !cluster.NotBefore.IsZero() {
			p.line("  Its turn starts no earlier than %s", timeText(cluster.NotBefore))
		}
		if cluster.Blocked != "" {
			p.line("  %s %s", p.bad("Blocked:"), cluster.Blocked)
		}
		for _, note := range cluster.Notes {
			p.line("  %s %s", p.notice("Note:"), note)
		}
		for i, change := range cluster.Changes {
			if i == 0 || change.WaitsFor != cluster.Changes[i-1].WaitsFor {
				p.line("  %s:", waits[change.WaitsFor])
			}
			printChange(p, "    ", change)
			for _, machine := range change.Machines {
				machines[cluster.Namespace+"/"+machine] = true
			}
		}
		changing += min(1, len(cluster.Changes))
	}
	p.gap()
	for _, quota := range report.Quotas {
		p.line("TenantQuota %s/%s would be at %s", quota.Namespace, quota.Name, quota.Summary)
	}
	p.line("%d of %s would change, and %s would be replaced or removed.", changing, count(len(report.Clusters), "cluster"), count(len(machines), "machine"))
}

func printChange(p *page, indent string, change preview.Change) {
	sign := p.notice("~")
	verb := "replaces"
	switch change.Action {
	case plan.Create:
		sign = p.good("+")
	case plan.Delete:
		sign = p.bad("-")
		verb = "removes"
	}
	p.line("%s%s %s %s", indent, sign, change.Kind, path.Join(change.Namespace, change.Name))
	for _, field := range change.Fields {
		if field.From == nil && field.To == nil {
			p.line("%s    %s", indent, field.Path)
		} else {
			p.line("%s    %s: %s -> %s", indent, field.Path, jsonText(field.From), jsonText(field.To))
		}
	}
	replaced := slices.DeleteFunc(slices.Clone(change.Machines), func(machine string) bool { return slices.Contains(change.RemovedMachines, machine) })
	printMachines(p, indent, "replaces", replaced)
	printMachines(p, indent, "removes", change.RemovedMachines)
	if change.ReplacesMachines && len(change.Machines) == 0 {
		p.line("%s    %s its machines, of which it has none now", indent, verb)
	}
	if change.MayReplaceMachines {
		p.line("%s    %s any machine that is unhealthy by it, or due for renewal", indent, p.notice("may replace"))
	}
}

func printMachines(p *page, indent, verb string, machines []string) {
	if len(machines) > 0 {
		p.line("%s    %s %s", indent, p.bad(fmt.Sprintf("%s %s:", verb, count(len(machines), "machine"))), stall.FirstFew(machines, ", "))
	}
}

// jsonText is a value in full: the part that was cut off could be the one that matters, such as an image.
func jsonText(value any) string {
	if value == nil {
		return "(none)"
	}
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return string(text)
}
