package autoscaler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
)

// Shape returns the value of the shape label: the machine type, for people to read, and a hash of all three.
func Shape(machineType string, labels v1.Labels, taints []v1.Taint) string {
	// A label value has at most 63 characters.
	return fmt.Sprintf("%.*s-%s", 62-digest.Length, machineType, digest.Of(machineType, labelList(labels.Strings()), taintList(taints)))
}

// labelList formats labels as the autoscaler reads them, sorted.
func labelList(labels map[string]string) string {
	pairs := make([]string, 0, len(labels))
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return strings.Join(pairs, ",")
}

// taintList formats taints as the autoscaler reads them, sorted.
func taintList(taints []v1.Taint) string {
	formatted := make([]string, 0, len(taints))
	for _, t := range taints {
		formatted = append(formatted, (&corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}).ToString())
	}
	slices.Sort(formatted)
	return strings.Join(formatted, ",")
}
