package pace

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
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

// setAutoscalerReach covers every MachineDeployment that the autoscaler finds, those that no pool names included.
// With one template kind missing from its Role, it would hang and report healthy.
func (s *Decision) setAutoscalerReach(observed *snapshot.Observed) {
	a := s.Autoscaler
	scope := &s.Autoscaler.Scope
	for _, machineType := range s.Blueprint.Profile.MachineTypes {
		a.MachineTemplates = append(a.MachineTemplates, machineType.Template.GroupVersionKind().GroupKind())
	}
	for _, t := range s.Workers() {
		if t.Pool.Autoscaling != nil {
			scope.MachineDeployments = append(scope.MachineDeployments, t.Name)
		}
	}
	for _, md := range observed.MachineDeployments {
		if _, hasBounds := md.Annotations[clusterv1.AutoscalerMaxSizeAnnotation]; hasBounds {
			scope.MachineDeployments = append(scope.MachineDeployments, md.Name)
			a.MachineTemplates = append(a.MachineTemplates, md.Spec.Template.Spec.InfrastructureRef.GroupKind())
		}
	}
	scope.MachineDeployments = slices.Compact(slices.Sorted(slices.Values(scope.MachineDeployments)))
	scope.Machines = observed.MachinesOf(scope.MachineDeployments)
	slices.SortFunc(a.MachineTemplates, func(x, y schema.GroupKind) int { return cmp.Compare(x.String(), y.String()) })
	a.MachineTemplates = slices.Compact(a.MachineTemplates)
}
