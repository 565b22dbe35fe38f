package webhooks

import (
	"context"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
)

// checkUnboundedGrowth judges growth in a cluster that no limit and no quota counts: one that is orphaned, is yet to be
// adopted, or was never Tenantry's. A tenant's role has /scale on its whole namespace, since RBAC cannot select by label,
// and that must not grow such a cluster. Everybody else is left alone.
func (d Deps) checkUnboundedGrowth(ctx context.Context, req admission.Request, cluster string) (*metav1.StatusCause, error) {
	if req.SubResource != "scale" {
		return nil, nil
	}
	isTenant, err := isAuthorized(ctx, d.Live, req, "update", "tenantclusters")
	if !isTenant {
		return nil, err
	}
	editsObject, err := authorize(ctx, d.Live, req, authorizationv1.ResourceAttributes{
		Namespace: req.Namespace, Verb: "patch", Group: req.Resource.Group, Resource: req.Resource.Resource, Name: req.Name,
	})
	if editsObject || err != nil {
		return nil, err
	}
	managesMachines, err := isAuthorized(ctx, d.Live, req, v1.VerbManageMachines, "tenantclusters")
	if managesMachines || err != nil {
		return nil, err
	}
	return admit.UnboundedGrowth(cluster), nil
}
