package model

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// machineSet is a MachineSet while its MachineDeployment is reconciled.
type machineSet struct {
	*clusterv1.MachineSet
	// wanted is what its spec.replicas is to be. The other counts are those of its status.
	wanted, existing, available int
}

func (w *world) reconcileDeployments(cluster string) {
	for _, deployment := range w.of(cluster, deploymentKind) {
		if deployment.GetDeletionTimestamp() != nil {
			w.finalizeDeployment(deployment)
		} else {
			w.reconcileDeployment(deployment)
		}
	}
}

func (w *world) machinesOf(group *entry) []*clusterv1.Machine {
	label := clusterv1.MachineDeploymentNameLabel
	if kindOf(group.Object) == poolKind {
		label = clusterv1.MachinePoolNameLabel
	}
	return w.machines(group.cluster, func(m *clusterv1.Machine) bool { return m.Labels[label] == group.key.Name })
}

func (w *world) machinesOfSet(set *clusterv1.MachineSet) []*clusterv1.Machine {
	return w.machines(set.Spec.ClusterName, func(m *clusterv1.Machine) bool { return m.Labels[clusterv1.MachineSetNameLabel] == set.Name })
}

// setsOf are a MachineDeployment's MachineSets, the oldest first.
func (w *world) setsOf(deployment *entry) []*machineSet {
	var sets []*machineSet
	for _, e := range w.of(deployment.cluster, machineSetKind) {
		if set := typed[clusterv1.MachineSet](e); set.Labels[clusterv1.MachineDeploymentNameLabel] == deployment.key.Name {
			machines := w.machinesOfSet(set)
			sets = append(sets, &machineSet{MachineSet: set, wanted: int(*set.Spec.Replicas), existing: len(machines), available: count(machines, isReady)})
		}
	}
	return sets
}

// finalizeDeployment deletes all the Machines at once.
func (w *world) finalizeDeployment(deployment *entry) {
	machines := w.machinesOf(deployment)
	for _, m := range machines {
		w.deleteMachine(m, scaledDown)
	}
	if len(machines) > 0 {
		return
	}
	for _, set := range w.setsOf(deployment) {
		w.remove(set.MachineSet)
	}
	w.remove(deployment.Object)
}

func (w *world) reconcileDeployment(deployment *entry) {
	var spec clusterv1.MachineDeploymentSpec
	utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(deployment.field("spec").(map[string]any), &spec))
	isCurrent := func(machine *clusterv1.MachineSpec) bool {
		wanted := &spec.Template.Spec
		return machine.Version == wanted.Version && machine.InfrastructureRef == wanted.InfrastructureRef && machine.Bootstrap.ConfigRef == wanted.Bootstrap.ConfigRef
	}

	old := w.setsOf(deployment)
	var current *machineSet
	if i := slices.IndexFunc(old, func(set *machineSet) bool { return isCurrent(&set.Spec.Template.Spec) }); i >= 0 {
		current = old[i]
		old = slices.Delete(old, i, i+1)
	} else {
		current = w.newSet(deployment, spec.Template)
	}
	planRollingUpdate(&spec, current, old)

	w.reconcileSet(current, spec.Template, scaledDown)
	isComplete := current.available == int(*spec.Replicas) && len(w.machinesOf(deployment)) == current.available
	for _, set := range old {
		if isComplete && set.wanted == 0 {
			w.remove(set.MachineSet)
		} else {
			w.reconcileSet(set, spec.Template, replaced)
		}
	}
	w.setStatus(deployment, replicaCounts(w.machinesOf(deployment), func(m *clusterv1.Machine) bool { return isCurrent(&m.Spec) }))
}

func (w *world) newSet(deployment *entry, template clusterv1.MachineTemplateSpec) *machineSet {
	return &machineSet{MachineSet: &clusterv1.MachineSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: deployment.key.Namespace, Name: fmt.Sprintf("%s-%05d", deployment.key.Name, w.version),
			Labels:          map[string]string{clusterv1.ClusterNameLabel: deployment.cluster, clusterv1.MachineDeploymentNameLabel: deployment.key.Name},
			OwnerReferences: controlledBy(deployment),
		},
		Spec: clusterv1.MachineSetSpec{ClusterName: deployment.cluster, Template: template},
	}}
}

