package pace

import (
	"math"
	"slices"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Replicas is the size of one group.
type Replicas struct {
	// Want is what is asked for, and Granted is what the node limit and the quota have room for.
	Want, Granted int64
	// Max is the size to which the group's cloud is asked to grow it, and GrantedMax what there is room for. Both may be 0.
	Max, GrantedMax int64
	// Declared is true if the TenantCluster gives the number, so that Tenantry owns the field.
	Declared bool
	// Initial is true if a group with no declared number is created with Granted, in place of its provider's default.
	Initial bool
	// Inherited is true while Want comes from the pool's predecessor.
	Inherited bool
	// Withheld is true of a group that is not written: a new one with no room to be created at all, a control plane whose
	// new machine type has none, or one that hibernation must leave as it is for now.
	Withheld bool

	// counted is what the limit counts of the group already.
	counted int64
	// held is a cloud's maximum that counts whatever is asked.
	held int64
}

// asked and granted are the nodes that the group is to count as.
func (r Replicas) asked() int64   { return max(r.Want, r.Max, r.held) }
func (r Replicas) granted() int64 { return max(r.Granted, r.GrantedMax, r.held) }

// grant gives the group what it asks for, up to that many nodes.
func (r *Replicas) grant(nodes int64) {
	r.Granted = min(r.Want, nodes)
	r.GrantedMax = min(r.Max, nodes)
}

// Share is the nodes that the group gets, and those that it asks for, as the limit counts them.
func (r Replicas) Share() (granted, asked int64) { return r.granted(), r.asked() }

// lacksMachines is true if there is no room for its replicas, whatever its cloud may add later.
func (r Replicas) lacksMachines() bool { return r.Granted < r.Want }

// CappedByLimit reports whether the node limit or a quota keeps the group smaller than it is asked to be.
func (r Replicas) CappedByLimit() bool { return r.lacksMachines() || r.GrantedMax < r.Max }

// Grows reports whether the group takes more room than it has.
func (r Replicas) Grows() bool { return r.granted() > r.counted }

// ToInherit are the replicas that a successor must reach before its predecessor is deleted, or 0. They outlast
// a scale-down, such as an autoscaler's of machines that never boot, and the removal of a declared number.
func (t Target) ToInherit() int64 {
	switch {
	case t.Predecessor == "":
		return 0
	case t.Replicas.Declared || t.Replicas.Inherited || t.Live == nil:
		return t.Replicas.Want
	}
	return min(t.Live.Inherited, t.Replicas.Want)
}

func controlPlaneReplicas(bp *blueprint.Blueprint, live *snapshot.Group) Replicas {
	r := Replicas{Want: 1}
	if live != nil {
		r.Want = live.Replicas
		r.counted = live.Replicas
	} else if initial := bp.Profile.ControlPlane.InitialReplicas; initial != nil {
		r.Want = int64(*initial)
		r.Initial = true
	}
	if declared := bp.Tenant.Spec.ControlPlane.Replicas; declared != nil {
		r.Want = int64(*declared)
		r.Declared = true
	}
	return r
}

// setReplicas sizes the groups of one pool. predecessor are the groups of the pool that it replaces, if any.
func setReplicas(targets []Target, predecessor []*snapshot.Group, groups snapshot.Groups) {
	pool := targets[0].Pool
	inherited := inheritedReplicas(targets, predecessor)
	for i := range targets {
		t := &targets[i]
		r := &t.Replicas
		if len(predecessor) > 0 {
			t.Predecessor = predecessor[0].ID.Pool
		}
		var hasOrphans bool
		if t.Live != nil {
			r.counted = t.Live.Replicas
		} else if !t.ID.IsMachinePool {
			r.counted, hasOrphans = limits.Outliving(groups.Scalables, t.Name)
		}
		switch {
		case pool.Replicas != nil:
			r.Want = int64(limits.Share(*pool.Replicas, i, len(targets)))
			r.Declared = true
		case t.Live != nil && t.Predecessor != "" && t.Live.Inherited > t.Live.Replicas:
			r.Want = t.Live.Inherited
			r.Inherited = true
		case t.Live != nil:
			r.Want = t.Live.Replicas
		case hasOrphans:
			// The default would scale down the MachineSets that the new MachineDeployment adopts.
			r.Want = r.counted
			r.Initial = true
		case t.Predecessor != "":
			r.Want = inherited[i]
			r.Initial = true
			r.Inherited = true
		case pool.Autoscaling == nil:
			r.Want = 1
		}
		if r.Want < pool.MinReplicas() {
			r.Want = pool.MinReplicas()
			r.Initial = t.Live == nil
		}
	}
	if pool.Autoscaling != nil {
		setBounds(targets, *pool.Autoscaling)
	}
	if t := &targets[0]; pool.HasCloudAutoscaling() {
		t.Replicas.Max = t.Bounds.Max
		t.Replicas.Initial = t.Live == nil // Cluster API would take a default from cluster-autoscaler's annotations alone.
	}
}

// inheritedReplicas keeps the predecessor's machines in their failure domains if the pool has the same ones, and
// otherwise spreads them evenly.
func inheritedReplicas(targets []Target, predecessor []*snapshot.Group) []int64 {
	out := make([]int64, len(targets))
	var total int64
	sameDomains := len(predecessor) == len(targets)
	for _, g := range predecessor {
		replicas := max(g.Replicas, g.Inherited)
		total += replicas
		if i := slices.IndexFunc(targets, func(t Target) bool { return t.ID.FailureDomain == g.ID.FailureDomain }); i >= 0 {
			out[i] = replicas
		} else {
			sameDomains = false
		}
	}
	for i := 0; i < len(out) && !sameDomains; i++ {
		out[i] = int64(limits.Share(int32(min(total, math.MaxInt32)), i, len(out)))
	}
	return out
}
