package describe

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Owner says who decides the replicas.
type Owner string

// The owners. Only replicas that the TenantCluster owns are put back when someone scales them.
const (
	OwnerTenantCluster Owner = "TenantCluster"
	OwnerAutoscaler    Owner = "Autoscaler"
	OwnerCloud         Owner = "Cloud"
	OwnerAnyone        Owner = "Anyone"
	// OwnerUndeclared is of an object that the TenantCluster does not name: another's, or a pool that is being removed.
	OwnerUndeclared Owner = "Undeclared"
)

// Count is one object that asks for nodes, or a hosted control plane.
type Count struct {
	Pool    string `json:"pool,omitempty"`
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Desired int32  `json:"desired"`
	Ready   int32  `json:"ready"`
	// UpToDate are the machines that need no replacing. It is nil if that is not known.
	UpToDate *int64 `json:"upToDate,omitempty"`
	// Counted is false of what takes no room under the limit.
	Counted bool  `json:"counted"`
	Owner   Owner `json:"owner"`
	// Bounds are this object's share of its pool's.
	Bounds *v1.Autoscaling `json:"bounds,omitempty"`
}

func counts(tenant *v1.TenantCluster, observed *snapshot.Observed) []Count {
	out := []Count{}
	if cp := observed.ControlPlane; cp != nil {
		c := countOf(cp.Object.GetKind(), cp.Object, cp.Replicas, &cp.Ready, cp.Version)
		c.Counted = c.Counted && cp.OnMachines
		c.Owner = ownerOf(tenant.Spec.ControlPlane.Replicas)
		if upToDate, isReported, _ := unstructured.NestedInt64(cp.Object.Object, "status", "upToDateReplicas"); isReported {
			c.UpToDate = &upToDate
		}
		out = append(out, c)
	}
	groups := observed.Groups(tenant)
	for _, workers := range observed.Workers() {
		c := countOf(workers.Key.Kind, workers, workers.Replicas, new(int32(workers.Ready)), workers.Template.Spec.Version)
		c.Pool = workers.GetLabels()[v1.PoolLabel]
		c.describeGroup(workers.Key, tenant, groups)
		out = append(out, c)
	}

	// A MachineSet or a Machine is listed if nothing else counts for it, so that the rows add up to the sum.
	parents := slices.DeleteFunc(observed.Scalables(), func(s limits.Scalable) bool { return s.Kind == limits.KindMachine })
	alone := func(s limits.Scalable) bool {
		others := slices.DeleteFunc(slices.Clone(parents), func(other limits.Scalable) bool { return other.Ref == s.Ref })
		return !s.Controlled && limits.Desired(append(others, s)) > limits.Desired(others)
	}
	for _, set := range observed.MachineSets {
		if alone(limits.NewScalable(limits.KindMachineSet, &set, set.Spec.Replicas)) {
			out = append(out, countOf(limits.KindMachineSet, &set, set.Spec.Replicas, set.Status.ReadyReplicas, set.Spec.Template.Spec.Version))
		}
	}
	for _, machine := range observed.Machines {
		if alone(limits.NewScalable(limits.KindMachine, &machine, nil)) {
			c := countOf(limits.KindMachine, &machine, nil, nil, machine.Spec.Version)
			if conditions.IsTrue(&machine, clusterv1.MachineReadyCondition) {
				c.Ready = 1
			}
			out = append(out, c)
		}
	}
	return out
}

func countOf(kind string, object metav1.Object, desired, ready *int32, version string) Count {
	return Count{
		Kind: kind, Name: object.GetName(), Version: version, Desired: ptr.Deref(desired, 1), Ready: ptr.Deref(ready, 0),
		Counted: object.GetDeletionTimestamp() == nil, Owner: OwnerUndeclared,
	}
}

func (c *Count) describeGroup(key snapshot.Key, tenant *v1.TenantCluster, groups snapshot.Groups) {
	for _, pool := range tenant.Spec.Workers {
		ids := snapshot.DeploymentIDs(&pool)
		if key.GroupKind == snapshot.MachinePoolKind.GroupKind() {
			ids = []snapshot.GroupID{{Pool: pool.Name, IsMachinePool: true}}
		}
		i := slices.IndexFunc(ids, func(id snapshot.GroupID) bool { return groups.Get(id) != nil && groups.Get(id).Key == key })
		if i < 0 {
			continue
		}
		g := groups.Get(ids[i])
		c.Owner = ownerOf(pool.Replicas)
		c.Version = g.OldestVersion()
		c.UpToDate = &g.UpToDate
		if all := pool.Autoscaling; all != nil {
			c.Owner = OwnerAutoscaler
			c.Bounds = &v1.Autoscaling{Min: limits.Share(all.Min, i, len(ids)), Max: limits.Share(all.Max, i, len(ids))}
		}
		if c.Bounds != nil && g.Bounds != nil {
			c.Bounds.Max = int32(g.Bounds.Max) // It may differ from an even share.
		}
		if g.Cloud.Max > 0 {
			c.Owner = OwnerCloud
			c.Desired = int32(g.Counted())
		}
	}
}

func ownerOf(declared *int32) Owner {
	if declared != nil {
		return OwnerTenantCluster
	}
	return OwnerAnyone
}
