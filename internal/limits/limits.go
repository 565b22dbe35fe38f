// Package limits is the arithmetic of node limits and quotas. It is pure, and imports only the API and quantities.
package limits

import (
	"fmt"
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// RefusalCause marks, in the details of an API error, growth that was refused for the node limit.
const RefusalCause metav1.CauseType = "NodeLimit"

// Limit is what bounds one cluster.
type Limit struct {
	// Nodes is nil if there is no limit.
	Nodes *int32
	// Source names the object that Nodes comes from.
	Source string
	// Surge is the most that one MachineDeployment may ask for, or nil. It always comes from the TenantProfile.
	Surge *int32
}

// InForce returns the limit for a profile's clusters in one namespace. Either argument may be nil.
func InForce(parent *v1.TenantProfile, namespaced *v1.NamespacedTenantProfile) Limit {
	var limit Limit
	if parent != nil {
		limit = Limit{Nodes: parent.Spec.Limits.MaxNodesTotal, Source: "TenantProfile " + parent.Name, Surge: parent.Spec.Limits.MaxSurge}
	}
	if namespaced == nil || namespaced.Spec.Limits.MaxNodesTotal == nil {
		return limit
	}
	if own := namespaced.Spec.Limits.MaxNodesTotal; namespaced.Spec.ExceedParent || limit.Allows(int64(*own)) {
		limit.Nodes = own
		limit.Source = fmt.Sprintf("NamespacedTenantProfile %s/%s", namespaced.Namespace, namespaced.Name)
	}
	return limit
}

// Allows reports whether a cluster may have that many nodes.
func (l Limit) Allows(nodes int64) bool {
	return l.Nodes == nil || nodes <= int64(*l.Nodes)
}

// Room is how many nodes a cluster of that size may add.
func (l Limit) Room(nodes int64) int64 {
	if l.Nodes == nil {
		return math.MaxInt64
	}
	return max(0, int64(*l.Nodes)-nodes)
}

// Below reports whether this limit allows fewer nodes than the other.
func (l Limit) Below(other Limit) bool {
	return l.Nodes != nil && (other.Nodes == nil || *l.Nodes < *other.Nodes)
}

// String says who allows how many, as part of a sentence.
func (l Limit) String() string {
	if l.Nodes == nil {
		return "there is no limit"
	}
	return fmt.Sprintf("%s allows %d", l.Source, *l.Nodes)
}

// PoolMinimum is the fewest nodes that a pool can count as. Its machine type may be nil.
func PoolMinimum(pool *v1.Pool, machineType *v1.MachineType) int64 {
	isMachinePool := machineType != nil && machineType.MachinePool != nil
	switch {
	case pool.Replicas != nil:
		return int64(*pool.Replicas)
	case pool.Autoscaling != nil && isMachinePool && machineType.MachinePool.CloudAutoscaling:
		return int64(pool.Autoscaling.Max)
	case pool.Autoscaling != nil:
		return int64(pool.Autoscaling.Min)
	case isMachinePool:
		return int64(max(1, machineType.MachinePool.MinReplicas))
	}
	// Cluster API's default is 1 for each MachineDeployment.
	return int64(max(1, len(pool.FailureDomains)))
}

// Share is the part of a pool's replicas that falls to one of several failure domains. The first ones take the remainder.
func Share(total int32, index, domains int) int32 {
	share := total / int32(domains)
	if int32(index) < total%int32(domains) {
		share++
	}
	return share
}

// Surge is how many machines a rollout of that many replicas may add, as Cluster API works it out.
func Surge(maxSurge *intstr.IntOrString, replicas int32) int64 {
	// Cluster API refuses a value that does not parse.
	surge, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(maxSurge, intstr.FromInt32(1)), int(replicas), true)
	return int64(surge)
}

// PoolSurge is the largest surge that one of a pool's MachineDeployments can come to.
func PoolSurge(pool *v1.Pool, limit Limit) int64 {
	largest := ptr.Deref(limit.Nodes, 1)
	domains := max(1, len(pool.FailureDomains))
	switch {
	case pool.Replicas != nil:
		largest = Share(*pool.Replicas, 0, domains)
	case pool.Autoscaling != nil:
		largest = Share(pool.Autoscaling.Max, 0, domains)
	}
	return Surge(pool.Rollout.MaxSurge, largest)
}

// Overflows reports whether Cluster API's sum of replicas and surge passes an int32, so that no rollout would start.
func Overflows(maxSurge *intstr.IntOrString, replicas int64) bool {
	return replicas+Surge(maxSurge, int32(replicas)) > math.MaxInt32
}
