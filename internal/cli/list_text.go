package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// maxExplained is how many stuck clusters a terminal gets the cause of.
const maxExplained = 5

// printList gives a terminal few columns, unless it asks for all.
func printList(p *page, l listing, isWide bool) {
	if len(l.clusters) == 0 {
		p.line("No TenantClusters found.")
		return
	}
	var rows [][]any
	if p.width > 0 && !isWide {
		for _, c := range l.clusters {
			rows = append(rows, []any{c.Namespace + "/" + c.Name, c.Stage, c.Version, c.nodesText(), c.statusText(p), c.nextText(p)})
		}
		p.table("CLUSTER\tSTAGE\tVERSION\tNODES\tSTATUS\tNEXT", rows)
	} else {
		for _, c := range l.clusters {
			rows = append(rows, []any{c.Namespace, c.Name, c.Profile, c.Version, c.readyText(), c.nodesText(), c.Stage, c.Rollout, p.since(c.Since), c.nextText(p)})
		}
		p.table("NAMESPACE\tNAME\tPROFILE\tVERSION\tREADY\tNODES\tSTAGE\tROLLOUT\tSINCE\tNEXT", rows)
	}

	stuck := slices.DeleteFunc(slices.Clone(l.clusters), func(c listedCluster) bool { return c.Stuck == "" })
	if len(stuck)+len(l.quotas) > 0 {
		p.gap()
	}
	for i, c := range stuck {
		if i == maxExplained && p.width > 0 {
			p.line("... and %d more are stuck: tenantry describe says why", len(stuck)-i)
			break
		}
		p.paragraph(p.bad(c.Namespace+"/"+c.Name+" is stuck:"), c.Stuck)
	}
	for _, quota := range l.quotas {
		state := "nearly full:"
		if fullness(quota) >= 1 {
			state = "full:"
		}
		p.paragraph(p.notice(fmt.Sprintf("Quota %s/%s is %s", quota.Namespace, quota.Name, state)), quota.Status.Summary)
	}
}

func (c listedCluster) nodesText() string {
	if c.Nodes == nil {
		return ""
	}
	return fmt.Sprintf("%d/%d", c.Nodes.Ready, c.Nodes.Desired)
}

func (c listedCluster) readyText() string {
	ready := "no"
	if c.Ready {
		ready = "yes"
	}
	return strings.TrimSuffix(ready+": "+c.Reason, ": ")
}

func (c listedCluster) statusText(p *page) painted {
	withAge := func(word string) string { return strings.TrimSpace(word + " " + p.since(c.Since)) }
	switch {
	case c.Stuck != "":
		return p.bad(withAge("Stuck"))
	case c.Reason == v1.ReasonHibernated:
		return "Asleep"
	case c.Reason == v1.ReasonDeleting:
		return p.notice(withAge("Deleting"))
	case c.Rollout == v1.RolloutRolling:
		return p.notice(withAge("Rolling"))
	case !c.Ready:
		return p.notice(withAge("NotReady"))
	}
	return p.good("Ready")
}

// nextText says what comes next, and when.
func (c listedCluster) nextText(p *page) string {
	var parts []string
	if c.Next.WaitsFor != "" {
		parts = append(parts, changeText(p, c.Next, c.AfterStage))
	} else if c.Rollout == v1.RolloutPassedOver && c.Reason != v1.ReasonHibernated {
		parts = append(parts, "passed over")
	}
	if h := c.Hibernation; h != nil && !h.Until.IsZero() && h.Asleep {
		parts = append(parts, "wakes "+p.at(h.Until.Time))
	} else if h != nil && !h.Until.IsZero() {
		parts = append(parts, "sleeps "+p.at(h.Until.Time))
	}
	return strings.Join(parts, "; ")
}

func changeText(p *page, next v1.NextChange, afterStage string) string {
	what := cmp.Or(next.Version, "update")
	switch {
	case next.WaitsFor == v1.WaitsForApproval:
		return what + " once approved"
	case afterStage != "":
		return what + " after stage " + afterStage
	case next.WaitsFor == v1.WaitsForFreeze:
		return what + " after the freeze, " + p.at(next.NotBefore.Time)
	case next.WaitsFor == v1.WaitsForWindow:
		return what + " from " + p.at(next.NotBefore.Time)
	}
	return what + " in its turn"
}
