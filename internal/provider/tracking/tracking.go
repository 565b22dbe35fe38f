// Package tracking knows how Flux, Argo CD and Helm tell the objects that they apply, and how each is told to leave one
// alone. It is pure, and imports nothing of Tenantry.
package tracking

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// keyPrefixes start the labels and annotations by which a tool tracks an object. On a built one they would have it pruned.
var keyPrefixes = []string{
	corev1.LastAppliedConfigAnnotation, "app.kubernetes.io/managed-by", "meta.helm.sh/", "helm.sh/resource-policy", "argocd.argoproj.io/",
	"kustomize.toolkit.fluxcd.io/", "helm.toolkit.fluxcd.io/", "objectset.rio.cattle.io/",
}

// instanceLabel is what Argo CD tracks by, unless it is told to use an annotation. Helm charts set it too.
const instanceLabel = "app.kubernetes.io/instance"

const argoTrackingID = "argocd.argoproj.io/tracking-id"

// IsKey reports whether a label or an annotation is one by which a tool tracks objects.
func IsKey(key string) bool {
	return key == instanceLabel || slices.ContainsFunc(keyPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// Tool applies objects from Git or from a chart, and prunes those that have left it.
type Tool struct {
	Name string
	// Advice says how a person has the tool leave an object alone.
	Advice string
	// An object is the tool's if it has one of the keys, and one of the field managers. Cluster API copies a template's labels
	// to objects that no tool has applied.
	keys, managers []string
	// ignored are the annotations with which the tool neither reverts nor prunes an object.
	ignored map[string]string
	// prunesByRecord is true of a tool that keeps its own list of objects, and needs their keys to stay.
	prunesByRecord bool
}

var tools = []Tool{
	{
		Name: "Argo CD", managers: []string{"argocd-controller", "argocd-application-controller", "argocd-server"},
		keys:   []string{argoTrackingID, "argocd.argoproj.io/instance", instanceLabel},
		Advice: "turn off the Application's automated sync, or delete the Application without cascading",
	},
	{
		Name: "Flux", managers: []string{"kustomize-controller"}, keys: []string{"kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace"},
		ignored: map[string]string{"kustomize.toolkit.fluxcd.io/reconcile": "disabled", "kustomize.toolkit.fluxcd.io/prune": "disabled"},
		Advice:  "commit the annotation kustomize.toolkit.fluxcd.io/prune: disabled on it, and then remove its manifest",
	},
	{
		Name: "Helm", managers: []string{"helm", "helm-controller"}, keys: []string{"meta.helm.sh/release-name"}, prunesByRecord: true,
		ignored: map[string]string{"helm.sh/resource-policy": "keep"},
		Advice:  "add the annotation helm.sh/resource-policy: keep in the chart and run helm upgrade, and then take it out of the chart",
	},
}

// ToolsOf returns the tools that would still revert or prune the object.
func ToolsOf(object metav1.Object) []Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(tool Tool) bool { return !tool.tracks(object) })
}

func (t Tool) tracks(object metav1.Object) bool {
	annotations := labels.Set(object.GetAnnotations())
	hasKey := slices.ContainsFunc(t.keys, func(key string) bool { return object.GetLabels()[key]+annotations[key] != "" })
	// A restore loses the field managers.
	entries := object.GetManagedFields()
	wasApplied := len(entries) == 0 || slices.ContainsFunc(entries, func(entry metav1.ManagedFieldsEntry) bool { return slices.Contains(t.managers, entry.Manager) })
	isIgnored := t.ignored != nil && labels.SelectorFromValidatedSet(t.ignored).Matches(annotations)
	return hasKey && wasApplied && !isIgnored
}

// NeedsPerson reports whether Release is not enough: helm uninstall heeds only what is in the stored release.
func (t Tool) NeedsPerson() bool { return t.prunesByRecord }

// Release takes every tool's tracking off the object, and tells those that heed it to leave the object alone.
func Release(object metav1.Object) {
	objectLabels := maps.Clone(object.GetLabels())
	annotations := labels.Merge(object.GetAnnotations(), nil)
	for _, tool := range ToolsOf(object) {
		maps.Copy(annotations, tool.ignored)
		if tool.prunesByRecord {
			continue
		}
		for _, key := range tool.keys {
			// Where Argo CD tracks by annotation, the label is a chart's, and may select add-ons.
			if key == instanceLabel && object.GetAnnotations()[argoTrackingID] != "" {
				continue
			}
			delete(objectLabels, key)
			delete(annotations, key)
		}
	}
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	object.SetLabels(objectLabels)
	object.SetAnnotations(annotations)
}
