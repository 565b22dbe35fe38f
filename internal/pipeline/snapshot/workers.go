package snapshot

import (
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/limits"
)

// The kinds of a pool's groups.
var (
	MachineDeploymentKind = clusterv1.GroupVersion.WithKind(limits.KindMachineDeployment)
	MachinePoolKind       = clusterv1.GroupVersion.WithKind(limits.KindMachinePool)
)

// MachineSpecFields are the fields of a Machine template's spec that replace machines when they change.
var MachineSpecFields = []string{"version", "infrastructureRef", "bootstrap", "failureDomain"}

// SpecOf is the part of a Machine template that replaces machines when it changes.
func SpecOf(machine *clusterv1.MachineSpec) MachineSpec {
	return MachineSpec{Version: machine.Version, Machine: KeyOfRef(machine.InfrastructureRef), Bootstrap: KeyOfRef(machine.Bootstrap.ConfigRef)}
}

// Workers is what a MachineDeployment and a MachinePool have in common.
type Workers struct {
	metav1.Object
	Key      Key
	Template *clusterv1.MachineTemplateSpec
	Replicas *int32
	// Current and Ready count its machines, whether or not those have Machines.
	Current, Ready int64
	// Observed is true if its controller has seen its spec.
	Observed bool

	// machineLabel names it on its Machines.
	machineLabel string
}

// Workers are the cluster's MachineDeployments and MachinePools, whoever made them.
func (o *Observed) Workers() []Workers {
	all := make([]Workers, 0, len(o.MachineDeployments)+len(o.MachinePools))
	for i := range o.MachineDeployments {
		all = append(all, deploymentWorkers(&o.MachineDeployments[i]))
	}
	for i := range o.MachinePools {
		all = append(all, poolWorkers(&o.MachinePools[i]))
	}
	return all
}

// Spec is the part of its template that replaces machines when it changes.
func (w Workers) Spec() MachineSpec { return SpecOf(&w.Template.Spec) }

// group has what is read alike of both kinds.
func (w Workers) group() *Group {
	annotations := w.GetAnnotations()
	timeouts := w.Template.Spec.Deletion
	inherited, _ := annotatedNumber(w, v1.InheritedReplicasAnnotation)
	return &Group{
		ID: GroupID{Pool: w.GetLabels()[v1.PoolLabel]}, Key: w.Key, ResourceVersion: w.GetResourceVersion(), Deleting: w.GetDeletionTimestamp() != nil,
		Spec: w.Spec(), Replicas: int64(ptr.Deref(w.Replicas, 1)), Current: w.Current, Ready: w.Ready, Observed: w.Observed,
		Bounds:              boundsOf(w, clusterv1.AutoscalerMinSizeAnnotation, clusterv1.AutoscalerMaxSizeAnnotation),
		FromZero:            autoscaler.FromZeroAnnotationsOf(annotations),
		Hibernated:          hibernatedOf(w),
		HasOwnDrainTimeout:  isOwnTimeout(w, "nodeDrainTimeoutSeconds", timeouts.NodeDrainTimeoutSeconds),
		HasOwnDetachTimeout: isOwnTimeout(w, "nodeVolumeDetachTimeoutSeconds", timeouts.NodeVolumeDetachTimeoutSeconds),
		SkipsVersionCheck:   SkipsVersionCheck(annotations),
		Capacity:            limits.CapacityOf(w),
		Shape:               w.Template.Labels[v1.ShapeLabel],
		Predecessor:         annotations[v1.ReplacesPoolAnnotation],
		Inherited:           inherited,
	}
}

// SkipsVersionCheck reports whether the annotations have Cluster API create kubeadm machines on an older minor.
func SkipsVersionCheck(annotations map[string]string) bool {
	skipped := annotations[clusterv1.MachineSetSkipPreflightChecksAnnotation]
	return strings.Contains(skipped, string(clusterv1.MachineSetPreflightCheckAll)) ||
		strings.Contains(skipped, string(clusterv1.MachineSetPreflightCheckKubeadmVersionSkew))
}

func boundsOf(object metav1.Object, minAnnotation, maxAnnotation string) *Bounds {
	lower, hasLower := annotatedNumber(object, minAnnotation)
	upper, hasUpper := annotatedNumber(object, maxAnnotation)
	if !hasLower || !hasUpper || AnnotationEdited(object, minAnnotation, maxAnnotation) {
		return nil
	}
	return &Bounds{Min: lower, Max: upper}
}

func annotatedNumber(object metav1.Object, annotation string) (int64, bool) {
	n, err := strconv.ParseInt(object.GetAnnotations()[annotation], 10, 32)
	return n, err == nil
}

func count(n *int32) int64 { return int64(ptr.Deref(n, 0)) }
