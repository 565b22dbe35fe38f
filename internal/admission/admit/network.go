package admit

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// asksForOtherNetwork reports whether an edit changes the declared network, other than back to the one that runs.
func asksForOtherNetwork(before, after *blueprint.Blueprint) bool {
	asked := after.DeclaredNetwork()
	isRunning := before.KeptNetwork != nil && equality.Semantic.DeepEqual(*before.KeptNetwork, asked)
	return !isRunning && !equality.Semantic.DeepEqual(before.DeclaredNetwork(), asked)
}

// network refuses params that ask a running cluster for another network. One that comes with a version must not keep
// the cluster from being upgraded.
func (c *clusterValidator) network(before, after *blueprint.Blueprint) {
	if before == nil || after == nil || c.RunningNetwork() == nil || !asksForOtherNetwork(before, after) {
		return
	}
	if equality.Semantic.DeepEqual(c.Old.Spec.Params, c.Tenant.Spec.Params) {
		c.warn(specPath, "a new cluster would get another clusterNetwork from this, but a running one keeps its own")
		return
	}
	c.refuse(ReasonInvalid, paramsPath, "this gives another clusterNetwork, which a running cluster cannot take: keep the values, or create another TenantCluster")
}

// keptNetworks counts the running clusters to which an edit of a profile or a namespace's params gives another network.
type keptNetworks struct{ clusters int64 }

// keep returns the inputs after the edit as the cluster will be built from them.
func (k *keptNetworks) keep(before, after blueprint.Inputs) blueprint.Inputs {
	if !snapshot.WasInitialized(after.Tenant) {
		return after
	}
	after = after.KeepingNetwork(new(before.DeclaredNetwork()))
	if after.KeptNetwork != nil {
		k.clusters++
	}
	return after
}

func (k *keptNetworks) report(v *verdict) {
	if k.clusters > 0 {
		v.warn(specPath, "only new clusters get this clusterNetwork: it does not change in %s", plural(k.clusters, "running cluster"))
	}
}
