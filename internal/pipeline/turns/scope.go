package turns

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// compare says what going from one revision to another does, within the profile's scope.
func (in Inputs) compare(current, latest *blueprint.Blueprint) revisionChange {
	current, latest = awake(current), awake(latest)
	change := compareRevisions(current, latest, in.Groups)
	if change.needsTurn {
		return change
	}
	// No machine is replaced, so it does not matter whether one could be.
	change.obstacle = ""
	if in.Profile.Spec.Rollout.GetScope() == v1.RolloutScopeAllChanges && !in.isStarting() {
		change.needsTurn = changesAddons(current, latest) || !reflect.DeepEqual(in.built(current), in.built(latest))
	}
	return change
}

// isStarting is true of a new cluster with no ready Node. It runs no workload yet, and may need a corrected add-on or
// resource to become Ready, without which it would never be given a turn.
func (in Inputs) isStarting() bool {
	return in.Tenant.Status.Provisioning && !(&snapshot.Observed{Machines: in.Machines}).HasReadyNode()
}

// changesAddons goes by what add-ons are built from. A source that the current revision does not pin is followed already,
// and one that did not exist has delivered nothing to protect.
func changesAddons(current, latest *blueprint.Blueprint) bool {
	return !reflect.DeepEqual(current.Addons, latest.Addons) || slices.ContainsFunc(latest.Addons, func(addon v1.Addon) bool {
		changesValues := addon.Substitute && !reflect.DeepEqual(current.AddonInput().Values, latest.AddonInput().Values)
		return changesValues || slices.ContainsFunc(addon.Manifests, func(manifest v1.ManifestSource) bool {
			key := addons.KeyOf(manifest).String()
			was := current.SourceDigests[key]
			return was != "" && was != latest.SourceDigests[key]
		})
	})
}

// built is all that a blueprint builds but its add-ons, without the annotations that say which revision it is of.
func (in Inputs) built(bp *blueprint.Blueprint) []any {
	var desired *render.Desired
	end, err := pace.End(bp, in.Groups)
	if err == nil {
		desired, err = render.Objects(bp, end)
	}
	if err != nil {
		return []any{err.Error()}
	}
	resources, _ := bp.Resources() // Rendering has built them. They also say which Secrets are copied.
	built := []any{resources}
	if bp.DeploysAutoscaler() {
		built = append(built, bp.Profile.Autoscaler.Deploy) // Its objects are not in the end state, which reads no kubeconfig.
	}
	for _, object := range desired.Objects {
		annotations := object.GetAnnotations()
		for _, key := range []string{v1.RevisionAnnotation, v1.NamespaceParamsAnnotation, v1.AppliedHashAnnotation} {
			delete(annotations, key)
		}
		object.SetAnnotations(annotations)
		built = append(built, object.Object)
	}
	return built
}

// revisionChange is what going from one revision to another does to a cluster's machines.
type revisionChange struct {
	needsTurn bool
	// obstacle says why the machines could not be replaced, or is empty.
	obstacle string
	// machineTypes are those of the pools that it touches.
	machineTypes []string
	healthChecks bool
}

// compareRevisions takes a turn to be needed where it is in doubt, which costs only time. A blueprint is nil if the
// cluster does not fit that revision.
func compareRevisions(current, latest *blueprint.Blueprint, groups snapshot.Groups) revisionChange {
	if current == nil || latest == nil {
		return revisionChange{needsTurn: true}
	}
	after, err := pace.End(latest, groups)
	if err != nil {
		return revisionChange{needsTurn: true}
	}
	before, err := pace.End(current, groups)
	if err != nil {
		return revisionChange{needsTurn: true}
	}
	// An upgrade takes a turn even where it replaces no machine, as under a hosted control plane.
	change := revisionChange{needsTurn: current.Version != latest.Version}
	for _, c := range pace.Changes(before, after) {
		t := c.To
		switch {
		case t.CannotJoin:
			change.obstacle = cmp.Or(change.obstacle, fmt.Sprintf("pool %s is pinned to an older minor, and kubeadm cannot add machines to it", t.ID.Pool))
		case t.Pool != nil && limits.Overflows(t.Pool.Rollout.MaxSurge, t.Replicas.Want):
			change.obstacle = cmp.Or(change.obstacle, fmt.Sprintf("the maxSurge of pool %s is so large that Cluster API would never start its rollout", t.ID.Pool))
		}
		if c.Effect == pace.InPlace || t.IsEmpty() {
			continue
		}
		change.needsTurn = true
		change.healthChecks = change.healthChecks || (c.From != nil && pace.ChangesHealthCheck(*c.From, t))
		if t.Pool != nil && t.Replicas.Want > 0 {
			change.machineTypes = append(change.machineTypes, t.Pool.MachineType)
		}
	}
	return change
}
