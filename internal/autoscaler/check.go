package autoscaler

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Report says which groups of Nodes the autoscaler would treat as alike, and what to do about the others.
type Report struct {
	// Alike is true if all groups are.
	Alike  bool    `json:"alike"`
	Groups []Group `json:"groups"`
	// ControlPlane are the Nodes that were left out.
	ControlPlane []string `json:"controlPlane,omitempty"`
	// Sets hold the names of groups that are alike, whichever of their Nodes the autoscaler looks at.
	Sets [][]string `json:"sets"`
	// Apart has an entry for each set but the first.
	Apart []Apart `json:"apart,omitempty"`
	// Advice is the smallest set of further flags that joins all the sets that flags can join.
	Advice []Advice `json:"advice,omitempty"`
	// SetsWithAdvice is what Sets becomes with those flags.
	SetsWithAdvice [][]string `json:"setsWithAdvice"`
	// Warnings are about the labels that the caller ignores.
	Warnings []string `json:"warnings,omitempty"`
}

// Apart is what keeps one set from a set that is near it. Each is named by its first group.
type Apart struct {
	A           string       `json:"a"`
	B           string       `json:"b"`
	Differences []Difference `json:"differences"`
	// Mendable is true if the advice joins the two.
	Mendable bool `json:"mendable"`
}

// Advice is one flag to add.
type Advice struct {
	Flag    string `json:"flag"`
	Label   string `json:"label"`
	Reason  string `json:"reason,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// alike is some groups, each of whose Nodes is like every Node of the other groups.
type alike struct {
	groups []string
	traits traits
	// parts are what it was joined from.
	parts []*alike
}

// Check compares Nodes as an autoscaler would that ignores these labels beside its own.
// It knows no pods, so it takes all that is allocatable for free.
func Check(nodes []corev1.Node, ignoreLabels []string) Report {
	var report Report
	report.Groups, report.ControlPlane = groupNodes(nodes)
	ignored := alwaysIgnored.Union(sets.New(ignoreLabels...)).Has

	singles := make([]*alike, len(report.Groups))
	for i, group := range report.Groups {
		singles[i] = &alike{groups: []string{group.Name}, traits: group.traits}
	}
	now := join(singles, ignored)
	// Ignoring all that may be ignored shows what flags can reach. Only labels that differ within such a family help.
	families := join(now, func(label string) bool { return ignored(label) || ignorable(label) })

	report.Alike, report.Sets, report.SetsWithAdvice = len(now) <= 1, names(now), names(families)
	report.Apart = explain(families, ignored)
	report.Advice = advise(report.Apart)
	report.Warnings = warnOf(ignoreLabels)
	return report
}

// join puts each part with the first earlier parts that it is like. Likeness is not transitive, so it must be like all of them.
func join(parts []*alike, ignored func(string) bool) []*alike {
	var joined []*alike
	byKey := map[string][]*alike{}
	for _, part := range parts {
		key, uniform := part.traits.exactKey(ignored)
		var home *alike
		if uniform {
			home = firstNear(byKey[key], part)
		}
		if home == nil {
			home = &alike{}
			joined = append(joined, home)
			if uniform {
				byKey[key] = append(byKey[key], home)
			}
		}
		home.groups, home.parts = append(home.groups, part.groups...), append(home.parts, part)
		home.traits.add(part.traits)
	}
	return joined
}

func firstNear(candidates []*alike, part *alike) *alike {
next:
	for _, candidate := range candidates {
		for range resourceCauses(candidate.traits, part.traits) {
			continue next
		}
		return candidate
	}
	return nil
}

// explain compares each set with the first of its family, and that first with the nearest set of an earlier family.
func explain(families []*alike, ignored func(string) bool) []Apart {
	var out []Apart
	compare := func(a, b *alike, mendable bool) {
		out = append(out, Apart{A: a.groups[0], B: b.groups[0], Differences: differences(a.traits, b.traits, ignored), Mendable: mendable})
	}
	for i, family := range families {
		first := family.parts[0]
		if i > 0 {
			compare(nearest(families[:i], first, ignored), first, false)
		}
		for _, set := range family.parts[1:] {
			compare(first, set, true)
		}
	}
	return out
}

// nearestOf bounds the search for the nearest family, which would otherwise grow with the square of the Nodes.
const nearestOf = 32

// nearest returns, of the sets that kept this one out of earlier families, the one with the fewest causes that no flag mends.
func nearest(families []*alike, set *alike, ignored func(string) bool) *alike {
	mendable := func(label string) bool { return ignored(label) || ignorable(label) }
	var best *alike
	var fewest int
	for _, family := range families[:min(len(families), nearestOf)] {
		for _, other := range family.parts {
			count := len(causes(other.traits, set.traits, mendable))
			if count == 0 {
				continue
			}
			if best == nil || count < fewest {
				best, fewest = other, count
			}
			break
		}
	}
	return best
}

func advise(apart []Apart) []Advice {
	keys := sets.New[string]()
	for _, pair := range apart {
		for _, difference := range pair.Differences {
			if pair.Mendable {
				keys.Insert(difference.Name)
			}
		}
	}
	var advice []Advice
	for _, key := range sets.List(keys) {
		label, ok := known(key)
		if !ok {
			label.Warning = "Tenantry does not know this label: ignore it only if the pools do the same job."
		}
		advice = append(advice, Advice{Flag: ignoreFlag + key, Label: key, Reason: label.Reason, Warning: label.Warning})
	}
	return advice
}

func warnOf(ignoreLabels []string) []string {
	var warnings []string
	for _, key := range sets.List(sets.New(ignoreLabels...)) {
		if label, _ := known(key); label.Warning != "" {
			warnings = append(warnings, fmt.Sprintf("%s is ignored. %s", key, label.Warning))
		} else if !ignorable(key) {
			warnings = append(warnings, key+" is ignored, though it says what a Node is. Unlike Nodes may pass for alike.")
		}
	}
	return warnings
}

func names(joined []*alike) [][]string {
	out := make([][]string, len(joined))
	for i, set := range joined {
		out[i] = slices.Sorted(slices.Values(set.groups))
	}
	return out
}
