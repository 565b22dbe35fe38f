package impact

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// Effect is what a change does to a group's machines. The values are in order of severity.
type Effect int

// The effects.
const (
	InPlace Effect = iota
	// MayReplace is the effect of a new rule, such as a health check, that replaces the machines that it finds wanting,
	// and of a change that a MachinePool's provider may or may not make in place.
	MayReplace
	Replaces
)

// effectOf says what going from one target of a group to another does to its machines.
func effectOf(from, to pace.Target) Effect {
	if to.Hosted {
		return InPlace
	}
	if from.Spec != to.Spec {
		return effectOfSpec(from.Spec, to)
	}
	if to.RolloutAfter.After(from.RolloutAfter.Time) {
		return Replaces
	}
	if to.ID.IsControlPlane() {
		before := from.ControlPlane.Object["spec"].(map[string]any)
		after := to.ControlPlane.Object["spec"].(map[string]any)
		if controlplane.SurelyReplacesMachines(before, after) {
			return Replaces
		}
		if controlplane.ReplacesMachines(before, after) {
			return MayReplace
		}
	}
	if changesHealthCheck(from, to) {
		return MayReplace
	}
	return InPlace
}

// effectOfSpec is that of leaving a spec. But for a version, a MachinePool's provider decides what replaces its machines.
func effectOfSpec(from snapshot.MachineSpec, to pace.Target) Effect {
	if to.ID.IsMachinePool && from.Version == to.Spec.Version {
		return MayReplace
	}
	return Replaces
}

// changesHealthCheck reports whether the group gets a new or another health check. Losing one replaces nothing.
func changesHealthCheck(from, to pace.Target) bool {
	return to.HealthCheck != nil && !equality.Semantic.DeepEqual(from.HealthCheck, to.HealthCheck)
}

// EffectOfField says what changing one field of a group's live object, such as {"spec", "version"}, does to its machines.
func EffectOfField(t pace.Target, path []string) Effect {
	if t.Hosted {
		return InPlace
	}
	if t.ID.IsControlPlane() {
		switch {
		case controlplane.MayReplaceMachines(path):
			return MayReplace
		case controlplane.FieldReplacesMachines(path):
			return Replaces
		}
		return InPlace
	}
	inMachineSpec := len(path) > 3 && slices.Equal(path[:3], []string{"spec", "template", "spec"})
	changesMachineSpec := inMachineSpec && slices.Contains(snapshot.MachineSpecFields, path[3])
	if changesMachineSpec && t.ID.IsMachinePool && path[3] != "version" {
		return MayReplace
	}
	if changesMachineSpec || slices.Equal(path, []string{"spec", "rollout", "after"}) {
		return Replaces
	}
	return InPlace
}
