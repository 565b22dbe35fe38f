package plan

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// othersFields are the spec fields that are not Tenantry's to declare, whoever sets them.
var othersFields = [][]string{{"spec", "replicas"}, {"spec", "paused"}, {"spec", "rollout", "after"}, {"spec", "controlPlaneEndpoint"}}

// unmanagedFields describes the spec fields that are not declared, and that anyone but a controller has set.
func unmanagedFields(step Step, entries []metav1.ManagedFieldsEntry, all owners) []string {
	var out []string
	for _, o := range all {
		if strings.HasPrefix(o.manager, v1.FieldManager) || isController(o, entries) {
			continue
		}
		for _, path := range undeclared(o.below, step.Object) {
			isOthers := slices.ContainsFunc(othersFields, func(prefix []string) bool { return hasPrefix(path, prefix...) })
			if hasPrefix(path, "spec") && !isOthers && !isLeftEmpty(step.Live, path) {
				out = append(out, fmt.Sprintf("%s of %s, set by %s", spell(path), step.Key(), o.manager))
			}
		}
	}
	return out
}

// isController tells a provider, which fills in its own spec, from people and their tools by what else it writes: the
// status, a finalizer or an owner. "manager" is the name of nearly every provider's binary, and so of its field manager.
func isController(o owner, entries []metav1.ManagedFieldsEntry) bool {
	if strings.HasPrefix(o.manager, "kubectl") {
		return false
	}
	metadata := owners{o}.field("metadata")
	return o.manager == "manager" || len(metadata.field("finalizers")) > 0 || len(metadata.field("ownerReferences")) > 0 ||
		slices.ContainsFunc(entries, func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == o.manager && entry.Subresource == "status"
		})
}

// isLeftEmpty reports whether the manager only owns a parent that it once made for a field of its own.
func isLeftEmpty(live *unstructured.Unstructured, path fieldpath.Path) bool {
	value, _ := follow(live.Object, path)
	fields, isMap := value.(map[string]any)
	return isMap && len(fields) == 0
}
