package snapshot

import (
	"slices"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// MachineDeployment returns the one of that name, or nil.
func (o *Observed) MachineDeployment(name string) *clusterv1.MachineDeployment {
	for i := range o.MachineDeployments {
		if o.MachineDeployments[i].Name == name {
			return &o.MachineDeployments[i]
		}
	}
	return nil
}

// outdatedSets are the MachineDeployment's MachineSets that still hold machines of an earlier template.
// The MachineDeployment's own counts trail a change of its template, so they cannot tell.
func (o *Observed) outdatedSets(md *clusterv1.MachineDeployment) []*clusterv1.MachineSet {
	var out []*clusterv1.MachineSet
	want := &md.Spec.Template.Spec
	for i := range o.MachineSets {
		set := &o.MachineSets[i]
		if set.Labels[clusterv1.MachineDeploymentNameLabel] != md.Name ||
			ptr.Deref(set.Spec.Replicas, 0) == 0 && ptr.Deref(set.Status.Replicas, 0) == 0 {
			continue
		}
		has := &set.Spec.Template.Spec
		if has.Version != want.Version || has.InfrastructureRef != want.InfrastructureRef || has.Bootstrap.ConfigRef != want.Bootstrap.ConfigRef {
			out = append(out, set)
		}
	}
	return out
}

// RunningVersion is the oldest version among the MachineDeployment and its machines.
func (o *Observed) RunningVersion(md *clusterv1.MachineDeployment) string {
	versions := []string{md.Spec.Template.Spec.Version}
	for _, set := range o.outdatedSets(md) {
		versions = append(versions, set.Spec.Template.Spec.Version)
	}
	for _, reported := range md.Status.Versions {
		versions = append(versions, reported.Version)
	}
	return slices.MinFunc(versions, version.Compare)
}

// RolledOut reports whether the MachineDeployment has exactly the machines that its spec asks for, all ready.
func (o *Observed) RolledOut(md *clusterv1.MachineDeployment) bool {
	want := ptr.Deref(md.Spec.Replicas, 1)
	return md.DeletionTimestamp == nil && !ComingUp(md) && len(o.outdatedSets(md)) == 0 &&
		ptr.Deref(md.Status.Replicas, 0) == want && ptr.Deref(md.Status.UpToDateReplicas, 0) == want
}

// ComingUp reports whether the MachineDeployment may have fewer ready machines than it asks for.
func ComingUp(md *clusterv1.MachineDeployment) bool {
	return md.Status.ObservedGeneration < md.Generation || ptr.Deref(md.Status.ReadyReplicas, 0) < ptr.Deref(md.Spec.Replicas, 1)
}
