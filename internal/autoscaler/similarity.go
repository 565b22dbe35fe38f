package autoscaler

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The autoscaler's default tolerances, as fractions of the larger value.
const (
	memoryTolerance      = 0.015
	allocatableTolerance = 0.05
)

// DifferenceKind is the part of a Node that a difference is in.
type DifferenceKind string

// The parts of a Node that the autoscaler compares.
const (
	DifferenceLabel       DifferenceKind = "label"
	DifferenceCapacity    DifferenceKind = "capacity"
	DifferenceAllocatable DifferenceKind = "allocatable"
)

// Difference is one label or resource in which two sets of Nodes differ.
type Difference struct {
	Kind DifferenceKind `json:"kind"`
	Name string         `json:"name"`
	// A and B say what each side has.
	A string `json:"a"`
	B string `json:"b"`
	// Ignorable is true for any label but those for instance type, architecture and OS.
	Ignorable bool `json:"ignorable"`
}

// cause identifies a Difference without formatting its values, which costs more than finding it.
type cause struct {
	kind DifferenceKind
	name string
}

// resourceCauses yields, in no order, each resource in which some Node of a is too far from some Node of b.
func resourceCauses(a, b traits) iter.Seq[cause] {
	return func(yield func(cause) bool) {
		for _, kind := range []DifferenceKind{DifferenceCapacity, DifferenceAllocatable} {
			ours := a.spans(kind)
			theirs := b.spans(kind)
			for name := range keysOfBoth(ours, theirs) {
				x := ours[name]
				y := theirs[name]
				limit := tolerance(kind, name)
				near := x.nodes == a.nodes && y.nodes == b.nodes && within(x.least, y.most, limit) && within(x.most, y.least, limit)
				if !near && !yield(cause{kind, string(name)}) {
					return
				}
			}
		}
	}
}

// causes returns each label and resource in which some Node of a differs from some Node of b, in no order.
func causes(a, b traits, ignored func(string) bool) []cause {
	found := slices.Collect(resourceCauses(a, b))
	for key := range keysOfBoth(a.labels, b.labels) {
		x := a.labels[key]
		y := b.labels[key]
		if same := x.uniform(a.nodes) && y.uniform(b.nodes) && x.first[0] == y.first[0]; !same && !ignored(key) {
			found = append(found, cause{DifferenceLabel, key})
		}
	}
	return found
}

func differences(a, b traits, ignored func(string) bool) []Difference {
	var out []Difference
	for _, c := range causes(a, b, ignored) {
		d := Difference{Kind: c.kind, Name: c.name}
		if c.kind == DifferenceLabel {
			d.A = a.labels[c.name].describe(a.nodes)
			d.B = b.labels[c.name].describe(b.nodes)
			d.Ignorable = ignorable(c.name)
		} else {
			name := corev1.ResourceName(c.name)
			d.A = a.spans(c.kind)[name].describe(a.nodes)
			d.B = b.spans(c.kind)[name].describe(b.nodes)
		}
		out = append(out, d)
	}
	slices.SortFunc(out, func(x, y Difference) int { return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name)) })
	return out
}

// exactKey encodes everything that must be equal between similar Nodes, so that only summaries with the same key need
// comparing. ok is false if the Nodes disagree among themselves on a label: then no other Node is similar to them all.
func (t traits) exactKey(ignored func(string) bool) (key string, ok bool) {
	var text strings.Builder
	for _, label := range slices.Sorted(maps.Keys(t.labels)) {
		if ignored(label) {
			continue
		}
		if !t.labels[label].uniform(t.nodes) {
			return "", false
		}
		fmt.Fprintf(&text, "%q%q", label, t.labels[label].first[0])
	}
	for _, name := range slices.Sorted(maps.Keys(t.capacity)) {
		if least := t.capacity[name].least; tolerance(DifferenceCapacity, name) == 0 {
			fmt.Fprintf(&text, "%q%d", name, least.MilliValue())
		}
	}
	return text.String(), true
}

func (t traits) spans(kind DifferenceKind) map[corev1.ResourceName]span {
	if kind == DifferenceCapacity {
		return t.capacity
	}
	return t.allocatable
}

func tolerance(kind DifferenceKind, name corev1.ResourceName) float64 {
	switch {
	case kind == DifferenceAllocatable:
		return allocatableTolerance
	case name == corev1.ResourceMemory:
		return memoryTolerance
	}
	return 0
}

func within(a, b resource.Quantity, tolerance float64) bool {
	if tolerance == 0 {
		return a.Cmp(b) == 0
	}
	// Use the autoscaler's own arithmetic, milli-units as floats, so that a borderline value gets the same verdict.
	x := float64(a.MilliValue())
	y := float64(b.MilliValue())
	return max(x, y)-min(x, y) <= max(x, y)*tolerance
}

func ignorable(label string) bool { return !nodeTypeLabels.Has(label) }

func keysOfBoth[K comparable, V any](a, b map[K]V) iter.Seq[K] {
	return func(yield func(K) bool) {
		for key := range a {
			if !yield(key) {
				return
			}
		}
		for key := range b {
			if _, seen := a[key]; !seen && !yield(key) {
				return
			}
		}
	}
}
