package admit

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/quorum"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// MachineToReplace returns the Machine that the TenantCluster's annotation names, or why that may not be deleted.
func MachineToReplace(in turns.Inputs) (machine *clusterv1.Machine, whyNot string) {
	name := in.Tenant.Annotations[v1.ReplaceMachineAnnotation]
	i := slices.IndexFunc(in.Machines, func(m clusterv1.Machine) bool { return m.Name == name })
	if i < 0 || in.Cluster == nil || !snapshot.IsManaged(in.Cluster, in.Tenant.Name) {
		return nil, fmt.Sprintf("cluster %s has no Machine of that name: kubectl get machines lists them, each with its cluster", in.Tenant.Name)
	}
	machine = &in.Machines[i]
	if _, isControlPlane := machine.Labels[clusterv1.MachineControlPlaneLabel]; isControlPlane {
		if quorum.IsReplaceable(machine, in.Tenant, in.Cluster, in.Machines) {
			return machine, ""
		}
		return nil, fmt.Sprintf("Machine %s is of the control plane, and may be in use: ask the platform team to replace it", name)
	}
	if machine.DeletionTimestamp != nil {
		return machine, ""
	}
	switch pool, owner := poolOf(in, name), metav1.GetControllerOfNoCopy(machine); {
	case pool == nil || owner == nil || (owner.Kind != limits.KindMachineSet && owner.Kind != limits.KindMachinePool):
		return nil, fmt.Sprintf("Machine %s belongs to no pool of spec.workers: ask the platform team to replace it", name)
	case !in.CanAddMachines(pool):
		return nil, fmt.Sprintf("the successor of Machine %s could not join, since kubeadm cannot add machines to a pool on an older minor than its control plane: upgrade pool %s", name, pool.Name)
	}
	return machine, ""
}

func poolOf(in turns.Inputs, machine string) *v1.Pool {
	for i := range in.Tenant.Spec.Workers {
		for _, g := range in.Groups.OfPool(&in.Tenant.Spec.Workers[i]) {
			if slices.ContainsFunc(g.Machines, func(m snapshot.Machine) bool { return m.Name == machine }) {
				return &in.Tenant.Spec.Workers[i]
			}
		}
	}
	return nil
}

// machineToReplace checks a new request. A create may be a move or a restore, whose Machines come later.
func (c *clusterValidator) machineToReplace() {
	name := c.Tenant.Annotations[v1.ReplaceMachineAnnotation]
	if name == "" || c.Old == nil || name == c.Old.Annotations[v1.ReplaceMachineAnnotation] {
		return
	}
	path := field.NewPath("metadata", "annotations").Key(v1.ReplaceMachineAnnotation)
	if _, whyNot := MachineToReplace(c.Inputs); whyNot != "" {
		c.refuse(ReasonInvalid, path, "%s", whyNot)
	} else if pause := snapshot.PauseReason(c.Tenant, c.Cluster); pause != "" {
		c.warn(path, "Machine %s stays for as long as %s", name, pause)
	}
}
