package snapshot

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// AppliedNetwork has each part of the Cluster's network that is still as Tenantry wrote it, and the rest from declared.
func AppliedNetwork(cluster *clusterv1.Cluster, declared clusterv1.ClusterNetwork) clusterv1.ClusterNetwork {
	owned := ownedFields(cluster)
	if owned == nil {
		return declared
	}
	live := cluster.Spec.ClusterNetwork
	if owned.Has(fieldpath.MakePathOrDie("spec", "clusterNetwork", "pods", "cidrBlocks")) {
		declared.Pods = live.Pods
	}
	if owned.Has(fieldpath.MakePathOrDie("spec", "clusterNetwork", "services", "cidrBlocks")) {
		declared.Services = live.Services
	}
	if owned.Has(fieldpath.MakePathOrDie("spec", "clusterNetwork", "serviceDomain")) {
		declared.ServiceDomain = live.ServiceDomain
	}
	return declared
}
