package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

func newAutoscalerCheck(connection *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [--nodes FILE]",
		Short: "Say which pools cluster-autoscaler would balance, and which flags fix the rest",
		Long: `Compare a workload cluster's Nodes as cluster-autoscaler does, pool by pool.

The Nodes come from --nodes, or else from the cluster that the kubeconfig names.
Exit code 0: all pools are alike. 1: they are not. 2: bad input.`,
		Example: `  # Ask the workload cluster
  tenantry autoscaler check --kubeconfig shop.kubeconfig

  # Compare two pools only, given a flag that the autoscaler already has
  kubectl get nodes -l role=batch -o json | tenantry autoscaler check --nodes - --ignore-label topology.gke.io/zone`,
		Args: cobra.NoArgs,
	}
	files := cmd.Flags().StringArray("nodes", nil, "file or folder with the output of kubectl get nodes -o json or -o yaml; - for standard input")
	ignore := cmd.Flags().StringArray("ignore-label", nil, "a label that the autoscaler is already told to ignore; repeat for more")
	output := addOutput(cmd, formatText, formatJSON, formatYAML)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		for _, key := range *ignore {
			if len(content.IsLabelKey(key)) > 0 {
				return fmt.Errorf("--ignore-label: %q is not a label key: give one key to each flag, as the autoscaler needs it", key)
			}
		}
		nodes, err := loadNodes(cmd, connection, *files)
		if err != nil {
			return err
		}
		report := autoscaler.Check(nodes, *ignore)
		if len(report.Groups) == 0 {
			return errors.New("there is no worker Node to compare: give each pool at least one")
		}
		if err := output.report(cmd.OutOrStdout(), report, func(p *page) { printCheck(p, report) }); err != nil {
			return err
		}
		if !report.Alike {
			return errDiffers
		}
		return nil
	}
	return cmd
}

// maxListed is the most sets or pairs that the text output shows.
const maxListed = 20

func printCheck(p *page, report autoscaler.Report) {
	nodes := 0
	for _, group := range report.Groups {
		nodes += len(group.Nodes)
	}
	p.line("Compared %s in %s.", count(nodes, "Node"), count(len(report.Groups), "group"))
	if len(report.ControlPlane) > 0 {
		p.line("Left out the control plane: %s.", stall.FirstFew(report.ControlPlane, ", "))
	}
	for _, warning := range report.Warnings {
		p.line("%s %s", p.notice("Warning:"), warning)
	}

	p.line("\nThe autoscaler balances within each of these sets:")
	printSets(p, report.Sets)
	number := func(first string) int {
		return 1 + slices.IndexFunc(report.Sets, func(set []string) bool { return set[0] == first })
	}
	for _, pair := range report.Apart[:min(len(report.Apart), maxListed)] {
		verdict := p.bad("no flag fixes this")
		if pair.Fixable {
			verdict = p.notice("flags fix this")
		}
		p.line("\nSet %d (%s) and set %d (%s) differ; %s:", number(pair.A), pair.A, number(pair.B), pair.B, verdict)
		for _, d := range pair.Differences {
			p.line("  %s %s: %s vs. %s", d.Kind, d.Name, d.A, d.B)
		}
	}
	printRest(p, len(report.Apart), "pair")

	if len(report.Advice) > 0 {
		p.line("\nAdd these flags:")
	}
	for _, advice := range report.Advice {
		p.line("  %s", advice.Flag)
		if advice.Reason != "" {
			p.line("      %s", advice.Reason)
		}
		if advice.Warning != "" {
			p.line("      %s %s", p.notice("Warning:"), advice.Warning)
		}
	}

	switch {
	case len(report.Groups) == 1:
		p.line("\nOne group has nothing to be balanced with.")
	case report.Alike:
		p.line("\n%s", p.good("All groups are alike."))
	case len(report.SetsWithAdvice) == 1:
		p.line("\nWith them, all groups are alike.")
	case len(report.Advice) > 0:
		p.line("\nWith them, these sets remain:")
		printSets(p, report.SetsWithAdvice)
	default:
		p.line("\nNo flag helps. Pools that are to balance need the same machine type and image.")
	}
}

func printSets(p *page, sets [][]string) {
	for i, set := range sets[:min(len(sets), maxListed)] {
		names := strings.Join(set[:min(len(set), maxListed)], ", ")
		if len(set) > maxListed {
			names += fmt.Sprintf(" and %d more", len(set)-maxListed)
		}
		p.line("  %d. %s", i+1, names)
	}
	printRest(p, len(sets), "set")
}

func printRest(p *page, all int, noun string) {
	if all > maxListed {
		p.line("  ... and %s; -o json has them all", count(all-maxListed, "more "+noun))
	}
}
