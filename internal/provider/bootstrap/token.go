package bootstrap

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// WithoutJoinToken returns a bootstrap config without what kubeadm's provider writes into its spec, and rotates.
// Any other object is returned as it is.
func WithoutJoinToken(config *unstructured.Unstructured) *unstructured.Unstructured {
	if config.GroupVersionKind().GroupKind() != kubeadmConfigKind {
		return config
	}
	config = config.DeepCopy()
	path := []string{"spec", "joinConfiguration", "discovery", "bootstrapToken"}
	unstructured.RemoveNestedField(config.Object, path...)
	for end := len(path) - 1; end > 1; end-- {
		if rest, _, _ := unstructured.NestedMap(config.Object, path[:end]...); len(rest) == 0 {
			unstructured.RemoveNestedField(config.Object, path[:end]...)
		}
	}
	if config.Object["spec"] == nil {
		config.Object["spec"] = map[string]any{}
	}
	return config
}
