package blueprint

import (
	"cmp"
	"maps"
	"slices"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// WithDefaults returns a pool as it is built: with the defaults of its machine type and of the profile, and with its
// type's labels and taints. It shares memory with its arguments.
func WithDefaults(profile *v1.TenantProfileSpec, pool v1.Pool) v1.Pool {
	machineType := PoolMachineType(profile, &pool)
	merged := mergeDefaults(v1.PoolDefaults{Rollout: pool.Rollout, Deletion: pool.Deletion, MinReadySeconds: pool.MinReadySeconds}, defaultsOf(profile, machineType))
	pool.Rollout = merged.Rollout
	pool.Deletion = merged.Deletion
	pool.MinReadySeconds = merged.MinReadySeconds
	if machineType == nil {
		return pool
	}
	pool.MachineType = machineType.Name
	if machineType.MachinePool != nil {
		pool.Rollout = v1.PoolRollout{} // The profile's defaults are for its MachineDeployments.
	}
	pool.Labels = overlay(machineType.Labels, pool.Labels)
	if len(machineType.Taints) > 0 {
		own := slices.DeleteFunc(slices.Clone(pool.Taints), func(taint v1.Taint) bool { return hasTaint(machineType.Taints, taint) })
		pool.Taints = slices.Concat(machineType.Taints, own)
	}
	return pool
}

func defaultsOf(profile *v1.TenantProfileSpec, machineType *v1.MachineType) v1.PoolDefaults {
	if machineType == nil {
		return profile.PoolDefaults
	}
	return mergeDefaults(machineType.PoolDefaults, profile.PoolDefaults)
}

// mergeDefaults fills in, field by field, what first omits.
func mergeDefaults(first, second v1.PoolDefaults) v1.PoolDefaults {
	first.Rollout.MaxSurge = cmp.Or(first.Rollout.MaxSurge, second.Rollout.MaxSurge)
	first.Rollout.MaxUnavailable = cmp.Or(first.Rollout.MaxUnavailable, second.Rollout.MaxUnavailable)
	first.Deletion.NodeDrainTimeoutSeconds = cmp.Or(first.Deletion.NodeDrainTimeoutSeconds, second.Deletion.NodeDrainTimeoutSeconds)
	first.Deletion.NodeVolumeDetachTimeoutSeconds = cmp.Or(first.Deletion.NodeVolumeDetachTimeoutSeconds, second.Deletion.NodeVolumeDetachTimeoutSeconds)
	first.Deletion.NodeDeletionTimeoutSeconds = cmp.Or(first.Deletion.NodeDeletionTimeoutSeconds, second.Deletion.NodeDeletionTimeoutSeconds)
	first.Deletion.Order = cmp.Or(first.Deletion.Order, second.Deletion.Order)
	first.MinReadySeconds = cmp.Or(first.MinReadySeconds, second.MinReadySeconds)
	first.Remediation = cmp.Or(first.Remediation, second.Remediation)
	first.Metadata.Labels = overlay(first.Metadata.Labels, second.Metadata.Labels)
	first.Metadata.Annotations = overlay(first.Metadata.Annotations, second.Metadata.Annotations)
	if len(first.ReadinessGates) == 0 {
		first.ReadinessGates = second.ReadinessGates
	}
	if len(first.MachineTaints) == 0 {
		first.MachineTaints = second.MachineTaints
	}
	return first
}

// overlay returns the entries of both maps, and top's where both have the key.
func overlay[M ~map[string]V, V any](top, bottom M) M {
	if len(top) == 0 {
		return bottom
	}
	out := make(M, len(top)+len(bottom))
	maps.Copy(out, bottom)
	maps.Copy(out, top)
	return out
}

// hasTaint compares key and effect, which identify a taint.
func hasTaint(taints []v1.Taint, taint v1.Taint) bool {
	return slices.ContainsFunc(taints, func(other v1.Taint) bool { return other.Key == taint.Key && other.Effect == taint.Effect })
}
