package blueprint

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
	"github.com/tenantry-io/tenantry/internal/provider/kubeadm"
)

const originBuild = "build"

// IsBuildFailure reports whether the error is of a patch, a condition or a placeholder that fails for valid params.
func IsBuildFailure(err *field.Error) bool { return err.Origin == originBuild }

// canFailToBuild reports whether a valid profile's templates can fail for some valid params.
func canFailToBuild(profile *v1.TenantProfileSpec) bool {
	mayBeNoText := func(param v1.Param) bool { return param.Optional || param.Schema != nil }
	return len(profile.Patches) > 0 || slices.ContainsFunc(profile.Params, mayBeNoText) || hasConvertedTemplate(profile) || hasMachinePools(profile)
}

func hasMachinePools(profile *v1.TenantProfileSpec) bool {
	return slices.ContainsFunc(profile.MachineTypes, func(t v1.MachineType) bool { return t.MachinePool != nil })
}

func hasConvertedTemplate(profile *v1.TenantProfileSpec) bool {
	return kubeadm.IsConverted(profile.ControlPlane.Template.GroupVersionKind()) || slices.ContainsFunc(profile.MachineTypes, func(t v1.MachineType) bool {
		return kubeadm.IsConverted(BootstrapOf(profile, &t).GroupVersionKind())
	})
}

func (bp *Blueprint) validateControlPlane() field.ErrorList {
	var built content
	var err error
	overrides := bp.Tenant.Spec.ControlPlane.Params
	if canFailToBuild(bp.Profile) {
		built, _, err = bp.controlPlaneContent()
	} else {
		// No check depends on the machine template, so it need not be built.
		s := bp.scopeAt(bp.Version, overrides).forMachines(ControlPlanePool, "", "a").withMachineTemplate("a")
		built.spec, err = expandSpec(bp.Profile.ControlPlane.Template, s.values)
	}
	if err != nil {
		return bp.buildError("the control plane", err, controlPlanePath, overrides)
	}
	return controlplane.Validate(bp.controlPlaneInput(built.spec))
}

// trialBuild builds what can fail for one cluster's values though the profile is valid. It stops at the first
// failure, so that a patch that exceeds its budget is run once and not for every pool.
func (bp *Blueprint) trialBuild() field.ErrorList {
	if _, err := bp.Resources(); err != nil {
		return bp.buildError("the resources", err, nil, nil)
	}
	if !canFailToBuild(bp.Profile) {
		return nil
	}
	if _, err := bp.Cluster(); err != nil {
		return bp.buildError("the Cluster", err, nil, nil)
	}
	if _, err := bp.Infrastructure(); err != nil {
		return bp.buildError("the infrastructure cluster", err, nil, nil)
	}
	for _, pool := range bp.Pools {
		domains := pool.FailureDomains
		if len(domains) == 0 || pool.IsMachinePool() {
			domains = []string{""}
		}
		for _, domain := range domains {
			_, err := bp.PoolTemplates(pool, domain, DerivedName(bp.Tenant.Name, pool.Name, domain), string(pool.Version))
			if err == nil {
				_, err = bp.PoolMetadata(pool, domain)
			}
			if err != nil {
				index := slices.IndexFunc(bp.Tenant.Spec.Workers, func(declared v1.Pool) bool { return declared.Name == pool.Name })
				return bp.buildError("pool "+pool.Name, err, workersPath.Index(index), pool.Params)
			}
		}
	}
	return nil
}

// buildError reports a failure at the param that the tenant can change to fix it. The overrides are at part.
func (bp *Blueprint) buildError(what string, err error, part *field.Path, overrides v1.Params) field.ErrorList {
	var names []string
	if failure, ok := errors.AsType[*patches.Error](err); ok {
		names = failure.Params
	} else if failure, ok := errors.AsType[*placeholders.Error](err); ok && strings.HasPrefix(failure.Name, paramPrefix) {
		names = strings.Split(failure.Name, ".")[1:2]
	}

	path := specPath.Child("profile")
	if i := slices.IndexFunc(names, func(name string) bool { return isSet(overrides[name]) }); i >= 0 {
		path = part.Child("params").Key(names[i])
	} else if len(names) > 0 {
		i := slices.IndexFunc(names, func(name string) bool { return isSet(bp.Tenant.Spec.Params[name]) })
		path = paramsPath.Key(names[max(i, 0)])
	}
	return field.ErrorList{field.Invalid(path, field.OmitValueType{}, what+" cannot be built: "+err.Error()).WithOrigin(originBuild)}
}
