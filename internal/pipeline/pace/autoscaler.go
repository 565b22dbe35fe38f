package pace

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// Autoscaler is what the cluster-autoscaler that Tenantry runs for a cluster is to be.
type Autoscaler struct {
	// Image is empty if there is to be none yet: the control plane does not answer, or UnknownMinor is set.
	Image string
	// UnknownMinor is the control plane's, if no image is known for it. An autoscaler that exists then keeps its own.
	UnknownMinor string
	// Stopped says why it has no pod, or is empty.
	Stopped    string
	Kubeconfig autoscaler.Kubeconfig
	// Unserved is a kind of template at which this release of it would hang, or zero.
	Unserved schema.GroupVersionKind
	// Scope and MachineTemplates are what its Role reaches.
	Scope            autoscaler.Scope
	MachineTemplates []schema.GroupKind
}

// SetAutoscaler gives the step its Autoscaler, if the blueprint deploys one. kubeconfig is nil if the cluster has none.
func (s *Decision) SetAutoscaler(observed *snapshot.Observed, groups snapshot.Groups, kubeconfig *autoscaler.Kubeconfig) {
	if !s.Blueprint.DeploysAutoscaler() {
		return
	}
	a := &Autoscaler{Stopped: s.whyAutoscalerStops(observed)}
	s.Autoscaler = a
	// One that exists outlasts a restore's loss of the statuses, and a Secret that is being replaced.
	if live := observed.Autoscaler; live != nil {
		a.Image = autoscaler.ImageOf(live)
		a.Kubeconfig = autoscaler.KubeconfigOf(live)
	} else if kubeconfig == nil || !observed.Initialized() {
		return
	}
	if kubeconfig != nil {
		a.Kubeconfig = *kubeconfig
	}
	if cp := groups.ControlPlane; cp != nil && len(cp.Joined) > 0 {
		minor := version.MinorName(cp.Joined[0])
		if image, known := autoscaler.Image(s.Blueprint.Profile.Autoscaler.Deploy, minor); known {
			a.Image = image
		} else {
			a.UnknownMinor = minor
		}
	}
	s.setAutoscalerReach(observed)
}

// whyAutoscalerStops is the one place that says whether the autoscaler is to have no pod.
// snapshot.Groups.AutoscalerRuns says when that has come about.
func (s *Decision) whyAutoscalerStops(observed *snapshot.Observed) string {
	if s.Blueprint.Asleep {
		return "the cluster is hibernated"
	}
	return snapshot.AutoscalerHalt(s.Blueprint.Tenant, observed.Cluster)
}

// setAutoscalerReach covers every group that the autoscaler finds, those that no pool names included.
// With one template kind missing from its Role, it would hang and report healthy.
func (s *Decision) setAutoscalerReach(observed *snapshot.Observed) {
	a := s.Autoscaler
	for _, machineType := range s.Blueprint.Profile.MachineTypes {
		a.MachineTemplates = append(a.MachineTemplates, machineType.Template.GroupVersionKind().GroupKind())
	}
	scaled := sets.New[snapshot.Key]()
	for _, t := range s.Workers() {
		if t.Pool.Autoscaling != nil && !t.Pool.HasCloudAutoscaling() {
			scaled.Insert(t.Key())
		}
	}
	var live []snapshot.Workers
	for _, workers := range observed.Workers() {
		_, hasBounds := workers.GetAnnotations()[clusterv1.AutoscalerMaxSizeAnnotation]
		// It reads the template of any group at zero, before it looks for bounds.
		if hasBounds || workers.Current == 0 {
			a.MachineTemplates = append(a.MachineTemplates, workers.Spec().Machine.GroupKind)
		}
		if hasBounds || scaled.Has(workers.Key) {
			scaled.Insert(workers.Key)
			live = append(live, workers)
		}
	}

	a.Scope.Machines = observed.MachinesOf(live...)
	for _, key := range slices.SortedFunc(maps.Keys(scaled), func(x, y snapshot.Key) int { return cmp.Compare(x.Name, y.Name) }) {
		if key.GroupKind == snapshot.MachinePoolKind.GroupKind() {
			a.Scope.MachinePools = append(a.Scope.MachinePools, key.Name)
		} else {
			a.Scope.MachineDeployments = append(a.Scope.MachineDeployments, key.Name)
		}
	}
	slices.SortFunc(a.MachineTemplates, func(x, y schema.GroupKind) int { return cmp.Compare(x.String(), y.String()) })
	a.MachineTemplates = slices.Compact(a.MachineTemplates)
}
