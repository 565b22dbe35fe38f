package model

import (
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/encoding/digest"
)

// controlPlane is nil for a cluster that has none.
func (w *world) controlPlane(cluster string) *entry {
	return w.find(controlPlaneKind, namespaces[cluster], cluster)
}

// reconcileControlPlane adds or deletes one machine at a time, and adds first, as KubeadmControlPlane does.
func (w *world) reconcileControlPlane(cluster string) {
	controlPlane := w.controlPlane(cluster)
	if controlPlane == nil {
		return
	}
	wanted := controlPlane.text("spec", "version")
	madeFrom := digest.Of(wanted, controlPlane.field("spec", "machineTemplate", "spec", "infrastructureRef"), controlPlane.field("spec", "kubeadmConfigSpec"))
	isUpToDate := func(m *clusterv1.Machine) bool { return m.Annotations[madeFromAnnotation] == madeFrom }

	machines := w.machines(cluster, isControlPlane)
	outdated := slices.DeleteFunc(slices.Clone(machines), isUpToDate)
	if passesPreflight := count(machines, isReady) == len(machines); passesPreflight {
		switch {
		case len(machines) < controlPlane.replicas()+min(1, len(outdated)):
			w.createMachine(controlPlane, clusterv1.MachineTemplateSpec{
				ObjectMeta: clusterv1.ObjectMeta{Labels: map[string]string{
					clusterv1.ClusterNameLabel: cluster, clusterv1.MachineControlPlaneLabel: "", clusterv1.MachineControlPlaneNameLabel: cluster,
				}},
				Spec: clusterv1.MachineSpec{ClusterName: cluster, Version: wanted},
			}, madeFrom)
		case len(outdated) > 0:
			w.deleteMachine(outdated[0], replaced)
		case len(machines) > controlPlane.replicas():
			w.deleteMachine(machines[0], scaledDown)
		}
	}

	machines = w.machines(cluster, isControlPlane)
	isInitialized := slices.ContainsFunc(machines, hasNode)
	status := replicaCounts(machines, isUpToDate)
	if isInitialized {
		status["version"] = joinedVersions(machines)[0]
	}
	w.setStatus(controlPlane, withAvailability(status, isInitialized))
	w.setStatus(w.cluster(cluster), withAvailability(map[string]any{}, isInitialized))
}

// joinedVersions are those of the machines that have a Node, the oldest first. The model's versions sort as text.
func joinedVersions(machines []*clusterv1.Machine) []string {
	var versions []string
	for _, m := range machines {
		if hasNode(m) {
			versions = append(versions, m.Spec.Version)
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// replicaCounts counts the machines that are being deleted too, as Cluster API does.
func replicaCounts(machines []*clusterv1.Machine, isUpToDate func(*clusterv1.Machine) bool) map[string]any {
	var versions []any
	for _, version := range joinedVersions(machines) {
		versions = append(versions, map[string]any{"version": version})
	}
	return map[string]any{
		"replicas": int64(len(machines)), "readyReplicas": int64(count(machines, isReady)), "availableReplicas": int64(count(machines, isReady)),
		"upToDateReplicas": int64(count(machines, isUpToDate)), "versions": versions,
	}
}

func withAvailability(status map[string]any, isInitialized bool) map[string]any {
	available := "False"
	if isInitialized {
		available = "True"
	}
	status["initialization"] = map[string]any{"controlPlaneInitialized": isInitialized}
	status["conditions"] = []any{map[string]any{"type": clusterv1.AvailableCondition, "status": available}}
	return status
}
