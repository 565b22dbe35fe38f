package bootstrap

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

// registerAgent is for RKE2 and k3s, whose agents have the same two lists. A pool's entry replaces the profile's of that key.
func registerAgent(spec map[string]any, labels []string, taints []corev1.Taint) error {
	var errs []error
	if len(labels) > 0 {
		errs = append(errs, jsontree.Edit(spec, func(profile []string) []string {
			added := parseLabels(labels)
			kept := slices.DeleteFunc(profile, func(pair string) bool {
				key, _, _ := strings.Cut(pair, "=")
				_, isReplaced := added[key]
				return isReplaced
			})
			return append(kept, labels...)
		}, agentConfig("nodeLabels")...))
	}
	if len(taints) > 0 {
		errs = append(errs, jsontree.Edit(spec, func(profile []string) []string { return withTaints(profile, taints) }, agentConfig("nodeTaints")...))
	}
	return errors.Join(errs...)
}

func agentConfig(key string) []string { return []string{"template", "spec", "agentConfig", key} }

// withTaints adds to a list of key=value:Effect. A Node with one key and effect twice cannot register.
func withTaints(texts []string, taints []corev1.Taint) []string {
	for _, taint := range taints {
		texts = slices.DeleteFunc(texts, func(text string) bool {
			keyAndValue, effect, _ := strings.Cut(text, ":")
			key, _, _ := strings.Cut(keyAndValue, "=")
			return key == taint.Key && effect == string(taint.Effect)
		})
		texts = append(texts, taint.ToString())
	}
	return texts
}
