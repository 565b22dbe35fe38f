package describe

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// AddAutoscaler adds what the manager does not see: the flags of an autoscaler that someone applied by hand.
func (d *Description) AddAutoscaler(deployment *appsv1.Deployment) {
	if snapshot.IsManaged(deployment, d.Name) {
		return
	}
	args := autoscaler.ArgsOf(deployment)
	if autoscaler.IsByShape(args) {
		d.Problems = slices.DeleteFunc(d.Problems, func(p Problem) bool { return p.Reason == v1.ReasonOnlyByShape })
	}
	var limit int32
	if d.Limit != nil {
		limit = d.Limit.Nodes
	}
	if told := autoscaler.LimitOf(args); told != limit {
		d.Problems = append(d.Problems, Problem{v1.AutoscalerReadyCondition, metav1.ConditionFalse, "StaleLimit", fmt.Sprintf(
			"Deployment %s was applied by hand with %s, but the cluster has %s: apply tenantry autoscaler manifest again, or set the profile's spec.autoscaler.deploy",
			deployment.Name, describeLimit(told), describeLimit(limit))})
	}
}

// AddMissingAutoscaler is for a cluster in whose namespace no autoscaler was seen.
func (d *Description) AddMissingAutoscaler(tenant *v1.TenantCluster) {
	isAutoscaled := slices.ContainsFunc(d.Counts, func(c Count) bool { return c.Owner == OwnerAutoscaler })
	if isAutoscaled && meta.FindStatusCondition(tenant.Status.Conditions, v1.AutoscalerReadyCondition) == nil {
		d.Problems = append(d.Problems, Problem{v1.AutoscalerReadyCondition, metav1.ConditionUnknown, "NotDeployed",
			"Tenantry runs no autoscaler for this cluster, so its autoscaled pools keep their size unless you run one: see tenantry autoscaler manifest"})
	}
}

func describeLimit(nodes int32) string {
	if nodes == 0 {
		return "no node limit"
	}
	return fmt.Sprintf("a limit of %d nodes", nodes)
}
