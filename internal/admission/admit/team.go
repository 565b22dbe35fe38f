package admit

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/schedule"
)

// Team is a namespace's TenantClusters and their profiles, by name. A cluster whose profile is missing counts as nothing.
type Team struct {
	Tenants  []*v1.TenantCluster
	Profiles map[string]*v1.TenantProfile
	Quota    limits.Quota
	// Now tells which clusters are asleep.
	Now time.Time
}

// machines are some machines of one type: a control plane's, or a pool's.
type machines struct {
	count       int64
	machineType *v1.MachineType
	// pool is the index in spec.workers, or -1 for the control plane.
	pool int
}

func (m machines) capacity() limits.Amounts { return limits.AmountsOf(m.machineType.Capacity) }

// declared splits blueprint.MinimumNodes by machine type. It leaves out the types that the profile does not offer.
func (t Team) declared(tenant *v1.TenantCluster) []machines {
	if tenant == nil || t.Profiles[tenant.Spec.Profile] == nil {
		return nil
	}
	profile := &t.Profiles[tenant.Spec.Profile].Spec
	all := []machines{{int64(ptr.Deref(tenant.Spec.ControlPlane.Replicas, 1)), blueprint.ControlPlaneMachineType(profile, tenant), -1}}
	for i := range tenant.Spec.Workers {
		pool := &tenant.Spec.Workers[i]
		all = append(all, machines{blueprint.PoolMinimum(profile, pool), blueprint.PoolMachineType(profile, pool), i})
	}
	return slices.DeleteFunc(all, func(m machines) bool { return m.machineType == nil })
}

// minimum are the fewest machines that a cluster can ask for now. One that is asleep has only its control plane.
func (t Team) minimum(tenant *v1.TenantCluster) []machines {
	asleep := schedule.Asleep(tenant.Spec.Hibernation, t.Now)
	return slices.DeleteFunc(t.declared(tenant), func(m machines) bool { return asleep && m.pool >= 0 })
}

// reported are the machines that the cluster's status counts. That is only for a warning: before a namespace has a quota,
// no object records its capacity.
func (t Team) reported(tenant *v1.TenantCluster) []machines {
	if tenant.Status.Nodes == nil {
		return nil
	}
	desired := map[string]int64{}
	rest := tenant.Status.Nodes.Desired
	for _, pool := range tenant.Status.Workers {
		desired[pool.Name] = pool.Desired
		rest = rest - pool.Desired
	}
	all := t.declared(tenant)
	for i, m := range all {
		all[i].count = max(0, rest)
		if m.pool >= 0 {
			all[i].count = desired[tenant.Spec.Workers[m.pool].Name]
		}
	}
	return all
}

// use gives each cluster's amount of a resource.
func (t Team) use(name corev1.ResourceName, of func(*v1.TenantCluster) []machines) map[string]int64 {
	out := map[string]int64{}
	for _, tenant := range Living(t.Tenants) {
		out[tenant.Name] = amountOf(name, of(tenant))
	}
	return out
}

func amountOf(name corev1.ResourceName, all []machines) (sum int64) {
	for _, m := range all {
		sum += m.capacity().Of(name, m.count)
	}
	return min(sum, limits.MaxAmount)
}

func (t Team) typesWithoutCapacity() []string {
	var names []string
	for _, tenant := range Living(t.Tenants) {
		for _, m := range t.declared(tenant) {
			if len(m.machineType.Capacity) == 0 {
				names = append(names, m.machineType.Name+" of TenantProfile "+tenant.Spec.Profile)
			}
		}
	}
	return names
}
