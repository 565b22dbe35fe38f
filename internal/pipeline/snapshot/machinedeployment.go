package snapshot

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"
)

func deploymentWorkers(md *clusterv1.MachineDeployment) Workers {
	return Workers{
		Object: md, Key: GroupID{}.Key(md.Name), Template: &md.Spec.Template, Replicas: md.Spec.Replicas,
		Current: count(md.Status.Replicas), Ready: count(md.Status.ReadyReplicas), Observed: md.Status.ObservedGeneration >= md.Generation,
		machineLabel: clusterv1.MachineDeploymentNameLabel,
	}
}

func deploymentGroup(md *clusterv1.MachineDeployment, machineSets []*clusterv1.MachineSet, machines []*clusterv1.Machine) *Group {
	g := deploymentWorkers(md).group()
	g.ID.FailureDomain = md.Spec.Template.Spec.FailureDomain
	g.UpToDate = count(md.Status.UpToDateReplicas)

	// The MachineSets tell what is up to date. The MachineDeployment's own status trails a change of its template, and
	// calls no Machine up to date whose kubelet spells its version in another way.
	specs := map[string]MachineSpec{}
	inUse := 0
	outdated := false
	var running []string
	var upToDate int64
	for _, set := range machineSets {
		spec := SpecOf(&set.Spec.Template.Spec)
		specs[format.MustFormatValue(set.Name)] = spec
		if count(set.Spec.Replicas) == 0 && count(set.Status.Replicas) == 0 {
			continue
		}
		inUse = inUse + 1
		running = append(running, spec.Version)
		if spec == g.Spec {
			upToDate += count(set.Status.Replicas)
		} else {
			outdated = true
		}
		if spec.Machine != g.Spec.Machine {
			g.OlderSpecs = append(g.OlderSpecs, spec)
		}
		g.Cause = cmp.Or(g.Cause, blockedScaleUp(set))
	}
	if inUse > 0 {
		g.UpToDate = upToDate
	}
	g.MayHaveOlderMachines = !g.Observed || len(g.OlderSpecs) > 0 || (inUse == 0 && g.UpToDate < g.Current)
	for _, reported := range md.Status.Versions {
		running = append(running, reported.Version)
	}
	g.Running = spelledAs(g.Spec.Version, running)
	g.RolledOut = !g.Deleting && !g.ScalingUp() && !outdated && inUse <= 1 && g.Current == g.Replicas && g.UpToDate == g.Replicas

	for _, set := range machineSets {
		// Cluster API deletes the old MachineSets only once all the new machines are available.
		if spec := SpecOf(&set.Spec.Template.Spec); spec != g.Spec && !g.RolledOut {
			g.RollsFrom = append(g.RollsFrom, spec.Version)
			g.IsReplacing = true
		}
	}
	g.setMachines(machines, md.Spec.Deletion.Order, func(m *clusterv1.Machine) MachineSpec {
		return cmp.Or(specs[m.Labels[clusterv1.MachineSetNameLabel]], g.Spec)
	})
	if len(machines) == 0 && !g.IsEmpty() && (!g.Observed || g.Current > 0) {
		g.Joined = spelledAs(g.Spec.Version, append(running, g.Spec.Version)) // Its Machines may be yet to be restored.
	}
	return g
}

// blockedScaleUp quotes a failed preflight check, which is all there is to see of a Machine that was never created.
func blockedScaleUp(set *clusterv1.MachineSet) string {
	scalingUp := meta.FindStatusCondition(set.Status.Conditions, clusterv1.ScalingUpCondition)
	if scalingUp == nil || !strings.Contains(scalingUp.Message, "blocked") {
		return ""
	}
	return "MachineSet " + set.Name + ": " + OneLine(scalingUp.Message)
}
