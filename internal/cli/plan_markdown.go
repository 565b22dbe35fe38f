package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenantry-io/tenantry/internal/cli/preview"
	"github.com/tenantry-io/tenantry/internal/encoding/excerpt"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// A comment on GitHub may have 65,536 characters. Seven sections of this size stay below 60,000.
const (
	maxSection = 8000
	maxCell    = 400
)

// markdown sums up a plan for a pull request, with what is lost first. Clusters that fare alike share a row.
func markdown(report preview.Report, warnings []string) string {
	var lost, blocked, replaced, notes, edits, other, warned []string
	for _, d := range report.Deletions {
		object := code(d.Kind + " " + path.Join(d.Namespace, d.Name))
		switch {
		case d.Refused != "":
			blocked = append(blocked, row(object, code("its deletion is refused: "+d.Refused)))
		case d.DeletesMachines:
			lost = append(lost, row(object, "**the whole cluster**", fmt.Sprint(d.MachineCount), code(d.Note)))
		}
	}
	replacing := groupedClusters{}
	changing := groupedClusters{}
	noted := groupedClusters{}
	for _, c := range report.Clusters {
		name := c.Namespace + "/" + c.Name
		for _, pool := range c.RemovedPools() {
			lost = append(lost, row(code(name), code(pool.Kind+" "+pool.Name), fmt.Sprint(int64(len(pool.Machines))+pool.Instances), ""))
		}
		if c.Blocked != "" {
			blocked = append(blocked, row(code(name), code(c.Blocked)))
		}
		if c.NotDrainable != "" {
			noted.add(code("it is not drainable: see tenantry describe"), c)
		}
		for _, note := range c.Notes {
			noted.add(code(note), c)
		}
		if c.Replaces() || c.MachineCount() > 0 {
			replacing.add(describeChanges(c), c)
		} else if len(c.Changes) > 0 {
			changing.add(describeChanges(c), c)
		}
	}
	for _, d := range report.Deletions {
		if d.Refused == "" && !d.DeletesMachines {
			lost = append(lost, row(code(d.Kind+" "+path.Join(d.Namespace, d.Name)), "the object", "0", code(d.Note)))
		}
	}
	replaced = replacing.rows(true)
	other = changing.rows(false)
	notes = noted.rows(false)
	for _, revision := range report.Revisions {
		edits = append(edits, row(code("TenantProfile "+revision.Profile), code(revisionText(revision))))
	}
	for _, edit := range report.Edits {
		fields := make([]string, len(edit.Fields))
		for i, field := range edit.Fields {
			fields[i] = field.Path
		}
		edits = append(edits, row(code(edit.Kind+" "+path.Join(edit.Namespace, edit.Name)), cmp.Or(code(strings.Join(fields, ", ")), "new")))
	}
	for _, warning := range warnings {
		warned = append(warned, row(code(warning)))
	}

	return "## Tenantry plan\n\n**" + summaryText(report) + "**\n" +
		section("Deleted", []string{"Of", "What goes", "Machines", "Note"}, lost) +
		section("Blocked", []string{"Object", "Why"}, blocked) +
		section("Machines replaced or removed", []string{"Clusters", "Stage", "When", "Changed", "Machines"}, replaced) +
		section("Changed in place", []string{"Clusters", "Stage", "When", "Changed"}, other) +
		section("Edits", []string{"Object", "Change"}, edits) +
		section("Warnings", []string{"Warning"}, warned) +
		section("Notes", []string{"Clusters", "Note"}, notes)
}

// describeChanges gives the cells that clusters must have in common to share a row.
func describeChanges(c preview.Cluster) string {
	var when, kinds []string
	for _, change := range c.Changes {
		when = append(when, waits[change.WaitsFor])
		if change.Action == plan.Create && change.Kind == "Cluster" {
			return strings.Join([]string{code(c.Stage), waits[""], "a new cluster"}, " | ")
		}
		kinds = append(kinds, change.Kind)
	}
	return strings.Join([]string{code(c.Stage), strings.Join(slices.Compact(when), "; "), code(strings.Join(slices.Compact(slices.Sorted(slices.Values(kinds))), ", "))}, " | ")
}

// groupedClusters are by the cells that they share.
type groupedClusters map[string][]preview.Cluster

func (g groupedClusters) add(cells string, c preview.Cluster) { g[cells] = append(g[cells], c) }

// rows begin with the largest group.
func (g groupedClusters) rows(withMachines bool) (rows []string) {
	for _, cells := range slices.SortedFunc(maps.Keys(g), func(a, b string) int { return cmp.Or(len(g[b])-len(g[a]), cmp.Compare(a, b)) }) {
		var names []string
		var machines int64
		for _, c := range g[cells] {
			names = append(names, c.Namespace+"/"+c.Name)
			machines += c.MachineCount()
		}
		if withMachines {
			cells += fmt.Sprint(" | ", machines)
		}
		rows = append(rows, row(code(stall.FirstFew(names, ", ")), cells))
	}
	return rows
}

func section(title string, columns, rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\n### " + title + "\n\n" + row(columns...) + "|" + strings.Repeat("---|", len(columns)) + "\n")
	for i, line := range rows {
		if text.Len()+len(line) > maxSection {
			fmt.Fprintf(&text, "\nAnd %d more: `-o json` has all.\n", len(rows)-i)
			break
		}
		text.WriteString(line)
	}
	return text.String()
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// code keeps text from being read as Markdown, HTML or a mention.
func code(text string) string {
	text = excerpt.Of(strings.Join(strings.Fields(printable(text)), " "), maxCell)
	if text == "" {
		return ""
	}
	return "`" + strings.NewReplacer("`", "'", `\`, "/", "|", `\|`).Replace(text) + "`"
}
