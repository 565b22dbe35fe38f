package render

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
)

// blockMove stops clusterctl from moving a control plane without its data, and then deleting the source.
// clusterctl ignores the annotation's value, so that says why it is there.
func (r *renderer) blockMove(controlPlane *unstructured.Unstructured) {
	if !controlplane.KeepsDataInManagementCluster(controlPlane.GroupVersionKind()) || r.bp.Tenant.Annotations[v1.AllowMoveAnnotation] == "true" {
		return
	}
	controlPlane.SetAnnotations(merged(controlPlane.GetAnnotations(), map[string]string{
		clusterctlv1.BlockMoveAnnotation: "clusterctl does not move this control plane's data: back it up, then annotate the TenantCluster with " +
			v1.AllowMoveAnnotation + "=true",
	}))
}
