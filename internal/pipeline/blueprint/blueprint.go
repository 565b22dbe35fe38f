// Package blueprint resolves a TenantCluster against a profile, and validates both.
// It is pure, and imports the API and the packages that know providers, add-ons, versions and limits.
package blueprint

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// Inputs are all that a cluster is built from. Nothing here is changed.
type Inputs struct {
	Tenant *v1.TenantCluster
	// Profile is the spec of the revision that Revision names.
	Profile  *v1.TenantProfileSpec
	Revision string
	// NamespaceParams are those of the NamespacedTenantProfile.
	NamespaceParams v1.Params
	Limit           limits.Limit
	// Turn is the target of the rollout turn that the cluster holds, or empty.
	Turn string
	// Sources are the add-ons' manifests. Resolve does not need them: a missing one must not stop the rest.
	Sources map[addons.SourceKey]*addons.Source
	// Assigned is empty until the Cluster exists. Nothing that is hashed into a name may depend on it.
	Assigned Assigned
}

// Assigned are the values that providers have set on the live Cluster.
type Assigned struct {
	Endpoint clusterv1.APIEndpoint
	PodCIDRs []string
}

// Blueprint is a TenantCluster with every name looked up and every default filled in.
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
}

// Pool is a pool with its machine type and version filled in, and its failure domains in name order.
type Pool struct {
	v1.Pool
	Type *v1.MachineType
	// HealthCheck is nil if the pool has none.
	HealthCheck *v1.HealthCheck
}

var specPath = field.NewPath("spec")

// Resolve returns the blueprint, or what is wrong with the TenantCluster. It does not judge limits, nor a change from
// an earlier spec: a cluster that breaks those must still be repaired and scaled down.
func Resolve(in Inputs) (*Blueprint, field.ErrorList) {
	bp := &Blueprint{Inputs: in, Version: in.version()}
	errs := validateName(in.Tenant.Name)
	errs = append(errs, offered(specPath.Child("version"), in.Profile, bp.Version)...)

	var paramErrs field.ErrorList
	bp.Values, paramErrs = in.ValuesAt(bp.Version)
	if len(errs) == 0 {
		// Under an unknown version, the params that hang on it would only add noise.
		errs = paramErrs
	}

	if controlplane.OnMachines(in.Profile.ControlPlane) {
		var typeErrs field.ErrorList
		bp.ControlPlaneMachineType, typeErrs = machineType(specPath.Child("profile"), in.Profile, in.Profile.ControlPlane.MachineType)
		errs = append(errs, typeErrs...)
	}
	for i := range in.Tenant.Spec.Workers {
		pool, poolErrs := bp.resolvePool(specPath.Child("workers").Index(i), in.Tenant.Spec.Workers[i])
		bp.Pools = append(bp.Pools, pool)
		errs = append(errs, poolErrs...)
	}
	slices.SortFunc(bp.Pools, func(a, b Pool) int { return cmp.Compare(a.Name, b.Name) })

	errs = append(errs, addons.ValidateTenant(addons.Input{Addons: in.Profile.Addons, Overrides: in.Tenant.Spec.Addons})...)
	if len(errs) == 0 {
		errs = bp.validateControlPlane()
	}
	if len(errs) > 0 {
		return nil, errs
	}
	return bp, nil
}

func (bp *Blueprint) validateControlPlane() field.ErrorList {
	input, err := bp.ControlPlaneInput()
	if err != nil {
		return field.ErrorList{field.Invalid(specPath.Child("profile"), bp.Tenant.Spec.Profile, "controlPlane.template: "+err.Error())}
	}
	return controlplane.Validate(input)
}

// ControlPlaneInput is what the control plane is built from, but for its machines.
func (bp *Blueprint) ControlPlaneInput() (controlplane.Input, error) {
	spec, err := ExpandSpec(bp.Profile.ControlPlane.Template, bp.Values)
	return controlplane.Input{
		Profile:   bp.Profile.ControlPlane,
		Spec:      spec,
		Name:      bp.Tenant.Name,
		Namespace: bp.Tenant.Namespace,
		Version:   bp.Version,
		Tenant:    bp.Tenant.Spec.ControlPlane,
	}, err
}

// Offer returns the profile's entry for a version, or nil.
func Offer(profile *v1.TenantProfileSpec, normalized string) *v1.ProfileVersion {
	for i := range profile.Versions {
		if version.Normalize(profile.Versions[i].Version) == normalized {
			return &profile.Versions[i]
		}
	}
	return nil
}

func offered(path *field.Path, profile *v1.TenantProfileSpec, normalized string) field.ErrorList {
	if len(profile.Versions) == 0 {
		return validateVersion(path, normalized)
	}
	if Offer(profile, normalized) != nil {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, normalized, CurrentVersions(profile))}
}

// CurrentVersions are the versions that the profile offers for new use.
func CurrentVersions(profile *v1.TenantProfileSpec) []string {
	var out []string
	for _, offer := range profile.Versions {
		if !offer.Deprecated {
			out = append(out, version.Normalize(offer.Version))
		}
	}
	return out
}

func machineType(path *field.Path, profile *v1.TenantProfileSpec, name string) (*v1.MachineType, field.ErrorList) {
	var names []string
	for i := range profile.MachineTypes {
		if name == "" || profile.MachineTypes[i].Name == name {
			return &profile.MachineTypes[i], nil
		}
		names = append(names, profile.MachineTypes[i].Name)
	}
	return nil, field.ErrorList{field.NotSupported(path, name, names)}
}

// Describe joins errors into one message.
func Describe(errs field.ErrorList) string {
	messages := make([]string, len(errs))
	for i, err := range errs {
		messages[i] = err.Error()
	}
	return strings.Join(messages, "; ")
}

func (in Inputs) version() string { return version.Normalize(in.Tenant.Spec.Version) }
