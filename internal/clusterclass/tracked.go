package clusterclass

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// trackingKeys are the labels and annotations by which each tool knows an object as its own.
var trackingKeys = map[string][]string{
	"Helm":    {"meta.helm.sh/release-name"},
	"Argo CD": {"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"},
	"Flux":    {"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name"},
}

// Tracked warns of the objects that a tool would delete once they leave its manifests.
func Tracked(running Running) Report {
	var r Report
	objects := slices.AppendSeq(slices.Collect(maps.Values(running.Raw)), maps.Values(running.Templates))
	objects = append(objects, running.Infrastructure, running.ControlPlaneTemplate)
	for _, tool := range slices.Sorted(maps.Keys(trackingKeys)) {
		var names []string
		for _, object := range objects {
			if object != nil && isTrackedBy(tool, object) {
				names = append(names, snapshot.KeyOf(object).String())
			}
		}
		if slices.Sort(names); len(names) > 0 {
			r.warn(field.NewPath(strings.Join(slices.Compact(names), ", ")),
				"%s would still revert or prune this, and a pruned Cluster loses its machines: have it let go before you detach or adopt", tool)
		}
	}
	return r
}

func isTrackedBy(tool string, object metav1.Object) bool {
	manager := map[string]string{"Helm": "helm", "Argo CD": "argocd-controller", "Flux": "kustomize-controller"}[tool]
	return slices.ContainsFunc(trackingKeys[tool], func(key string) bool { return object.GetLabels()[key]+object.GetAnnotations()[key] != "" }) ||
		slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager })
}
