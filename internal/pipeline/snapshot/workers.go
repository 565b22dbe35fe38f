package snapshot

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/limits"
)

// MachineDeploymentKind is the kind of a pool's groups.
var MachineDeploymentKind = clusterv1.GroupVersion.WithKind(limits.KindMachineDeployment)

// MachineSpecFields are the fields of a Machine template's spec that replace machines when they change.
var MachineSpecFields = []string{"version", "infrastructureRef", "bootstrap", "failureDomain"}

// SpecOf is the part of a Machine template that replaces machines when it changes.
func SpecOf(machine *clusterv1.MachineSpec) MachineSpec {
	return MachineSpec{Version: machine.Version, Machine: KeyOfRef(machine.InfrastructureRef), Bootstrap: KeyOfRef(machine.Bootstrap.ConfigRef)}
}

func workerGroup(md *clusterv1.MachineDeployment, machineSets []*clusterv1.MachineSet, machines []*clusterv1.Machine) *Group {
	g := &Group{
		ID:  GroupID{Pool: md.Labels[v1.PoolLabel], FailureDomain: md.Spec.Template.Spec.FailureDomain},
		Key: Key{GroupKind: MachineDeploymentKind.GroupKind(), Name: md.Name}, ResourceVersion: md.ResourceVersion, Deleting: md.DeletionTimestamp != nil,
		Spec:     SpecOf(&md.Spec.Template.Spec),
		Replicas: int64(ptr.Deref(md.Spec.Replicas, 1)), Current: count(md.Status.Replicas), Ready: count(md.Status.ReadyReplicas),
		UpToDate: count(md.Status.UpToDateReplicas), Bounds: boundsOf(md), Observed: md.Status.ObservedGeneration >= md.Generation,
		SkipsVersionCheck: SkipsVersionCheck(md.Annotations), Shape: md.Spec.Template.Labels[v1.ShapeLabel], Predecessor: md.Annotations[v1.ReplacesPoolAnnotation],
	}
	g.Inherited, _ = annotatedNumber(md, v1.InheritedReplicasAnnotation)
	g.Hibernated = hibernatedOf(md)
	timeouts := md.Spec.Template.Spec.Deletion
	g.HasOwnDrainTimeout = isOwnTimeout(md, "nodeDrainTimeoutSeconds", timeouts.NodeDrainTimeoutSeconds)
	g.HasOwnDetachTimeout = isOwnTimeout(md, "nodeVolumeDetachTimeoutSeconds", timeouts.NodeVolumeDetachTimeoutSeconds)
	g.FromZero = autoscaler.FromZeroAnnotationsOf(md.Annotations)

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
	g.Capacity = limits.CapacityOf(md)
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

// SkipsVersionCheck reports whether the annotations have Cluster API create kubeadm machines on an older minor.
func SkipsVersionCheck(annotations map[string]string) bool {
	skipped := annotations[clusterv1.MachineSetSkipPreflightChecksAnnotation]
	return strings.Contains(skipped, string(clusterv1.MachineSetPreflightCheckAll)) ||
		strings.Contains(skipped, string(clusterv1.MachineSetPreflightCheckKubeadmVersionSkew))
}

// blockedScaleUp quotes a failed preflight check, which is all there is to see of a Machine that was never created.
func blockedScaleUp(set *clusterv1.MachineSet) string {
	scalingUp := meta.FindStatusCondition(set.Status.Conditions, clusterv1.ScalingUpCondition)
	if scalingUp == nil || !strings.Contains(scalingUp.Message, "blocked") {
		return ""
	}
	return "MachineSet " + set.Name + ": " + OneLine(scalingUp.Message)
}

func boundsOf(md *clusterv1.MachineDeployment) *Bounds {
	lower, hasLower := annotatedNumber(md, clusterv1.AutoscalerMinSizeAnnotation)
	upper, hasUpper := annotatedNumber(md, clusterv1.AutoscalerMaxSizeAnnotation)
	if !hasLower || !hasUpper || AnnotationEdited(md, clusterv1.AutoscalerMinSizeAnnotation, clusterv1.AutoscalerMaxSizeAnnotation) {
		return nil
	}
	return &Bounds{Min: lower, Max: upper}
}

func annotatedNumber(object metav1.Object, annotation string) (int64, bool) {
	n, err := strconv.ParseInt(object.GetAnnotations()[annotation], 10, 32)
	return n, err == nil
}

func count(n *int32) int64 { return int64(ptr.Deref(n, 0)) }
