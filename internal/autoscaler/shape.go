package autoscaler

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Shape returns the value of the shape label: the machine type, for people to read, and a hash of all three.
func Shape(machineType string, labels v1.Labels, taints []v1.Taint) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s", machineType, labelList(labels.Strings()), taintList(taints)))
	// A label value has at most 63 characters, and the dash and the hash take 11.
	return fmt.Sprintf("%.52s-%x", machineType, sum[:5])
}

// labelList spells labels as the autoscaler reads them, sorted.
func labelList(labels map[string]string) string {
	pairs := make([]string, 0, len(labels))
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return strings.Join(pairs, ",")
}

// taintList spells taints as the autoscaler reads them, sorted.
func taintList(taints []v1.Taint) string {
	spelled := make([]string, 0, len(taints))
	for _, t := range taints {
		spelled = append(spelled, (&corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}).ToString())
	}
	slices.Sort(spelled)
	return strings.Join(spelled, ",")
}
