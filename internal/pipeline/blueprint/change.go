package blueprint

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// ValidateChange returns what is refused only in a value that is being set or changed, and Resolve therefore
// accepts: a machine type that the namespace may not use, a label, taint or param that would be overruled, and a
// change that a param's schema forbids. old is nil for a create.
func ValidateChange(in Inputs, old *v1.TenantCluster) field.ErrorList {
	var errs field.ErrorList
	var was v1.ControlPlane
	var hadMetadata v1.Metadata
	if old != nil {
		was = old.Spec.ControlPlane
		hadMetadata = old.Spec.ClusterMetadata
		errs = in.validateTransitions(old)
	}
	errs = append(errs, in.validateKeepsClusterMetadata(hadMetadata)...)
	now := in.Tenant.Spec.ControlPlane
	// The profile's own choice for the control plane is open to every namespace.
	if now.MachineType != "" && now.MachineType != was.MachineType {
		errs = append(errs, in.validateTypeAllowed(controlPlanePath, now.MachineType)...)
	}
	errs = append(errs, in.validateNotOverruled(controlPlanePath, was.Params, now.Params)...)

	for i := range in.Tenant.Spec.Workers {
		path := workersPath.Index(i)
		pool := &in.Tenant.Spec.Workers[i]
		machineType := PoolMachineType(in.Profile, pool)
		if machineType == nil {
			continue // Resolve reports it.
		}
		stored := PoolNamed(old, pool.Name)
		if stored == nil || PoolMachineType(in.Profile, stored) != machineType {
			errs = append(errs, in.validateTypeAllowed(path, machineType.Name)...)
		}
		if stored == nil {
			stored = &v1.Pool{}
		}
		errs = append(errs, in.validateNotOverruled(path, stored.Params, pool.Params)...)
		errs = append(errs, validateKeepsType(path, machineType, stored, pool)...)
	}
	return errs
}

// PoolNamed is nil if there is no such pool, or no tenant.
func PoolNamed(tenant *v1.TenantCluster, name string) *v1.Pool {
	if tenant == nil {
		return nil
	}
	if i := slices.IndexFunc(tenant.Spec.Workers, func(pool v1.Pool) bool { return pool.Name == name }); i >= 0 {
		return &tenant.Spec.Workers[i]
	}
	return nil
}

func (in Inputs) validateTypeAllowed(part *field.Path, name string) field.ErrorList {
	if len(in.NamespaceMachineTypes) == 0 || slices.Contains(in.NamespaceMachineTypes, name) {
		return nil
	}
	return field.ErrorList{field.Forbidden(part.Child("machineType"), fmt.Sprintf(
		"NamespacedTenantProfile %s/%s does not allow machine type %s: use one of %q", in.Tenant.Namespace, in.Tenant.Spec.Profile, name, in.NamespaceMachineTypes))}
}

func (in Inputs) validateNotOverruled(part *field.Path, was, now v1.Params) field.ErrorList {
	var errs field.ErrorList
	for _, name := range slices.Sorted(maps.Keys(now)) {
		ofNamespace := in.NamespaceParams[name]
		if isSet(ofNamespace) && !SameValue(now[name], ofNamespace) && !SameValue(now[name], was[name]) {
			errs = append(errs, field.Forbidden(part.Child("params").Key(name), fmt.Sprintf(
				"NamespacedTenantProfile %s/%s sets this param, and a cluster cannot override it: leave it out", in.Tenant.Namespace, in.Tenant.Spec.Profile)))
		}
	}
	return errs
}

func validateKeepsType(path *field.Path, machineType *v1.MachineType, stored, pool *v1.Pool) field.ErrorList {
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(pool.Labels)) {
		fixed, isFixed := machineType.Labels[key]
		old, wasSet := stored.Labels[key]
		if value := pool.Labels[key]; isFixed && value != fixed && (!wasSet || value != old) {
			errs = append(errs, field.Forbidden(path.Child("labels").Key(key), fmt.Sprintf("machine type %s sets it to %q: leave it out", machineType.Name, fixed)))
		}
	}
	for i, taint := range pool.Taints {
		if hasTaint(machineType.Taints, taint) && !slices.Contains(machineType.Taints, taint) && !slices.Contains(stored.Taints, taint) {
			errs = append(errs, field.Forbidden(path.Child("taints").Index(i), fmt.Sprintf("machine type %s sets it to another value: leave it out", machineType.Name)))
		}
	}
	return errs
}

// ValidateNamespaceMachineTypes checks a NamespacedTenantProfile's machineTypes, which are at path, against its parent.
// Those that it already had may have left the profile since.
func ValidateNamespaceMachineTypes(path *field.Path, profile *v1.TenantProfileSpec, names, old []string) field.ErrorList {
	var errs field.ErrorList
	offered := machineTypeNames(profile)
	for i, name := range names {
		if !slices.Contains(offered, name) && !slices.Contains(old, name) {
			errs = append(errs, field.NotSupported(path.Index(i), name, offered))
		}
	}
	return errs
}

func machineTypeNames(profile *v1.TenantProfileSpec) []string {
	names := make([]string, len(profile.MachineTypes))
	for i := range profile.MachineTypes {
		names[i] = profile.MachineTypes[i].Name
	}
	return names
}

// CheckOffered returns an error for each machine type, override and key of metadata that the cluster uses, and the profile does not offer.
// Unlike Resolve, it finds them all, whatever else is wrong.
func CheckOffered(in Inputs) field.ErrorList {
	_, errs := controlPlaneMachineType(in.Profile, in.Tenant)
	for i, pool := range in.Tenant.Spec.Workers {
		_, ofPool := machineType(workersPath.Index(i).Child("machineType"), in.Profile, pool.MachineType, v1.MachineTypeUseWorkers)
		errs = append(errs, ofPool...)
	}
	errs = append(errs, in.validateClusterMetadata()...)
	errs = append(errs, controlplane.CheckOverrides(in.Tenant.Spec.ControlPlane, in.Profile.ControlPlane.AllowedOverrides)...)
	return append(errs, addons.ValidateTenant(addons.Input{Addons: in.Profile.Addons, Overrides: in.Tenant.Spec.Addons})...)
}
