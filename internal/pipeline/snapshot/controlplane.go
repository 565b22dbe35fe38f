package snapshot

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// ControlPlane is a live control plane of any kind.
type ControlPlane struct {
	controlplane.State
	Object     *unstructured.Unstructured
	OnMachines bool
}

// MachineTemplateKey names its machine template, in whichever form the reference is. It is zero if there is none.
func (c *ControlPlane) MachineTemplateKey() Key {
	ref := controlplane.MachineTemplateRef(c.Object)
	kind := (&unstructured.Unstructured{Object: ref}).GroupVersionKind().GroupKind()
	if group, isSet := ref["apiGroup"].(string); isSet {
		kind.Group = group
	}
	return Key{GroupKind: kind, Name: c.MachineTemplate}
}

func (o *Observed) controlPlaneGroup(wasInitialized bool) *Group {
	cp := o.ControlPlane
	g := &Group{
		Key: KeyOf(cp.Object), ResourceVersion: cp.Object.GetResourceVersion(), Deleting: cp.Object.GetDeletionTimestamp() != nil, Hosted: !cp.OnMachines,
		Spec: MachineSpec{Version: cp.Version, Machine: Key{Name: cp.MachineTemplate}}, BareVersion: cp.BareVersion,
		Replicas: int64(ptr.Deref(cp.Replicas, 1)), Ready: int64(cp.Ready), Observed: true, RolledOut: cp.Pending == "", Refused: cp.Refused,
	}
	g.Current, _, _ = unstructured.NestedInt64(cp.Object.Object, "status", "replicas")
	g.Capacity = limits.CapacityOf(cp.Object)
	g.MayHaveOlderMachines = !g.RolledOut
	g.IsReplacing = cp.OnMachines && cp.MayBeOutdated

	var machines []*clusterv1.Machine
	running := slices.Clone(cp.Running)
	for i := range o.Machines {
		// A Machine is there well before the control plane reports its version.
		if _, isMember := o.Machines[i].Labels[clusterv1.MachineControlPlaneLabel]; isMember {
			machines = append(machines, &o.Machines[i])
			running = append(running, o.Machines[i].Spec.Version)
		}
	}
	g.Running = spelledAs(cp.Version, running)
	g.setMachines(machines, clusterv1.OldestMachineSetDeletionOrder, func(m *clusterv1.Machine) MachineSpec { return MachineSpec{Version: m.Spec.Version} })
	g.Cause = cmp.Or(g.Cause, cp.Cause)

	switch {
	case len(machines) > 0:
	case len(g.Running) == 0 && wasInitialized:
		g.Joined = []string{cp.Version} // A restore has dropped its status.
	default:
		g.Joined = g.Running
	}
	return g
}
