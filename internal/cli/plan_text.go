package cli

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tenantry-io/tenantry/internal/cli/preview"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

var waits = map[preview.Wait]string{
	"":                       "At once",
	preview.WaitsForApproval: "Once its stage approves the revision",
	preview.WaitsForTurn:     "When its turn comes",
	preview.WaitsForUpgrade:  "After the control plane, one pool at a time",
	preview.WaitsForPools:    "Once the other pools are up",
}

func printPlan(p *page, report preview.Report) {
	for _, edit := range report.Edits {
		printChange(p, "", edit)
	}
	for _, d := range report.Deletions {
		p.line("%s %s %s", p.bad("-"), d.Kind, path.Join(d.Namespace, d.Name))
		if d.Refused != "" {
			p.line("    %s %s", p.bad("Refused:"), d.Refused)
		}
		if d.DeletesMachines {
			p.line("    %s %s", p.bad(fmt.Sprintf("deletes the cluster and %s:", count(d.MachineCount, "machine"))), stall.FirstFew(d.Machines, ", "))
		}
		if d.Note != "" {
			p.line("    %s %s", p.notice("Note:"), d.Note)
		}
	}
	for _, revision := range report.Revisions {
		p.line("%s", revisionText(revision))
	}
	for _, cluster := range report.Clusters {
		if len(cluster.Changes) == 0 && len(cluster.Notes) == 0 && cluster.Blocked == "" && cluster.NotDrainable == "" {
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
		if cluster.NotDrainable != "" {
			p.line("  %s %s", p.notice("Not drainable:"), cluster.NotDrainable)
		}
		for _, note := range cluster.Notes {
			p.line("  %s %s", p.notice("Note:"), note)
		}
		for i, change := range cluster.Changes {
			if i == 0 || change.WaitsFor != cluster.Changes[i-1].WaitsFor {
				p.line("  %s:", waits[change.WaitsFor])
			}
			printChange(p, "    ", change)
		}
	}
	p.gap()
	for _, quota := range report.Quotas {
		p.line("TenantQuota %s/%s would be at %s", quota.Namespace, quota.Name, quota.Summary)
	}
	p.line("%s", summaryText(report))
}

func summaryText(report preview.Report) string {
	totals := report.Totals()
	summary := fmt.Sprintf("%d of %s would change, and %s would be replaced or removed.", totals.Changing, count(len(report.Clusters), "cluster"), count(totals.Machines, "machine"))
	if totals.Changing == 0 && len(report.Edits) > 0 {
		summary = count(len(report.Edits), "object") + " of the files would be written. " + summary
	}
	if totals.Blocked > 0 {
		summary = count(totals.Blocked, "change") + " would be blocked. " + summary
	}
	if lost := slices.DeleteFunc(slices.Clone(report.Deletions), func(d preview.Deletion) bool { return !d.DeletesMachines }); len(lost) > 0 {
		summary = count(len(lost), "cluster") + " would be deleted. " + summary
	}
	return summary
}

func revisionText(revision preview.Revision) string {
	text := fmt.Sprintf("TenantProfile %s would be at revision %s", revision.Profile, revision.Name)
	if len(revision.Unapproved) > 0 {
		text += ", which needs approval for stage " + strings.Join(revision.Unapproved, ", ")
	}
	return text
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
	if change.Instances > 0 {
		p.line("%s    %s", indent, p.bad("replaces or removes up to "+count(change.Instances, "instance")))
		return
	}
	if change.ReplacesMachines && len(change.Machines) == 0 {
		p.line("%s    %s its machines, of which it has none now", indent, verb)
	}
	if change.MayReplaceMachines {
		p.line("%s    %s any machine that is unhealthy by it, due for renewal, or outdated for its cloud", indent, p.notice("may replace"))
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
