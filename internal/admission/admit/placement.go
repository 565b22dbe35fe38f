package admit

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/placement"
)

func (c *clusterValidator) placement() {
	if IsExempt(c.Placement.Namespace) {
		c.refuse(ReasonLimit, field.NewPath("metadata", "namespace"), "namespace %s is exempt from node limits, so it cannot hold a TenantCluster: "+
			"use another, or take the label %s off it", c.Tenant.Namespace, v1.LimitsLabel)
	}
	if c.Profile == nil {
		return
	}
	if err := placement.CheckNamespace(c.Placement.Namespace, c.Profile); err != nil {
		c.errs = append(c.errs, err)
	}
	taken := placement.CheckNameIsFree(c.Placement, c.Tenant, c.Profile)
	// A Cluster that has been moved or restored ahead of its TenantCluster has had its id all along.
	if taken == nil && c.Cluster == nil {
		taken = placement.CheckIDIsFree(c.Placement, c.Tenant, c.Profile)
	}
	if taken != nil {
		c.errs = append(c.errs, taken)
	}
}
