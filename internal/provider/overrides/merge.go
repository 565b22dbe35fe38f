// Package overrides checks a tenant's overrides and merges them into what a profile has: maps by key, args and env
// by name, tolerations appended; affinity, spread constraints and a resource's quantity replace.
// It is pure, and of Tenantry it imports only the API and quantities.
package overrides

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Schedule merges s into pod.
func Schedule(pod *corev1.PodSpec, s v1alpha1.Scheduling) {
	s = *s.DeepCopy()
	pod.NodeSelector = merged(pod.NodeSelector, s.NodeSelector.Strings())
	for _, toleration := range s.Tolerations {
		same := func(t corev1.Toleration) bool { return equality.Semantic.DeepEqual(t, toleration) }
		if !slices.ContainsFunc(pod.Tolerations, same) {
			pod.Tolerations = append(pod.Tolerations, toleration)
		}
	}
	if s.Affinity != nil {
		pod.Affinity = s.Affinity
	}
	if len(s.TopologySpreadConstraints) > 0 {
		pod.TopologySpreadConstraints = s.TopologySpreadConstraints
	}
}

// Env returns env with the overrides: an existing variable keeps its place, new ones follow in name order.
func Env(env []corev1.EnvVar, overrides []v1alpha1.EnvVar) []corev1.EnvVar {
	env = slices.Clone(env)
	byName := func(a, b v1alpha1.EnvVar) int { return cmp.Compare(a.Name, b.Name) }
	for _, o := range slices.SortedFunc(slices.Values(overrides), byName) {
		variable := corev1.EnvVar{Name: o.Name, Value: Literal(o.Value)}
		found := false
		for i := range env {
			if env[i].Name == o.Name {
				env[i] = variable
				found = true
			}
		}
		if !found {
			env = append(env, variable)
		}
	}
	return env
}

// Resources returns r with the overrides. See CheckResources to validate the result.
func Resources(r corev1.ResourceRequirements, overrides v1alpha1.Resources) corev1.ResourceRequirements {
	r.Requests = merged(r.Requests, overrides.Requests.DeepCopy())
	r.Limits = merged(r.Limits, overrides.Limits.DeepCopy())
	return r
}

// Literal escapes text for a container's args or env, where the kubelet would replace $(NAME) by a variable's value.
func Literal(text string) string {
	return strings.ReplaceAll(text, "$", "$$")
}

func merged[M ~map[K]V, K comparable, V any](base, over M) M {
	if len(over) == 0 {
		return base
	}
	out := make(M, len(base)+len(over))
	maps.Copy(out, base)
	maps.Copy(out, over)
	return out
}
