package turns

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// RunningNetwork is the network that the cluster came up with, and keeps. It is nil for a cluster that has never run.
// The live Cluster alone cannot say, since a provider may add to its network, and someone may have edited it.
func (in Inputs) RunningNetwork() *clusterv1.ClusterNetwork {
	if in.Cluster == nil || in.Recorded == nil || !snapshot.IsManaged(in.Cluster, in.Tenant.Name) || in.hasNeverRun() {
		return nil
	}
	if kept := in.record().KeptNetwork; kept != nil {
		return kept
	}
	declared := in.Recorded.Spec.ClusterNetwork
	if !blueprint.NetworkHasPlaceholders(declared) {
		return &declared
	}
	// The tenant's params and version are in no record, and may have changed since the network was written.
	return new(snapshot.AppliedNetwork(in.Cluster, in.current().DeclaredNetwork()))
}
