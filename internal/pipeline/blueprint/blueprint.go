// Package blueprint resolves a TenantCluster against a profile, and validates both.
// It is pure, and imports the API and the packages that know providers, add-ons, versions and limits.
//
// A cluster that names only a minor takes a deprecated patch only if its own patch has been removed or has expired, and the
// profile offers no other.
package blueprint

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
)

// Inputs are all that a cluster is built from. Nothing here is changed.
type Inputs struct {
	Tenant *v1.TenantCluster
	// Profile is the spec of the revision that Revision names.
	Profile  *v1.TenantProfileSpec
	Revision string
	// NamespaceParams are those of the NamespacedTenantProfile.
	NamespaceParams v1.Params
	// NamespaceMachineTypes are those that the NamespacedTenantProfile allows, or none for all. Only ValidateChange reads them.
	NamespaceMachineTypes []string
	Limit                 limits.Limit
	// MaxConcurrentPools is the live profile's. Zero means one.
	MaxConcurrentPools int
	// SourceDigests pin the content of the add-ons' sources, by key, as the revision has them.
	SourceDigests map[string]string
	// Running is the newest version that the control plane has run. A cluster that follows a minor never goes below it.
	Running string
	// Upgrades map each expired version that the TenantCluster names to the one that took its place, and a minor whose
	// preferred patch has expired to another patch.
	Upgrades map[string]string
	// RolloutAfter is the last rollout.after that has come, by pool. The control plane's key is empty.
	RolloutAfter map[string]metav1.Time
	// KeptNetwork is the network of a running cluster for which the profile now gives another. Otherwise it is nil.
	KeptNetwork *clusterv1.ClusterNetwork
	// Asleep is true while the cluster is to hibernate.
	Asleep bool
	// Assigned is empty until the Cluster exists. Nothing that is hashed into a name may depend on it.
	Assigned Assigned
}

// Assigned are the values that providers have set on the live Cluster.
type Assigned struct {
	Endpoint clusterv1.APIEndpoint
	PodCIDRs []string
}

// Blueprint is a TenantCluster with every name looked up and every default filled in. It does not change once it is made.
type Blueprint struct {
	Inputs
	// Version is the control plane's, with its v.
	Version string
	// ControlPlaneMachineType is nil for a hosted control plane.
	ControlPlaneMachineType *v1.MachineType
	// Pools are in name order.
	Pools []Pool
	// Values are the placeholders of the cluster's own templates.
	Values placeholders.Values
	// Addons are the enabled add-ons, each with its enabled sources and their names resolved.
	Addons []v1.Addon
	// PatchNotes are from the trial build.
	PatchNotes PatchNotes

	scope   scope
	patches patches.Set
	names   NamesInUse
}

// Pool is a pool with its version and its defaults filled in.
type Pool struct {
	v1.Pool
	Type *v1.MachineType
	// HealthCheck is nil if the pool has none.
	HealthCheck *v1.HealthCheck
	// Defaults are the machine type's over the profile's. Read here only what a v1.Pool has no field for.
	Defaults v1.PoolDefaults
}

var (
	specPath         = field.NewPath("spec")
	paramsPath       = specPath.Child("params")
	controlPlanePath = specPath.Child("controlPlane")
	workersPath      = specPath.Child("workers")
)

// Resolve returns the blueprint, or what is wrong with the TenantCluster. It does not check limits, nor a change from
// an earlier spec: a cluster that breaks those must still be repaired and scaled down.
func Resolve(in Inputs) (*Blueprint, field.ErrorList) {
	in.Tenant = in.ResolvedTenant()
	in.Upgrades = nil
	bp := &Blueprint{Inputs: in, Version: in.version(), patches: patches.NewSet(in.Profile.Patches)}
	errs := ValidateName(in.Tenant.Name)
	errs = append(errs, offered(specPath.Child("version"), in.Profile, bp.Version)...)

	resolved := in.paramsAt(bp.Version, nil)
	bp.scope = in.newScope(bp.Version, resolved)
	bp.Values = bp.scope.values
	if len(errs) == 0 {
		// Under an unknown version, the params that depend on it would only add noise.
		errs = in.validateParams(resolved)
	}

	var typeErrs field.ErrorList
	bp.ControlPlaneMachineType, typeErrs = controlPlaneMachineType(in.Profile, in.Tenant)
	errs = slices.Concat(errs, typeErrs, validateOverrides(controlPlanePath.Child("params"), in.Profile, in.Tenant.Spec.ControlPlane.Params))
	for i := range in.Tenant.Spec.Workers {
		pool, poolErrs := bp.resolvePool(workersPath.Index(i), in.Tenant.Spec.Workers[i])
		bp.Pools = append(bp.Pools, pool)
		errs = append(errs, poolErrs...)
	}
	slices.SortFunc(bp.Pools, func(a, b Pool) int { return cmp.Compare(a.Name, b.Name) })

	errs = append(errs, in.validateClusterMetadata()...)
	errs = append(errs, addons.ValidateTenant(addons.Input{Addons: in.Profile.Addons, Overrides: in.Tenant.Spec.Addons})...)
	plain := bp.patches
	bp.patches = plain.Noting(bp.addPatchNote)
	// These steps build from the values, so each needs all before it to have passed.
	for _, step := range []func() field.ErrorList{bp.validateControlPlane, bp.resolveAddons, bp.trialBuild} {
		if len(errs) == 0 {
			errs = step()
		}
	}
	if len(errs) > 0 {
		return nil, errs
	}
	bp.patches = plain
	return bp, nil
}

func (bp *Blueprint) resolveAddons() field.ErrorList {
	var err error
	if bp.Addons, err = bp.scope.enabledAddons(bp.Profile.Addons); err != nil {
		return bp.buildError("the add-ons", err, nil, nil)
	}
	return nil
}

// Describe joins errors into one message.
func Describe(errs field.ErrorList) string {
	messages := make([]string, len(errs))
	for i, err := range errs {
		messages[i] = err.Error()
	}
	return strings.Join(messages, "; ")
}
