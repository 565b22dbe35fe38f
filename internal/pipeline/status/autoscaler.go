package status

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

func (in Input) balanceable() verdict {
	bp := in.Choice.Blueprint
	if bp == nil {
		return in.unknown()
	}
	pools := blueprint.BalancedPools(bp.Profile, bp.Tenant.Spec.Workers)
	byShape := autoscaler.DeploysByShape(bp.Profile)
	if obstacles := autoscaler.Unbalanceable(pools, bp.Profile, byShape); len(obstacles) > 0 {
		return isFalse(v1.ReasonPoolsDiffer, stall.FirstFew(obstacles, "; "))
	}
	if outside := in.outsideBounds(); len(outside) > 0 {
		return isFalse(v1.ReasonOutsideBounds, stall.FirstFew(outside, "; ")+": the autoscaler sets no size outside the bounds, so scale it into them")
	}
	if names := autoscaler.BalancedOnlyByShape(pools); len(names) > 0 && !byShape {
		fix := "run the autoscaler with --balancing-label=" + v1.ShapeLabel + ", as spec.autoscaler.deploy and tenantry autoscaler manifest --by-shape do"
		if bp.Profile.Autoscaler.Deploy != nil {
			fix = "set the profile's spec.autoscaler.deploy.balanceBy to Shape"
		}
		return isFalse(v1.ReasonOnlyByShape, fmt.Sprintf("pool %s can have a zone with no Node, which the flags of status.autoscaler.args do not balance with the others: "+
			"raise the minimum to one for each zone, or %s", stall.FirstFew(names, ", "), fix))
	}
	return isTrue(v1.ReasonBalanceable)
}

func (in Input) outsideBounds() (groups []string) {
	if in.Step == nil {
		return nil
	}
	for _, t := range in.Step.Workers() {
		if t.IsOutsideBounds() {
			groups = append(groups, fmt.Sprintf("%s has %d replicas, and the bounds %d to %d", t.Key(), t.Replicas.Want, t.Bounds.Min, t.Bounds.Max))
		}
	}
	return groups
}

// setAutoscalerReady gives the condition only to a cluster for which Tenantry runs an autoscaler.
func (w *writer) setAutoscalerReady(in Input) {
	switch {
	case in.Stall != nil:
		if meta.FindStatusCondition(w.status.Conditions, v1.AutoscalerReadyCondition) != nil {
			w.set(v1.AutoscalerReadyCondition, in.unknown())
		}
	case in.Step.Autoscaler == nil:
		meta.RemoveStatusCondition(&w.status.Conditions, v1.AutoscalerReadyCondition)
	default:
		w.set(v1.AutoscalerReadyCondition, in.autoscalerReady())
	}
}

func (in Input) autoscalerReady() verdict {
	target := in.Step.Autoscaler
	live := in.Observed.Autoscaler
	name := autoscaler.Name(in.Tenant.Name)
	switch {
	case len(in.Plan.ForeignAutoscaler) > 0:
		var kinds []string
		for _, key := range in.Plan.ForeignAutoscaler {
			kinds = append(kinds, strings.ToLower(key.Kind))
		}
		return isFalse(v1.ReasonAutoscalerNotManaged, fmt.Sprintf("someone else made the objects named %s, so Tenantry leaves them alone. To hand them over, run: kubectl label -n %s %s %[1]s %[4]s=%[5]s",
			name, in.Tenant.Namespace, strings.Join(kinds, ","), v1.BuiltForLabel, in.Tenant.Name))
	case target.UnknownMinor != "":
		meanwhile := "none is deployed"
		if live != nil {
			meanwhile = "it stays on " + target.Image
		}
		return isFalse(v1.ReasonNoAutoscalerImage, fmt.Sprintf("no image of cluster-autoscaler is known for %s, so %s: add one to spec.autoscaler.deploy.images of TenantProfile %s",
			target.UnknownMinor, meanwhile, in.Tenant.Spec.Profile))
	case target.Image == "":
		return isFalse(v1.ReasonWaitingForControlPlane, "the autoscaler is deployed once the control plane answers and has a kubeconfig")
	case live == nil:
		return isFalse(v1.ReasonApplying, "Deployment "+name+" has not been written yet")
	case target.Stopped != "" && snapshot.AutoscalerRuns(live):
		return isFalse(v1.ReasonAutoscalerStopping, "waiting for the autoscaler's pod to end, because "+target.Stopped)
	case target.Stopped != "":
		return isFalse(v1.ReasonAutoscalerStopped, "the autoscaler is stopped because "+target.Stopped)
	case !target.Unserved.Empty():
		return isFalse(v1.ReasonTemplateNotServed, fmt.Sprintf("%s hangs at a pool with no machines, since it asks for %s at %s, which is not served: "+
			"give every pool a machine, or name an image of 1.35 or later in spec.autoscaler.deploy.images", target.Image, target.Unserved.Kind, target.Unserved.GroupVersion()))
	case !isAvailable(live):
		return isFalse(v1.ReasonAutoscalerUnavailable, "waiting for the pod of Deployment "+name+failureOf(live))
	}
	return isTrue(v1.ReasonAutoscalerRunning)
}

func isAvailable(deployment *appsv1.Deployment) bool {
	status := deployment.Status
	return ptr.Deref(deployment.Spec.Replicas, 1) > 0 && status.ObservedGeneration >= deployment.Generation &&
		status.AvailableReplicas > 0 && status.UpdatedReplicas == status.Replicas
}

// failureOf quotes why a Deployment cannot create its pod, or has given up waiting for it.
func failureOf(deployment *appsv1.Deployment) string {
	for _, failed := range []appsv1.DeploymentCondition{
		{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue}, {Type: appsv1.DeploymentProgressing, Status: corev1.ConditionFalse},
	} {
		conditions := deployment.Status.Conditions
		if i := slices.IndexFunc(conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == failed.Type && c.Status == failed.Status }); i >= 0 {
			return ": " + snapshot.OneLine(conditions[i].Message)
		}
	}
	return ""
}
