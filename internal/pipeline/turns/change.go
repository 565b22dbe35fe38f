package turns

import (
	"fmt"
	"reflect"
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// revisionChange is what going from one revision to another asks of a turn.
type revisionChange struct {
	needsTurn bool
	// blocker is why the machines could not be replaced, or nil.
	blocker *impact.Blocker
	// machineTypes are those of the pools that it touches.
	machineTypes []string

	// machines are those that it replaces, or may replace.
	machines int64

	healthChecks, hostedControlPlane bool
	// replacesUnprovenSpec is true if it touches a group whose present spec has machines, and none with a Node.
	replacesUnprovenSpec bool
}

// compare takes a turn to be needed where it is in doubt, which costs only time. A blueprint is nil if the cluster does
// not fit that revision.
func (in Inputs) compare(current, latest *blueprint.Blueprint) revisionChange {
	if current == nil || latest == nil {
		return revisionChange{needsTurn: true}
	}
	current = awake(current)
	latest = awake(latest)
	assessment, err := impact.Assess(current, latest, in.Groups)
	if err != nil || assessment.Before == nil {
		return revisionChange{needsTurn: true}
	}

	total := assessment.Total()
	// An upgrade takes a turn even where it replaces no machine, as under a hosted control plane.
	change := revisionChange{needsTurn: current.Version != latest.Version, machines: total.Replaced + total.AtRisk}
	for _, group := range assessment.Groups {
		change.add(group)
	}
	if change.needsTurn {
		change.blocker = firstRolloutBlocker(assessment)
		return change
	}
	if in.Profile.Spec.Rollout.GetScope() == v1.RolloutScopeAllChanges && (!in.isStarting() || in.runsWhatItsStageRuns()) {
		change.needsTurn = changesAddons(current, latest) || !reflect.DeepEqual(built(assessment.Before), built(assessment.After))
	}
	return change
}

func (c *revisionChange) add(group impact.GroupChange) {
	c.hostedControlPlane = c.hostedControlPlane || group.ChangesHostedControlPlane()
	if !group.TouchesMachines() {
		return
	}
	t := group.To
	c.needsTurn = true
	c.healthChecks = c.healthChecks || group.ChangesHealthCheck()
	if t.Pool != nil && t.Replicas.Want > 0 {
		c.machineTypes = append(c.machineTypes, t.Pool.MachineType)
	}
	if t.Live != nil && hasNoNodeYet(t.Live) {
		c.replacesUnprovenSpec = true
	}
}

func hasNoNodeYet(g *snapshot.Group) bool {
	if g.ID.IsMachinePool {
		return g.HasUnprovenSpec()
	}
	isPending := false
	for _, m := range g.Machines {
		if m.HasNode && m.Spec == g.Spec {
			return false
		}
		isPending = isPending || !m.HasNode
	}
	return isPending
}

func firstRolloutBlocker(assessment *impact.Assessment) *impact.Blocker {
	for _, blocker := range assessment.Blockers {
		if blocker.Kind == impact.CannotAddMachines || blocker.Kind == impact.SurgeOverflows || blocker.Kind == impact.ChangesProviderKind {
			return &blocker
		}
	}
	return nil
}

func describeBlocker(blocker *impact.Blocker) string {
	if blocker.Kind == impact.SurgeOverflows {
		return fmt.Sprintf("the maxSurge of pool %s is so large that Cluster API would never start its rollout", blocker.Pool)
	}
	if blocker.Kind == impact.ChangesProviderKind {
		return fmt.Sprintf("pool %s would need another kind of MachinePool: rename it", blocker.Pool)
	}
	return fmt.Sprintf("pool %s is pinned to an older minor, and kubeadm cannot add machines to it", blocker.Pool)
}

// isStarting is true of a new cluster with no ready Node. It runs no workload yet, and may need a corrected add-on or
// resource to become Ready, without which it would never be given a turn.
func (in Inputs) isStarting() bool {
	hasReadyWorker := slices.ContainsFunc(in.Groups.Workers, func(g *snapshot.Group) bool { return g.ID.IsMachinePool && g.Ready > 0 })
	return in.Tenant.Status.Provisioning && !hasReadyWorker && !(&snapshot.Observed{Machines: in.Machines}).HasReadyNode()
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
func built(end *pace.Decision) []any {
	bp := end.Blueprint
	desired, err := render.Objects(end, render.Dependencies{})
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
