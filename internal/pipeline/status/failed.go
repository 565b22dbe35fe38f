package status

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/conditions"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/quorum"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// failedMachine is the stall of a Machine that has failed for good, and that nothing is going to replace. It is nil if there is none.
func (in Input) failedMachine() *stall.Error {
	for i := range in.Observed.Machines {
		m := &in.Observed.Machines[i]
		failure := cmp.Or(snapshot.FailureOf(m), in.Quorum.Failed[m.Name])
		isNotReady := conditions.Has(m, clusterv1.MachineReadyCondition) && !conditions.IsTrue(m, clusterv1.MachineReadyCondition)
		if failure == "" || !isNotReady {
			continue
		}
		// A Machine that is being deleted, or is of a pool that was removed, has no target.
		target, spec := in.targetOf(m)
		if target == nil || isSuperseded(target, m, spec) || awaitsRemediation(target, m) {
			continue
		}
		return stall.New(v1.ReasonMachineFailed, "Machine %s has failed, and nothing replaces it: %s. The cause: %s", m.Name, in.remedy(target, m), failure)
	}
	return nil
}

// targetOf returns the target of a Machine's group, or nil, and what the Machine was created from.
func (in Input) targetOf(m *clusterv1.Machine) (*pace.Target, snapshot.MachineSpec) {
	for i := range in.Step.Targets {
		t := &in.Step.Targets[i]
		if t.Live == nil {
			continue
		}
		if at := slices.IndexFunc(t.Live.Machines, func(member snapshot.Machine) bool { return member.Name == m.Name }); at >= 0 {
			return t, t.Live.Machines[at].Spec
		}
	}
	return nil, snapshot.MachineSpec{}
}

// isSuperseded is true if a rollout or a scale-down is about to delete the Machine.
func isSuperseded(t *pace.Target, m *clusterv1.Machine, spec snapshot.MachineSpec) bool {
	if t.ID.IsControlPlane() {
		return quorum.IsOutdated(m)
	}
	return spec != t.Live.Spec || t.Live.Replicas == 0
}

// awaitsRemediation is true if the group's health check is going to replace the Machine.
func awaitsRemediation(t *pace.Target, m *clusterv1.Machine) bool {
	if t.HealthCheck == nil {
		return false
	}
	if conditions.GetReason(m, clusterv1.MachineOwnerRemediatedCondition) == controlplanev1.KubeadmControlPlaneMachineCannotBeRemediatedReason {
		return false
	}
	if conditions.IsFalse(m, clusterv1.MachineHealthCheckSucceededCondition) {
		// A check that finds too many Machines unhealthy asks their owner for nothing.
		return conditions.IsFalse(m, clusterv1.MachineOwnerRemediatedCondition) || t.HealthCheck.Remediation.TemplateRef.IsDefined()
	}
	waitsForNodeForEver := ptr.Deref(t.HealthCheck.Checks.NodeStartupTimeoutSeconds, 1) == 0
	return m.Status.NodeRef.IsDefined() || !waitsForNodeForEver
}

func (in Input) remedy(t *pace.Target, m *clusterv1.Machine) string {
	const edit = "correct or revert the change that it was built from"
	if t.ID.IsControlPlane() && !quorum.IsReplaceable(m, in.Tenant, in.Observed.Cluster, in.Observed.Machines) {
		return edit + ", or ask the platform team to delete it"
	}
	return fmt.Sprintf("%s, or try again with the annotation %s=%s on the TenantCluster", edit, v1.ReplaceMachineAnnotation, m.Name)
}
