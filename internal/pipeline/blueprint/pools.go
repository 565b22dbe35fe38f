package blueprint

import (
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

var failureDomainPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:/-]*$`)

// MaxSkew is how many minors Kubernetes lets a kubelet trail its API server.
const MaxSkew = 3

func (bp *Blueprint) resolvePool(path *field.Path, declared v1.Pool) (Pool, field.ErrorList) {
	pool := Pool{Pool: WithDefaults(bp.Profile, declared), HealthCheck: bp.Profile.HealthCheck}
	pool.FailureDomains = slices.Sorted(slices.Values(declared.FailureDomains))
	pool.Version = v1.Version(PoolVersion(&bp.Tenant.Spec, &declared))

	var errs field.ErrorList
	pool.Type, errs = machineType(path.Child("machineType"), bp.Profile, declared.MachineType, v1.MachineTypeUseWorkers)
	pool.Defaults = defaultsOf(bp.Profile, pool.Type)
	if pool.Type != nil && pool.Type.HealthCheck != nil {
		pool.HealthCheck = pool.Type.HealthCheck
	}
	if pool.Type != nil && pool.IsMachinePool() {
		errs = append(errs, validateMachinePool(path, declared, pool.Type)...)
		pool.HealthCheck = nil // Cluster API remediates no MachinePool.
		pool.FailureDomains = declared.FailureDomains
	}
	if pinned := string(pool.Version); pinned != bp.Version {
		errs = append(errs, bp.validatePinnedVersion(path.Child("version"), pinned)...)
	}
	errs = append(errs, validateOverrides(path.Child("params"), bp.Profile, declared.Params)...)
	for i, domain := range declared.FailureDomains {
		// It is put into the profile's templates, which may hand it to a shell.
		if !failureDomainPattern.MatchString(domain) {
			errs = append(errs, field.Invalid(path.Child("failureDomains").Index(i), domain, "must be letters, digits and . _ : / -, and start with a letter or a digit"))
		}
	}
	errs = append(errs, validateRollout(path.Child("rollout"), pool.Rollout)...)
	return pool, append(errs, validateNodeFields(path, bp.Profile, pool.Type, declared.Labels, declared.Taints)...)
}

func validateRollout(path *field.Path, rollout v1.PoolRollout) field.ErrorList {
	allowsUnavailable := rollout.MaxUnavailable != nil && limits.Surge(rollout.MaxUnavailable, 100) > 0
	if limits.Surge(rollout.MaxSurge, 100) == 0 && !allowsUnavailable {
		return field.ErrorList{field.Invalid(path.Child("maxSurge"), rollout.MaxSurge.String(), "no machine could ever be replaced: set maxSurge or maxUnavailable above 0")}
	}
	return nil
}

// PoolVersion is the version that a pool is to end up on, with its v.
func PoolVersion(spec *v1.TenantClusterSpec, pool *v1.Pool) string {
	if pool.Version != "" {
		return version.Normalize(pool.Version)
	}
	return version.Normalize(spec.Version)
}

func (bp *Blueprint) validatePinnedVersion(path *field.Path, pinned string) field.ErrorList {
	if errs := offered(path, bp.Profile, pinned); len(errs) > 0 {
		return errs
	}
	if version.Compare(pinned, bp.Version) > 0 {
		return field.ErrorList{field.Invalid(path, pinned, fmt.Sprintf("a pool cannot be newer than its control plane: use %s or older", bp.Version))}
	}
	if version.Minor(bp.Version)-version.Minor(pinned) > MaxSkew {
		return field.ErrorList{field.Invalid(path, pinned, fmt.Sprintf("a pool may trail its control plane, at %s, by %d minors at most: upgrade the pool first", bp.Version, MaxSkew))}
	}
	if errs := bp.validateParams(bp.paramsAt(bp.Version, nil)); len(errs) > 0 {
		return nil // They are reported once, for the cluster.
	}
	return bp.validateParams(bp.paramsAt(pinned, nil))
}
