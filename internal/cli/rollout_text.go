package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

func printRollouts(p *page, reports []rolloutStatus) {
	if len(reports) == 0 {
		p.line("No TenantProfiles found.")
	}
	var rows [][]any
	for _, r := range reports {
		rows = append(rows, []any{r.Profile, r.Revision, upToDateText(r.Counts), r.stateText(p)})
	}
	p.table("PROFILE\tREVISION\tUP-TO-DATE\tSTATE", rows)
}

func upToDateText(counts v1.ClusterCounts) string {
	return fmt.Sprintf("%d/%d", counts.UpToDate, counts.Total)
}

func (r rolloutStatus) stateText(p *page) painted {
	current := slices.IndexFunc(r.Stages, func(s v1.StageStatus) bool { return s.State != v1.StageDone })
	switch {
	case len(r.Stalled) > 0:
		return p.bad("Stalled")
	case r.HasEnded && r.Counts.PassedOver > 0:
		return p.notice(fmt.Sprintf("Done, but %d passed over", r.Counts.PassedOver))
	case r.HasEnded:
		return p.good("Done")
	case r.Counts.Rolling > 0:
		return "Rolling"
	case r.Freeze != nil:
		return p.notice("Frozen until " + p.at(r.Freeze.To.Time))
	case current >= 0 && slices.Contains(r.Unapproved, r.Stages[current].Name):
		return p.notice("Stage " + r.Stages[current].Name + " needs approval")
	case current >= 0 && r.Stages[current].State == v1.StageSoaking:
		return p.notice("Stage " + r.Stages[current].Name + " is soaking")
	}
	return "Waiting"
}

func printRollout(p *page, r rolloutStatus) {
	p.line("Profile:   %s (revision %s)", r.Profile, r.Revision)
	p.line("Clusters:  %d of %d up to date, %d rolling, %d waiting, %d passed over", r.Counts.UpToDate, r.Counts.Total, r.Counts.Rolling, r.Counts.Waiting, r.Counts.PassedOver)
	for _, message := range r.Stalled {
		p.paragraph(p.bad("Stalled:  "), message)
	}
	if len(r.Stalled) > 0 {
		p.paragraph("Next:     ", "revert the profile, or fix or skip the cluster")
	}
	if f := r.Freeze; f != nil {
		p.paragraph(p.notice("Freeze:   "), strings.TrimSuffix("no turn starts until "+p.at(f.To.Time)+": "+f.Reason, ": "))
	}
	for _, stage := range r.Unapproved {
		p.paragraph(p.notice("Approval: "), fmt.Sprintf("stage %s needs approvedRevision: %s", stage, r.Revision))
	}
	if p.width > 0 {
		printProgress(p, r)
		return
	}
	var stages, clusters [][]any
	for _, s := range r.Stages {
		stages = append(stages, []any{s.Name, s.State, upToDateText(s.Clusters), timeText(s.SoakEndTime.Time)})
	}
	for _, c := range r.Clusters {
		clusters = append(clusters, []any{c.Namespace + "/" + c.Name, c.Stage, cmp.Or(c.State, "NotHeardFrom"), c.WaitsFor, timeText(c.NotBefore), c.Why})
	}
	p.table("STAGE\tSTATE\tUP-TO-DATE\tSOAK ENDS", stages)
	p.table("CLUSTER\tSTAGE\tSTATE\tWAITS FOR\tNOT BEFORE\tWHY", clusters)
}

// printProgress gives a terminal a bar for each stage, and the clusters that are not done.
func printProgress(p *page, r rolloutStatus) {
	var stages, clusters [][]any
	for _, s := range r.Stages {
		state := string(s.State)
		if !s.SoakEndTime.IsZero() {
			state += " until " + p.at(s.SoakEndTime.Time)
		} else if slices.Contains(r.Unapproved, s.Name) {
			state = "Needs approval"
		}
		if s.Clusters.Total > 0 {
			stages = append(stages, []any{s.Name, bar(p, s.Clusters, len(r.Stalled) > 0), upToDateText(s.Clusters), state})
		}
	}
	if len(r.Stages) == 0 && r.Counts.Total > 0 {
		stages = [][]any{{"all", bar(p, r.Counts, len(r.Stalled) > 0), upToDateText(r.Counts), r.stateText(p)}}
	}
	for _, c := range r.Clusters {
		if c.State == v1.RolloutUpToDate && c.Why == "" {
			continue
		}
		why := cmp.Or(c.Why, c.listed.nextText(p))
		if c.State == "" {
			why = "no manager has reported on it yet"
		} else if c.Stuck && len(r.Stalled) > 0 && c.State == v1.RolloutRolling {
			why = "see above"
		}
		clusters = append(clusters, []any{c.Namespace + "/" + c.Name, c.Stage, c.listed.statusText(p), why})
	}
	p.table("STAGE\tPROGRESS\tDONE\tSTATE", stages)
	p.table("CLUSTER\tSTAGE\tSTATUS\tWAITS FOR", clusters)
}

// bar shows the clusters that are done, rolling and still to come. One that rolls always has a cell.
func bar(p *page, counts v1.ClusterCounts, isStalled bool) painted {
	const cells = 24
	rolling := int((counts.Rolling*cells + counts.Total - 1) / counts.Total)
	done := min(cells-rolling, int(counts.UpToDate*cells/counts.Total))
	paintRolling := p.notice
	if isStalled {
		paintRolling = p.bad
	}
	return p.good(strings.Repeat("█", done)) + paintRolling(strings.Repeat("▓", rolling)) + painted(strings.Repeat("░", cells-done-rolling))
}
