package autoscaler

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// traits summarize a set of Nodes. Comparing two summaries gives the same result as comparing every pair of their Nodes.
type traits struct {
	nodes                 int
	labels                map[string]values
	capacity, allocatable map[corev1.ResourceName]span
}

// values are the values of one label across a set of Nodes.
type values struct {
	nodes int
	// first holds the first few distinct values, and one more if there are more.
	first []string
}

const valuesShown = 2

// span is the range of one resource across a set of Nodes.
type span struct {
	nodes       int
	least, most resource.Quantity
}

func traitsOf(node *corev1.Node) traits {
	t := traits{
		nodes:       1,
		labels:      make(map[string]values, len(node.Labels)),
		capacity:    spansOf(node.Status.Capacity),
		allocatable: spansOf(node.Status.Allocatable),
	}
	for key, value := range node.Labels {
		t.labels[key] = values{nodes: 1, first: []string{value}}
	}
	return t
}

func spansOf(resources corev1.ResourceList) map[corev1.ResourceName]span {
	spans := make(map[corev1.ResourceName]span, len(resources))
	for name, quantity := range resources {
		spans[name] = span{nodes: 1, least: quantity, most: quantity}
	}
	return spans
}

// add merges other into t, and shares no memory with it.
func (t *traits) add(other traits) {
	if t.nodes == 0 {
		t.labels = map[string]values{}
		t.capacity = map[corev1.ResourceName]span{}
		t.allocatable = map[corev1.ResourceName]span{}
	}
	t.nodes += other.nodes
	for key, theirs := range other.labels {
		ours := t.labels[key]
		ours.nodes += theirs.nodes
		for _, value := range theirs.first {
			if len(ours.first) <= valuesShown && !slices.Contains(ours.first, value) {
				ours.first = append(ours.first, value)
			}
		}
		t.labels[key] = ours
	}
	widen(t.capacity, other.capacity)
	widen(t.allocatable, other.allocatable)
}

func widen(spans, by map[corev1.ResourceName]span) {
	for name, theirs := range by {
		ours := spans[name]
		if ours.nodes == 0 || theirs.least.Cmp(ours.least) < 0 {
			ours.least = theirs.least
		}
		if ours.nodes == 0 || theirs.most.Cmp(ours.most) > 0 {
			ours.most = theirs.most
		}
		ours.nodes += theirs.nodes
		spans[name] = ours
	}
}

// uniform reports whether all the Nodes have the label, with the same value.
func (v values) uniform(nodes int) bool { return v.nodes == nodes && len(v.first) == 1 }

const absent = "absent"

func (v values) describe(nodes int) string {
	var words []string
	for i, value := range v.first {
		if i == valuesShown {
			words = append(words, "others")
			break
		}
		words = append(words, strconv.Quote(value))
	}
	if v.nodes < nodes {
		words = append(words, absent)
	}
	return strings.Join(words, " or ")
}

func (s span) describe(nodes int) string {
	if s.nodes == 0 {
		return absent
	}
	text := s.least.String()
	if s.least.Cmp(s.most) != 0 {
		text += " to " + s.most.String()
	}
	if s.nodes < nodes {
		text += " or " + absent
	}
	return text
}