// planRollingUpdate sizes the MachineSets by the rules of Cluster API's rollout planner.
func planRollingUpdate(spec *clusterv1.MachineDeploymentSpec, current *machineSet, old []*machineSet) {
	replicas, surge, unavailable := int(*spec.Replicas), 1, 0
	if given := spec.Rollout.Strategy.RollingUpdate.MaxSurge; given != nil {
		surge = given.IntValue()
	}
	if given := spec.Rollout.Strategy.RollingUpdate.MaxUnavailable; given != nil {
		unavailable = given.IntValue()
	}
	all := append(slices.Clip(old), current)
	var asked, occupied, available int
	for _, set := range all {
		asked += set.wanted
		occupied += max(set.wanted, set.existing)
		available += set.available
	}
	notYetAvailable := max(0, current.wanted-current.available)
	current.wanted = min(replicas, current.wanted+max(0, replicas+surge-occupied))

	// The old ones shrink by no more than this, and never below the machines that must stay available.
	mustStay := max(0, replicas-unavailable)
	budget := asked - mustStay - notYetAvailable
	for _, set := range all {
		budget -= max(0, set.existing-set.wanted)
	}
	for _, onlyUnavailable := range []bool{true, false} {
		for _, set := range old {
			fewer := min(budget, set.wanted)
			if onlyUnavailable {
				fewer = min(fewer, set.wanted-set.available)
			}
			if fewer <= 0 {
				continue
			}
			// Any machine that is deleted may be an available one.
			next := set.wanted - fewer
			if set.available > 0 {
				next = min(set.wanted, max(next, set.existing-max(0, available-mustStay)))
				available -= min(set.available, max(0, set.existing-next))
			}
			budget -= set.wanted - next
			set.wanted = next
		}
	}

	// Where only an old machine that is not available keeps the rollout from going on, one old machine is deleted.
	isIdle := !slices.ContainsFunc(all, func(set *machineSet) bool { return set.wanted != set.existing })
	i := slices.IndexFunc(old, func(set *machineSet) bool { return set.available < set.existing })
	if isIdle && current.available == current.existing && i >= 0 {
		old[i].wanted--
	}
}

// reconcileSet passes on the fields that change in place, and creates or deletes Machines.
func (w *world) reconcileSet(planned *machineSet, inPlace clusterv1.MachineTemplateSpec, why loss) {
	set := planned.DeepCopy()
	set.Spec.Replicas = new(int32(planned.wanted))
	set.Spec.Template.Labels = labels.Merge(inPlace.Labels, map[string]string{clusterv1.MachineSetNameLabel: set.Name})
	set.Spec.Template.Spec.Deletion = inPlace.Spec.Deletion
	template := set.Spec.Template
	for _, m := range w.machinesOfSet(set) {
		if !maps.Equal(m.Labels, template.Labels) || !reflect.DeepEqual(m.Spec.Deletion, template.Spec.Deletion) {
			m = m.DeepCopy()
			m.Labels = template.Labels
			m.Spec.Deletion = template.Spec.Deletion
			w.put(m)
		}
	}

	machines := w.machinesOfSet(set)
	slices.SortStableFunc(machines, func(a, b *clusterv1.Machine) int { return cmp.Compare(deletionRank(a), deletionRank(b)) })
	for _, m := range machines[:max(0, len(machines)-planned.wanted)] {
		w.deleteMachine(m, why)
	}
	for missing := planned.wanted - len(machines); missing > 0 && w.passesPreflight(set); missing-- {
		machineTemplate := w.find(machineTemplateKind, set.Namespace, template.Spec.InfrastructureRef.Name)
		if machineTemplate == nil || w.find(bootstrapTemplateKind, set.Namespace, template.Spec.Bootstrap.ConfigRef.Name) == nil {
			w.report(lacksTemplate, "MachineSet %s cannot create a machine", set.Name)
			break
		}
		w.createMachine(set, template, machineTemplate.text("spec", "template", "spec", "image"))
	}

	machines = w.machinesOfSet(set)
	set.Status.Replicas = new(int32(len(machines)))
	set.Status.ReadyReplicas = new(int32(count(machines, isReady)))
	if !reflect.DeepEqual(set, planned.MachineSet) {
		w.put(set)
	}
}

func deletionRank(m *clusterv1.Machine) int {
	switch {
	case isDeleting(m):
		return 0
	case !hasNode(m):
		return 1
	}
	return 2
}

// passesPreflight is true once the control plane runs the version in its spec, and that is of the MachineSet's minor.
func (w *world) passesPreflight(set *clusterv1.MachineSet) bool {
	controlPlane := w.controlPlane(set.Spec.ClusterName)
	wanted := controlPlane.text("spec", "version")
	return controlPlane.text("status", "version") >= wanted && version.Minor(wanted) == version.Minor(set.Spec.Template.Spec.Version)
}
