package clusterclass

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// tracking is how a tool knows an object as its own: by one of some labels or annotations, or by its field manager.
type tracking struct {
	tool, manager string
	keys          []string
}

var trackings = []tracking{
	{"Argo CD", "argocd-controller", []string{"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"}},
	{"Flux", "kustomize-controller", []string{"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name"}},
	{"Helm", "helm", []string{"meta.helm.sh/release-name"}},
}

// Tracked warns of the objects that a tool would delete once they leave its manifests.
func Tracked(running Running) Report {
	var r Report
	objects := slices.AppendSeq(slices.Collect(maps.Values(running.Raw)), maps.Values(running.Templates))
	objects = append(objects, running.Infrastructure, running.ControlPlaneTemplate)
	for _, t := range trackings {
		var names []string
		for _, object := range objects {
			if object != nil && t.tracks(object) {
				names = append(names, snapshot.KeyOf(object).String())
			}
		}
		if slices.Sort(names); len(names) > 0 {
			r.warn(field.NewPath(strings.Join(slices.Compact(names), ", ")),
				"%s would still revert or prune this, and a pruned Cluster loses its machines: have it let go before you detach or adopt", t.tool)
		}
	}
	return r
}

func (t tracking) tracks(object metav1.Object) bool {
	return slices.ContainsFunc(t.keys, func(key string) bool { return object.GetLabels()[key]+object.GetAnnotations()[key] != "" }) ||
		slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == t.manager })
}
