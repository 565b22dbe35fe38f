package pace

import "github.com/tenantry-io/tenantry/internal/pipeline/blueprint"

// A cloud grows a pool before anyone is asked. So its MachinePool records a maximum before the provider's object gets
// it, and goes on recording it until that object has a lower one.

// holdCloudMax keeps counted what the providers' objects still allow.
func (s *Decision) holdCloudMax() {
	for i := range s.Targets {
		t := &s.Targets[i]
		if t.Live == nil {
			continue
		}
		cloud := t.Live.Cloud
		t.Replicas.held = min(cloud.ProviderMax, cloud.Max)
		// A pool that records a maximum counts as its instances too, so one that is larger shrinks first.
		if cloud.Max == 0 && !cloud.IsForeign && t.Live.Current > t.Replicas.Max {
			t.Replicas.Max = 0
		}
	}
}

// CloudMax is the maximum that a MachinePool is to record, or 0.
func (t Target) CloudMax() int64 { return max(t.Replicas.GrantedMax, t.Replicas.held) }

// IsScaledByCloud reports whether the cloud is to choose the size now. A new, woken or renamed pool is first brought to
// the size that it is owed: a cloud would start it at its minimum.
func (t Target) IsScaledByCloud() bool {
	g := t.Live
	if t.admittedMax() == 0 {
		return false
	}
	hasItsSize := g.Observed && g.Replicas == t.Replicas.Want && g.Current == t.Replicas.Want && t.Predecessor == ""
	return g.Cloud.IsOn || g.Cloud.IsForeign || hasItsSize
}

// admittedMax is the most that the provider's object may be given now. One that is being adopted has its maximum already.
func (t Target) admittedMax() int64 {
	switch {
	case t.Live == nil:
		return 0
	case t.Live.Cloud.IsForeign:
		return t.Replicas.GrantedMax
	}
	return min(t.Replicas.GrantedMax, t.Live.Cloud.Max)
}

// HasStaleReplicas is true if a number that the cloud has left behind in the spec would resize the pool, or be counted.
func (t Target) HasStaleReplicas() bool {
	if t.Live == nil || !t.Live.Cloud.IsOn {
		return false
	}
	if t.IsScaledByCloud() {
		return t.Live.Cloud.SpecReplicas > max(t.Replicas.Granted, t.Replicas.GrantedMax)
	}
	return t.Live.Cloud.SpecReplicas != t.Replicas.Granted
}

// PoolSize is what the provider's object of a MachinePool is to be told.
func (t Target) PoolSize() blueprint.PoolSize {
	if t.IsScaledByCloud() {
		upper := t.admittedMax()
		return blueprint.PoolSize{Min: min(t.Bounds.Min, upper), Max: upper, Autoscaled: true}
	}
	// The cloud must accept any size that cluster-autoscaler gives the MachinePool.
	granted := t.Replicas.Granted
	if t.HasAutoscaler() {
		return blueprint.PoolSize{Min: min(t.Pool.MinReplicas(), granted), Max: max(1, granted, t.Bounds.Max)}
	}
	return blueprint.PoolSize{Min: granted, Max: max(1, granted)}
}

// HasAutoscaler reports whether the group's bounds are for cluster-autoscaler.
func (t Target) HasAutoscaler() bool { return t.Bounds != nil && !t.Pool.HasCloudAutoscaling() }
