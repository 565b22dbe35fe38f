package quorum

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

var kubeadmKind = schema.GroupKind{Group: controlplanev1.GroupVersion.Group, Kind: "KubeadmControlPlane"}

func isKubeadm(key snapshot.Key) bool { return key.GroupKind == kubeadmKind }

// ControlPlaneMachines returns pointers into the list.
func ControlPlaneMachines(all []clusterv1.Machine) []*clusterv1.Machine {
	var machines []*clusterv1.Machine
	for i := range all {
		if _, isMember := all[i].Labels[clusterv1.MachineControlPlaneLabel]; isMember {
			machines = append(machines, &all[i])
		}
	}
	return machines
}

// IsReplaceable reports whether a Machine of the control plane can be deleted at no loss: it is KubeadmControlPlane's, and never served.
func IsReplaceable(m *clusterv1.Machine, tenant *v1.TenantCluster, cluster *clusterv1.Cluster, all []clusterv1.Machine) bool {
	owner := metav1.GetControllerOfNoCopy(m)
	if owner == nil || owner.Kind != kubeadmKind.Kind || hasNodeRef(m) {
		return false
	}
	machines := ControlPlaneMachines(all)
	if slices.ContainsFunc(machines, func(other *clusterv1.Machine) bool { return hasNodeRef(other) && other.DeletionTimestamp == nil }) {
		return !snapshot.HasNode(m)
	}
	// Until a control plane is up, Cluster API looks for no Node. Only its provider can tell that the first machine has none.
	cameUp := snapshot.WasInitialized(tenant) || ptr.Deref(cluster.Status.Initialization.ControlPlaneInitialized, false)
	return !cameUp && len(machines) == 1 && snapshot.FailureOf(m) != ""
}

// decideNodeless deletes a replaceable Machine that is no longer asked for, and reports one that will get no Node.
// KubeadmControlPlane takes no step while a Machine lacks a Node, unless that very Machine is the next to go.
func (d *decider) decideNodeless(m *clusterv1.Machine) {
	hasJoinedEtcd := len(d.etcd.unmatched) > 0 || d.etcd.hasUnstarted
	if !d.isUnwanted(m) {
		if hasJoinedEtcd && d.hasPassed(d.etcd.since.Add(nodeTimeout)) {
			d.recordFailure(m)
		}
		return
	}
	// One that is only slow is left to finish, as KubeadmControlPlane would leave it.
	if d.mayDelete() && (hasJoinedEtcd || snapshot.FailureOf(m) != "" || d.hasPassed(bootDeadline(m))) {
		d.Delete = m
	}
}

func (d *decider) recordFailure(m *clusterv1.Machine) {
	cause := "its etcd member has joined, and no Node has followed within %.0f minutes, as when the API server exits on a bad flag"
	if d.etcd.hasUnstarted {
		cause = "its etcd member was added, and has not started within %.0f minutes"
	}
	if d.Failed == nil {
		d.Failed = map[string]string{}
	}
	d.Failed[m.Name] = fmt.Sprintf(cause, nodeTimeout.Minutes())
}

// isUnwanted is true of a Machine of an earlier spec, and of one that is left over from a scale-up that was taken back.
func (d *decider) isUnwanted(m *clusterv1.Machine) bool {
	isSurplus := len(d.machines) > int(ptr.Deref(d.Observed.ControlPlane.Replicas, 1))
	return IsOutdated(m) || (isSurplus && !slices.ContainsFunc(d.machines, IsOutdated))
}

// mayDelete waits until KubeadmControlPlane has seen its spec. It updates kubeadm's ConfigMap only while a Machine is outdated.
func (d *decider) mayDelete() bool {
	controlPlane := d.Observed.ControlPlane.Object
	observed, _, _ := unstructured.NestedInt64(controlPlane.Object, "status", "observedGeneration")
	// With no API server to reach, KubeadmControlPlane never finishes a reconcile of a changed spec.
	hasSeenSpec := observed >= controlPlane.GetGeneration() || len(d.machines) == 1
	isDeleting := slices.ContainsFunc(d.machines, func(m *clusterv1.Machine) bool { return m.DeletionTimestamp != nil })
	return hasSeenSpec && !isDeleting && snapshot.PauseReason(d.Tenant, d.Observed.Cluster) == ""
}

// IsOutdated reports whether KubeadmControlPlane means to replace the Machine.
func IsOutdated(m *clusterv1.Machine) bool {
	return conditions.GetReason(m, clusterv1.MachineUpToDateCondition) == clusterv1.MachineNotUpToDateReason
}
