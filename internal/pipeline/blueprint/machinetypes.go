package blueprint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// PoolMachineType is the machine type that a pool names or defaults to, or nil if the profile offers it none such.
func PoolMachineType(profile *v1.TenantProfileSpec, pool *v1.Pool) *v1.MachineType {
	found, _ := machineType(nil, profile, pool.MachineType, v1.MachineTypeUseWorkers)
	return found
}

// ControlPlaneMachineType is the machine type of a cluster's control plane. It is nil for a hosted one,
// and if the profile does not offer what the cluster asks for.
func ControlPlaneMachineType(profile *v1.TenantProfileSpec, tenant *v1.TenantCluster) *v1.MachineType {
	found, _ := controlPlaneMachineType(profile, tenant)
	return found
}

// BootstrapOf is the bootstrap config template of a machine type's pools. The type may be nil. It is zero if they have none.
func BootstrapOf(profile *v1.TenantProfileSpec, machineType *v1.MachineType) v1.Template {
	if machineType != nil && machineType.MachinePool != nil && machineType.MachinePool.NoBootstrap {
		return v1.Template{}
	}
	if machineType != nil && machineType.Bootstrap != nil {
		return machineType.Bootstrap.Template
	}
	return profile.Bootstrap.Template
}

func controlPlaneMachineType(profile *v1.TenantProfileSpec, tenant *v1.TenantCluster) (*v1.MachineType, field.ErrorList) {
	path := controlPlanePath.Child("machineType")
	chosen := tenant.Spec.ControlPlane.MachineType
	onMachines := controlplane.OnMachines(profile.ControlPlane)
	switch {
	case chosen == "" && !onMachines:
		return nil, nil
	case chosen == "":
		path = specPath.Child("profile")
	case !onMachines:
		return nil, field.ErrorList{field.Forbidden(path, fmt.Sprintf("a %s does not run on machines: remove it", profile.ControlPlane.Template.Kind))}
	case !slices.Contains(profile.ControlPlane.AllowedOverrides, v1.AllowMachineType):
		return nil, field.ErrorList{field.Forbidden(path, "the profile does not have machineType in controlPlane.allowedOverrides: remove it, or ask for it")}
	}
	found, errs := machineType(path, profile, cmp.Or(chosen, profile.ControlPlane.MachineType), v1.MachineTypeUseControlPlane)
	if len(errs) > 0 && chosen == "" && len(profile.MachineTypes) > 0 && namesOwnTemplate(profile.ControlPlane) {
		return &profile.MachineTypes[0], nil // Nothing is built from it. The machines count as it does.
	}
	return found, errs
}

func namesOwnTemplate(p v1.ProfileControlPlane) bool {
	in := controlplane.Input{Profile: p}
	return json.Unmarshal(p.Template.Spec.Raw, &in.Spec) == nil && controlplane.NamesOwnTemplate(in)
}

// machineType finds a type that has the use. An empty name gives the first.
func machineType(path *field.Path, profile *v1.TenantProfileSpec, name string, use v1.MachineTypeUse) (*v1.MachineType, field.ErrorList) {
	var names []string
	for i := range profile.MachineTypes {
		candidate := &profile.MachineTypes[i]
		isForPools := candidate.MachinePool != nil
		if cmp.Or(candidate.Use, use) != use || (isForPools && use == v1.MachineTypeUseControlPlane) {
			continue
		}
		if name == "" || candidate.Name == name {
			return candidate, nil
		}
		names = append(names, candidate.Name)
	}
	if len(names) == 0 {
		return nil, field.ErrorList{field.Invalid(path, name, fmt.Sprintf("the profile has no machine type whose use is %s", use))}
	}
	return nil, field.ErrorList{field.NotSupported(path, name, names)}
}
