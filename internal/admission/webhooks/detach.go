package webhooks

import (
	"context"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/review"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// +kubebuilder:webhook:name=detach.tenancy.cluster.x-k8s.io,path=/validate-detach,groups=cluster.x-k8s.io,versions=v1beta2,resources=clusters,verbs=update,mutating=false,failurePolicy=fail,matchPolicy=Equivalent,sideEffects=None,timeoutSeconds=10,admissionReviewVersions=v1

// detaching refuses to unpause a Cluster that tenantry detach has deleted, and has yet to create again.
func detaching(_ context.Context, req request[clusterv1.Cluster]) (review.Verdict, error) {
	_, marked := req.old.Annotations[v1.DetachingAnnotation]
	if !marked || req.old.DeletionTimestamp == nil || snapshot.ClusterPaused(req.object) {
		return review.Verdict{}, nil
	}
	return review.Verdict{Errors: field.ErrorList{field.Forbidden(field.NewPath("spec", "paused"),
		"the Cluster is being taken out of its ClusterClass, and unpausing it now would delete all its machines: run tenantry detach again to finish")}}, nil
}
