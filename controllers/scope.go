package controllers

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Scope is the part of a fleet that one manager reconciles. The zero value is all of it. Every manager still reads
// all of it, since limits, names and turns are checked across the fleet.
type Scope struct {
	Namespace   string
	WatchFilter string
}

// Includes reports whether a TenantCluster is in the scope.
func (s Scope) Includes(tenant client.Object) bool {
	return s.includesNamespace(tenant.GetNamespace()) && (s.WatchFilter == "" || tenant.GetLabels()[clusterv1.WatchLabel] == s.WatchFilter)
}

func (s Scope) includesNamespace(namespace string) bool {
	return s.Namespace == "" || s.Namespace == namespace
}
