package clusterclass

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/tracking"
)

// Tracked warns of the objects that a tool would revert, or would delete once they leave its manifests.
func Tracked(running Running) Report {
	objects := slices.AppendSeq(slices.Collect(maps.Values(running.Raw)), maps.Values(running.Templates))
	objects = append(objects, running.Infrastructure, running.ControlPlaneTemplate)
	names := map[string][]string{}
	advice := map[string]string{}
	for _, object := range objects {
		if object == nil {
			continue
		}
		for _, tool := range tracking.ToolsOf(object) {
			names[tool.Name] = append(names[tool.Name], snapshot.KeyOf(object).String())
			advice[tool.Name] = tool.Advice
		}
	}

	var r Report
	for _, tool := range slices.Sorted(maps.Keys(names)) {
		if running.Cluster.Spec.Topology.IsDefined() {
			advice[tool] = "apply the TenantCluster, which guards it, before its manifest is removed"
		}
		slices.Sort(names[tool])
		r.warn(field.NewPath(strings.Join(slices.Compact(names[tool]), ", ")), "%s would still revert or prune this, and a pruned Cluster loses its machines: %s", tool, advice[tool])
	}
	return r
}
