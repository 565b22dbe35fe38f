package status

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// startingReasons are those of a cluster that waits for Cluster API, with nothing wrong.
var startingReasons = []string{v1.ReasonWaitingForControlPlane, v1.ReasonWaitingForWorkers, v1.ReasonWaitingForCluster}

// OnlyProgress reports whether two statuses are of a cluster that is still being provisioned, and differ in nothing but
// how far its machines have come.
func OnlyProgress(before, after *v1.TenantClusterStatus) bool {
	return before.Provisioning && equality.Semantic.DeepEqual(withoutProgress(before), withoutProgress(after))
}

func withoutProgress(status *v1.TenantClusterStatus) *v1.TenantClusterStatus {
	s := status.DeepCopy()
	s.Version = ""
	s.ControlPlaneEndpoint = clusterv1.APIEndpoint{}
	if s.Nodes != nil {
		s.Nodes.Ready = 0
		s.Nodes.Current = 0
	}
	for i := range s.Workers {
		s.Workers[i].Ready = 0
		s.Workers[i].UpToDate = 0
	}
	for i := range s.Conditions {
		if c := &s.Conditions[i]; slices.Contains(startingReasons, c.Reason) {
			c.Reason = ""
			c.Message = ""
		}
	}
	return s
}
