package admit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/impact"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

var machineTypesPath = specPath.Child("machineTypes")

// protectClusters refuses an edit that takes from a cluster what it is built with, and warns of one that only
// leaves it behind.
func (req ProfileRequest) protectClusters(v *verdict) {
	refused := objections{}
	passedOver := objections{}
	// One failure stands for all at its field, so that a large fleet gives few warnings.
	firstFailure := map[string]string{}
	cost := newFleetImpact(req.Groups, req.Revisions)
	removed := newRemovals()
	var networks keptNetworks
	for trial := range req.trials(&networks) {
		before := trial.before
		after := trial.after
		tenant := after.Tenant
		removed.add(before, after)
		cost.add(before, after)
		refused.kinds(before, after)
		refused.versions(before, after, req.Groups[types.NamespacedName{Namespace: tenant.Namespace, Name: tenant.Name}].Waypoint)
		refused.machineTypes(before, after)
		refused.immutables(before, after)
		if trial.resolved != nil {
			objectToPatchesAndFlags(before, trial.resolved, refused, passedOver)
		}
		for _, err := range trial.newErrors {
			if blueprint.IsBuildFailure(err) {
				firstFailure[err.Field] = cmp.Or(firstFailure[err.Field], err.Detail)
				passedOver.add(tenant, specPath, "some clusters will be passed over, for example because "+firstFailure[err.Field], "they stay on their revision until they fit")
			} else if _, param, isParam := strings.Cut(err.Field, paramsPath.String()); isParam && err.Type != field.ErrorTypeRequired {
				refused.add(tenant, field.NewPath(paramsPath.String()+param), "the param has a value that this would no longer take, in clusters or their namespaces",
					"change or remove the value there first")
			} else {
				passedOver.add(tenant, specPath, fmt.Sprintf("some clusters will not fit, at their %s", err.Field), "they stay on their revision until they do")
			}
		}
	}
	refused.sharedValues(req)
	v.errs = append(v.errs, refused.errors()...)
	if len(v.errs) == 0 {
		v.tolerate(passedOver.errors()...)
		cost.report(v, specPath, "this")
		removed.report(v)
		networks.report(v)
	}
}

// newValidationErrors are the errors that a cluster has after an edit of its profile or namespace, and did not have before.
func newValidationErrors(before, after blueprint.Inputs) field.ErrorList {
	_, errs := blueprint.Resolve(after)
	return withoutKnown(errs, before)
}

// withoutKnown leaves out the errors at fields that were wrong before.
func withoutKnown(errs field.ErrorList, before blueprint.Inputs) field.ErrorList {
	if len(errs) == 0 {
		return nil
	}
	_, known := blueprint.Resolve(before)
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		return slices.ContainsFunc(known, func(old *field.Error) bool { return old.Field == err.Field })
	})
}

func (o objections) kind(tenant *v1.TenantCluster, path *field.Path, was, now v1.Template) {
	if kind := was.GroupVersionKind().GroupKind(); !kind.Empty() && kind != now.GroupVersionKind().GroupKind() {
		o.add(tenant, path.Child("template", "kind"), fmt.Sprintf("the kind cannot change from %s while it is in use", kind), "create another profile")
	}
}

func (o objections) kinds(before, after blueprint.Inputs) {
	was := before.Profile
	now := after.Profile
	o.kind(after.Tenant, specPath.Child("infrastructure"), was.Infrastructure.Template, now.Infrastructure.Template)
	o.kind(after.Tenant, specPath.Child("controlPlane"), was.ControlPlane.Template, now.ControlPlane.Template)
	o.kind(after.Tenant, specPath.Child("bootstrap"), was.Bootstrap.Template, now.Bootstrap.Template)
	if was.ControlPlane.Template.Kind == now.ControlPlane.Template.Kind && controlplane.OnMachines(was.ControlPlane) != controlplane.OnMachines(now.ControlPlane) {
		o.add(after.Tenant, specPath.Child("controlPlane", "machineType"), "a control plane cannot move to or from machines while it is in use", "create another profile")
	}
}

