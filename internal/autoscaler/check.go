package autoscaler

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Report says which groups of Nodes the autoscaler would treat as similar, and what to do about the others.
type Report struct {
	// Alike is true if all groups are similar.
	Alike  bool    `json:"alike"`
	Groups []Group `json:"groups"`
	// ControlPlane are the Nodes that were left out.
	ControlPlane []string `json:"controlPlane,omitempty"`
	// Sets list the names of groups that are similar, whichever of their Nodes the autoscaler samples.
	Sets [][]string `json:"sets"`
	// Apart explains, for each set but the first, how it differs from an earlier one.
	Apart []Apart `json:"apart,omitempty"`
	// Advice is the fewest further flags that merge all the sets that flags can merge.
	Advice []Advice `json:"advice,omitempty"`
	// SetsWithAdvice is what Sets becomes with those flags.
	SetsWithAdvice [][]string `json:"setsWithAdvice"`
	// Warnings are about the labels that the caller ignores.
	Warnings []string `json:"warnings,omitempty"`
}

// Apart lists the differences between a set and its closest other set. Each is named by its first group.
type Apart struct {
	A           string       `json:"a"`
	B           string       `json:"b"`
	Differences []Difference `json:"differences"`
	// Fixable is true if the advised flags merge the two sets.
	Fixable bool `json:"mendable"`
}

// Advice is one flag to add.
type Advice struct {
	Flag    string `json:"flag"`
	Label   string `json:"label"`
	Reason  string `json:"reason,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// similarSet is a set of groups in which every Node is similar to every Node of the other groups.
type similarSet struct {
	groups []string
	traits traits
	// parts are the smaller sets that it was merged from.
	parts []*similarSet
}

// Check compares Nodes as cluster-autoscaler would, given these labels to ignore beside its defaults.
// It sees no pods, so it assumes that all allocatable resources are free.
func Check(nodes []corev1.Node, ignoreLabels []string) Report {
	var report Report
	report.Groups, report.ControlPlane = groupNodes(nodes)
	ignored := alwaysIgnored.Union(sets.New(ignoreLabels...)).Has

	singles := make([]*similarSet, len(report.Groups))
	for i, group := range report.Groups {
		singles[i] = &similarSet{groups: []string{group.Name}, traits: group.traits}
	}
	current := mergeSimilar(singles, ignored)
	// A family is the set that flags could achieve at best. Only the labels that differ within a family are worth a flag.
	families := mergeSimilar(current, func(label string) bool { return ignored(label) || ignorable(label) })

	report.Alike = len(current) <= 1
	report.Sets = names(current)
	report.SetsWithAdvice = names(families)
	report.Apart = explain(families, ignored)
	report.Advice = advise(report.Apart)
	report.Warnings = ignoredLabelWarnings(ignoreLabels)
	return report
}

// mergeSimilar adds each part to the first set whose members are all similar to it: similarity is not transitive.
func mergeSimilar(parts []*similarSet, ignored func(string) bool) []*similarSet {
	var merged []*similarSet
	byKey := map[string][]*similarSet{}
	for _, part := range parts {
		key, uniform := part.traits.exactKey(ignored)
		var target *similarSet
		if uniform {
			target = firstSimilar(byKey[key], part)
		}
		if target == nil {
			target = &similarSet{}
			merged = append(merged, target)
			if uniform {
				byKey[key] = append(byKey[key], target)
			}
		}
		target.groups = append(target.groups, part.groups...)
		target.parts = append(target.parts, part)
		target.traits.add(part.traits)
	}
	return merged
}

func firstSimilar(candidates []*similarSet, part *similarSet) *similarSet {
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
func explain(families []*similarSet, ignored func(string) bool) []Apart {
	var out []Apart
	compare := func(a, b *similarSet, fixable bool) {
		out = append(out, Apart{A: a.groups[0], B: b.groups[0], Differences: differences(a.traits, b.traits, ignored), Fixable: fixable})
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

// maxFamiliesSearched bounds the search for the nearest family, which would otherwise grow with the square of the Nodes.
const maxFamiliesSearched = 32

// nearest returns the set of an earlier family with the fewest differences from this one that no flag can fix.
func nearest(families []*similarSet, set *similarSet, ignored func(string) bool) *similarSet {
	ignorableByFlag := func(label string) bool { return ignored(label) || ignorable(label) }
	var best *similarSet
	var fewest int
	for _, family := range families[:min(len(families), maxFamiliesSearched)] {
		for _, other := range family.parts {
			count := len(causes(other.traits, set.traits, ignorableByFlag))
			if count == 0 {
				continue
			}
			if best == nil || count < fewest {
				best = other
				fewest = count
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
			if pair.Fixable {
				keys.Insert(difference.Name)
			}
		}
	}
	var advice []Advice
	for _, key := range sets.List(keys) {
		label, ok := lookupLabel(key)
		if !ok {
			label.Warning = "Tenantry does not know this label: ignore it only if the pools run the same workloads."
		}
		advice = append(advice, Advice{Flag: ignoreFlag + key, Label: key, Reason: label.Reason, Warning: label.Warning})
	}
	return advice
}

func ignoredLabelWarnings(ignoreLabels []string) []string {
	var warnings []string
	for _, key := range sets.List(sets.New(ignoreLabels...)) {
		if label, _ := lookupLabel(key); label.Warning != "" {
			warnings = append(warnings, fmt.Sprintf("%s is ignored. %s", key, label.Warning))
		} else if !ignorable(key) {
			warnings = append(warnings, key+" is ignored, though it says what a Node is. Different Nodes may be treated as similar.")
		}
	}
	return warnings
}

func names(merged []*similarSet) [][]string {
	out := make([][]string, len(merged))
	for i, set := range merged {
		out[i] = slices.Sorted(slices.Values(set.groups))
	}
	return out
}
