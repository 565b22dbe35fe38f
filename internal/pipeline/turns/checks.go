package turns

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// SettleTime is how long a changed hosted control plane must stay Ready. Its provider first reports the new generation
// as ready from the status of the old one.
const SettleTime = 15 * time.Second

// turnChecks are those that the Cluster records, and a failure that only the status has, since a pause stops all other writes.
func (in Inputs) turnChecks() snapshot.TurnChecks {
	checks := in.record().TurnChecks
	if in.Tenant.Status.Rollout.Failed && in.Recorded != nil && in.reportsOnTarget() {
		checks.Failed = true
	}
	return checks
}

// checksAfter adds a change to the checks of the turn that the cluster has, or begins those of a new one.
func (in Inputs) checksAfter(change revisionChange) snapshot.TurnChecks {
	current := targetOf(in.current())
	checks := snapshot.TurnChecks{From: current}
	// A cluster that was passed over in its turn has not shown that change to work either.
	if earlier := in.turnChecks(); !earlier.IsZero() {
		checks = earlier
		checks.Began = earlier.Start()
	}
	checks.Since = metav1.NewTime(in.Now)

	isRevert := checks.From == targetOf(in.latest()) && checks.From != current
	if isRevert {
		return snapshot.TurnChecks{From: checks.From, Since: checks.Since, WasUnhealthy: checks.WasUnhealthy}
	}
	// A sleeper has run what it goes back to, and must not keep the revert from the clusters that are awake.
	if in.isRevert() && in.Asleep() {
		change.machineTypes = nil
	}
	checks.MachineTypes = sets.List(sets.New(checks.MachineTypes...).Insert(change.machineTypes...))
	checks.HealthChecks = checks.HealthChecks || change.healthChecks
	checks.HostedControlPlane = checks.HostedControlPlane || change.hostedControlPlane

	edited := in.editedParts()
	if edited.HasAny(checks.Edited...) {
		checks.Failed = false
	}
	// An edit that comes after a failure did not cause it.
	if !checks.Failed {
		checks.Edited = sets.List(edited.Insert(checks.Edited...))
	}
	return checks
}

// editedParts names the fields of the profile, and the machine types, in which the newest target differs from the cluster's.
func (in Inputs) editedParts() sets.Set[string] {
	before := partsOf(in.Recorded, in.current())
	after := partsOf(revisions.Of(in.Profile), in.latest())
	edited := sets.New[string]()
	for name := range sets.KeySet(before).Union(sets.KeySet(after)) {
		if revisions.Hash(before[name]) != revisions.Hash(after[name]) {
			edited.Insert(name)
		}
	}
	return edited
}

func partsOf(revision *v1.TenantProfileRevision, in blueprint.Inputs) map[string]any {
	spec := revision.Spec
	parts := map[string]any{
		"bootstrap": spec.Bootstrap, "controlPlane": spec.ControlPlane, "healthCheck": spec.HealthCheck, "versions": spec.Versions,
		"params": []any{spec.Params, revisions.Target("", in.NamespaceParams)}, "patches": spec.Patches, "poolDefaults": spec.PoolDefaults,
	}
	for _, machineType := range spec.MachineTypes {
		parts["machineTypes/"+machineType.Name] = machineType
	}
	return parts
}

// openCheck is why a Ready cluster keeps its turn.
type openCheck struct {
	message string
	// ends is zero unless time alone passes the check.
	ends time.Time
}

// firstOpenCheck is for a cluster that is Ready. It returns nil if every check has passed.
func (in Inputs) firstOpenCheck(bp *blueprint.Blueprint) *openCheck {
	checks := in.record().TurnChecks
	for _, check := range in.HealthChecks {
		// A machine whose timeout is still running is neither healthy nor remediated yet.
		isStale := check.Status.ObservedGeneration < check.Generation
		isUnhealthy := ptr.Deref(check.Status.CurrentHealthy, 0) < ptr.Deref(check.Status.ExpectedMachines, 0)
		if checks.HealthChecks && (isStale || isUnhealthy) {
			return &openCheck{message: fmt.Sprintf("MachineHealthCheck %s does not find all its machines healthy", check.Name)}
		}
	}

	readySince := meta.FindStatusCondition(in.Tenant.Status.Conditions, v1.ReadyCondition).LastTransitionTime
	settled := latest(readySince.Time, checks.Since.Time).Add(SettleTime)
	// The condition Ready is of the last reconcile, and the control plane may have failed since.
	if checks.HostedControlPlane && (in.Now.Before(settled) || in.hostedControlPlaneIsDown()) {
		open := &openCheck{message: fmt.Sprintf("its control plane must stay ready for %s", SettleTime)}
		if in.Now.Before(settled) {
			open.ends = settled
		}
		return open
	}

	if unproven := in.unprovenTypes(bp); len(unproven) > 0 {
		return &openCheck{message: fmt.Sprintf("no machine of type %s runs on it, so nothing shows that it works: scale such a pool up, or wake the cluster", strings.Join(unproven, ", "))}
	}
	return nil
}

func (in Inputs) hostedControlPlaneIsDown() bool {
	g := in.Groups.ControlPlane
	return g != nil && g.Hosted && !g.RolledOut
}

// unprovenTypes are the machine types of the turn's checks of which no ready machine runs.
func (in Inputs) unprovenTypes(bp *blueprint.Blueprint) []string {
	unproven := sets.New(in.record().TurnChecks.MachineTypes...)
	for i := range bp.Pools {
		if slices.ContainsFunc(in.Groups.OfPool(&bp.Pools[i].Pool), runsMachines) {
			unproven.Delete(bp.Pools[i].MachineType)
		}
	}
	return sets.List(unproven)
}
