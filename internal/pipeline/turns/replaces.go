package turns

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// replacesMachines reports whether building the same TenantCluster from the latest inputs would replace any.
// In doubt it says yes, which only costs a turn.
func replacesMachines(current, latest *blueprint.Blueprint, live []clusterv1.MachineDeployment) bool {
	before, errBefore := render.Objects(current, &snapshot.Observed{})
	after, errAfter := render.Objects(latest, &snapshot.Observed{})
	if errBefore != nil || errAfter != nil {
		return true
	}
	declared := map[snapshot.Key]render.Object{}
	for _, object := range before.Objects {
		declared[object.Key()] = object
	}
	return slices.ContainsFunc(after.Objects, func(now render.Object) bool {
		was, existed := declared[now.Key()]
		switch {
		case now.Role == render.RolePool:
			return !slices.Equal(was.Templates, now.Templates) && !isEmpty(now, live)
		case now.Role == render.RoleControlPlane && latest.ControlPlaneMachineType != nil:
			return !existed || controlplane.ReplacesMachines(was.Object["spec"].(map[string]any), now.Object["spec"].(map[string]any))
		}
		return false
	})
}

// isEmpty reports whether a MachineDeployment has no machines, and is to have none. One that is missing, or that was
// scaled down by hand, is about to be repaired: that must not bring the newer revision in out of turn.
func isEmpty(declared render.Object, live []clusterv1.MachineDeployment) bool {
	wanted, _, _ := unstructured.NestedInt64(declared.Object, "spec", "replicas")
	return wanted == 0 && slices.ContainsFunc(live, func(md clusterv1.MachineDeployment) bool {
		return md.Name == declared.GetName() && ptr.Deref(md.Spec.Replicas, 1) == 0 && ptr.Deref(md.Status.Replicas, 0) == 0
	})
}
