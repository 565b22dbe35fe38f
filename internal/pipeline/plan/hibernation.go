package plan

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
)

// emptyRemovedPool takes a removed pool of a sleeping cluster to zero, and bounds its drain in the same write: once its
// MachineDeployment is being deleted, no timeout reaches its Machines.
func (p *planner) emptyRemovedPool(of Step) {
	step := handOver(of, 0)
	timeouts := map[string]any{}
	for _, name := range []string{"nodeDrainTimeoutSeconds", "nodeVolumeDetachTimeoutSeconds"} {
		has, _, _ := unstructured.NestedInt64(of.Live.Object, "spec", "template", "spec", "deletion", name)
		timeouts[name] = int64(*pace.HibernationTimeout(new(int32(has)), false))
		step.ChangesSpec = step.ChangesSpec || timeouts[name] != has
	}
	if step.ChangesSpec {
		step.Object.Object["spec"].(map[string]any)["template"] = map[string]any{"spec": map[string]any{"deletion": timeouts}}
		p.Steps = append(p.Steps, step)
	}
}