// versions takes the waypoint that the Cluster records, which is empty if that has not been read.
func (o objections) versions(before, after blueprint.Inputs, waypoint string) {
	for i, used := range blueprint.NamedVersions(before.ResolvedTenant()) {
		stillOffered := offers(after.Profile, used)
		if follows := i == 0 && version.IsMinor(string(after.Tenant.Spec.Version)); follows {
			stillOffered = blueprint.NewestPatch(after.Profile.Versions, version.Minor(used)) != ""
		}
		if offers(before.Profile, used) && !stillOffered {
			o.add(after.Tenant, specPath.Child("versions"), used+" is in use", "keep it, marked deprecated, until those clusters have been upgraded")
		}
	}

	// An upgrade over several minors gives each of them to the control plane and then to the pools.
	status := &after.Tenant.Status
	running := []string{status.Version}
	for _, pool := range after.Tenant.Spec.Workers {
		i := slices.IndexFunc(status.Workers, func(reported v1.PoolStatus) bool { return reported.Name == pool.Name })
		if i >= 0 && pool.Version == "" {
			running = append(running, status.Workers[i].Version)
		}
	}
	running = slices.DeleteFunc(running, func(v string) bool { return v == "" })
	if len(running) == 0 || len(after.Profile.Versions) == 0 {
		return
	}
	first := version.Minor(slices.MinFunc(running, version.Compare)) + 1
	// The status names no earlier minor while the upgrade waits for machines of this one.
	if waypoint != "" {
		first = min(first, version.Minor(waypoint))
	}
	for minor := first; minor < version.Minor(string(before.ResolvedTenant().Spec.Version)); minor++ {
		offered := blueprint.NewestPatch(before.Profile.Versions, minor)
		if offered != "" && blueprint.NewestPatch(after.Profile.Versions, minor) == "" {
			o.add(after.Tenant, specPath.Child("versions"), "an upgrade is passing through "+offered, "keep it, marked deprecated, until those clusters have been upgraded")
		}
	}
}

func (o objections) machineTypes(before, after blueprint.Inputs) {
	tenant := after.Tenant
	now := after.Profile.MachineTypes
	if was, is := blueprint.PoolMachineType(before.Profile, &v1.Pool{}), blueprint.PoolMachineType(after.Profile, &v1.Pool{}); was != nil && (is == nil || is.Name != was.Name) {
		o.add(tenant, machineTypesPath.Index(0), fmt.Sprintf("the default machine type cannot change from %s while the profile is in use", was.Name), "keep it first")
	}
	// stillOffered returns the type that takes the place of one in use, or nil.
	stillOffered := func(old *v1.MachineType, use v1.MachineTypeUse) *v1.MachineType {
		i := slices.IndexFunc(now, func(t v1.MachineType) bool { return t.Name == old.Name && (t.Use == "" || t.Use == use) })
		if i < 0 {
			o.add(tenant, machineTypesPath, fmt.Sprintf("machine type %s is in use", old.Name), "move those pools to another first")
			return nil
		}
		o.kind(tenant, machineTypesPath.Index(i), old.Template, now[i].Template)
		return &now[i]
	}
	for i := range tenant.Spec.Workers {
		old := blueprint.PoolMachineType(before.Profile, &tenant.Spec.Workers[i])
		if old == nil {
			continue
		}
		if is := stillOffered(old, v1.MachineTypeUseWorkers); is != nil && (old.Bootstrap != nil || is.Bootstrap != nil) {
			o.kind(tenant, machineTypesPath.Key(old.Name).Child("bootstrap"), blueprint.BootstrapOf(before.Profile, old), blueprint.BootstrapOf(after.Profile, is))
		}
	}
	// The profile may give the control plane another type, which replaces its machines in turns.
	old := blueprint.ControlPlaneMachineType(before.Profile, tenant)
	is := blueprint.ControlPlaneMachineType(after.Profile, tenant)
	if old != nil && controlplane.OnMachines(after.Profile.ControlPlane) && (is == nil || is.Name == old.Name) {
		stillOffered(old, v1.MachineTypeUseControlPlane)
	}
}

// objectToPatchesAndFlags refuses what no tenant could put right. It is quick for the profiles that have neither fault.
func objectToPatchesAndFlags(before blueprint.Inputs, after *blueprint.Blueprint, refused, warned objections) {
	hasNotes := len(after.PatchNotes.Blank)+len(after.PatchNotes.Exponent) > 0
	if !hasNotes && !controlplane.CanKeepStaleFlags(before.Profile.ControlPlane) {
		return
	}
	was, _ := blueprint.Resolve(before)
	notes := impact.NewPatchNotes(was, after)
	for _, note := range notes.Blank {
		refused.add(before.Tenant, specPath.Child("patches"), "a patch would print nothing for some clusters", note.Detail)
	}
	for _, note := range notes.Exponent {
		warned.add(before.Tenant, specPath.Child("patches"), "a patch would misprint a number for some clusters", note.Detail)
	}
	if stale := impact.FindStaleFlags(was, after); stale != nil {
		refused.add(before.Tenant, specPath.Child("controlPlane", "template", "spec", "apiServer", "extraArgs"), stale.String(), impact.StaleFlagsWayOut)
	}
}
