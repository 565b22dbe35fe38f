package render

import (
	"fmt"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// refuseDowngrade stops a repair that would take a running control plane back, which Kubernetes does not support.
func (r *renderer) refuseDowngrade() error {
	live := r.observed.ControlPlane
	if live == nil || version.Compare(live.Version, r.bp.Version) <= 0 {
		return nil
	}
	// The control plane's status trails its first new Machine.
	begun := slices.ContainsFunc(r.observed.Machines, func(m clusterv1.Machine) bool {
		_, ofControlPlane := m.Labels[clusterv1.MachineControlPlaneLabel]
		return ofControlPlane && m.Spec.Version == live.Version
	})
	if begun || slices.ContainsFunc(live.Running, func(running string) bool { return version.Reached(running, live.Version) }) {
		return fmt.Errorf("spec.version: the control plane already runs %s and cannot go back to %s: set spec.version to %s", live.Version, r.bp.Version, live.Version)
	}
	return nil
}

// waitingPools are those that must keep their version for now. The control plane goes first, then one pool at a time.
func (r *renderer) waitingPools() []string {
	var behind, begun []string
	for _, pool := range r.bp.Pools {
		var isBehind, hasBegun, isRolling bool
		for _, md := range LiveDeployments(r.observed, r.bp.Tenant.Name, &pool.Pool) {
			has := md.Spec.Template.Spec.Version
			isBehind = isBehind || version.Compare(has, string(pool.Version)) < 0
			hasBegun = hasBegun || has == string(pool.Version)
			isRolling = isRolling || r.isTakingVersion(md)
		}
		if isBehind {
			behind = append(behind, pool.Name)
		}
		if isRolling || isBehind && hasBegun {
			begun = append(begun, pool.Name)
		}
	}
	if len(behind) == 0 || !r.controlPlaneUpgraded() {
		return behind
	}
	next := append(begun, behind...)[0]
	return slices.DeleteFunc(behind, func(pool string) bool { return pool == next })
}

// isTakingVersion is true until the new machines are ready, even if the old ones have gone: a bad image must stop at
// one pool. It ends with the rollout, since a kubelet may spell its version so that it never seems to have arrived.
func (r *renderer) isTakingVersion(md *clusterv1.MachineDeployment) bool {
	has := md.Spec.Template.Spec.Version
	return !r.observed.RolledOut(md) && (has == r.bp.Version || version.Compare(r.observed.RunningVersion(md), has) < 0)
}

func (r *renderer) controlPlaneUpgraded() bool {
	live := r.observed.ControlPlane
	return live != nil && len(live.Running) > 0 && version.Reached(live.Running[0], r.bp.Version)
}

// LiveDeployments are a pool's MachineDeployments that exist and are not being deleted.
func LiveDeployments(observed *snapshot.Observed, cluster string, pool *v1.Pool) []*clusterv1.MachineDeployment {
	var out []*clusterv1.MachineDeployment
	for _, domain := range Domains(pool) {
		if md := observed.MachineDeployment(MachineDeploymentName(cluster, pool.Name, domain)); md != nil && md.DeletionTimestamp == nil {
			out = append(out, md)
		}
	}
	return out
}
