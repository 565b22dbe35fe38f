package admit

import (
	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// DeleteNamespaced gives the warnings for a delete of req.Old, which is an edit that takes all its params away.
// Nothing is refused: a move and the deletion of a namespace must go through.
func DeleteNamespaced(req NamespacedRequest) []string {
	if req.Parent == nil {
		return nil
	}
	passedOver := objections{}
	var following []*v1.TenantCluster
	for _, tenant := range Living(req.Tenants) {
		after := blueprint.Inputs{Tenant: tenant, Profile: &req.Parent.Spec}
		before := after
		before.NamespaceParams = req.Old.Spec.Params
		changed := blueprint.ChangedImmutables(before, after)
		for _, name := range changed {
			passedOver.add(tenant, paramsPath.Key(name), "the param is immutable, so some clusters will be passed over", "create this object again to end that")
		}
		if len(changed) == 0 {
			following = append(following, tenant)
		}
	}

	var v verdict
	req.Tenants = following
	req.Namespaced = &v1.NamespacedTenantProfile{}
	req.params(&v, req.Old.Spec.Params)
	v.tolerate(passedOver.errors()...)
	return v.warnings
}
