package admit

import (
	"regexp"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/placement"
)

func (c *clusterValidator) nameWithinBounds() {
	isNewToProfile := c.Old == nil || c.Old.Spec.Profile != c.Tenant.Spec.Profile
	if c.Profile == nil || c.Cluster != nil || c.Tenant.Spec.Adopt || !isNewToProfile {
		return
	}
	if err := placement.CheckName(c.Tenant, c.Profile); err != nil {
		c.errs = append(c.errs, err)
	}
}

func validateNamePattern(profile *v1.TenantProfile) field.ErrorList {
	pattern := profile.Spec.Limits.ClusterNamePattern
	if _, err := regexp.Compile(pattern); err != nil {
		return field.ErrorList{field.Invalid(specPath.Child("limits", "clusterNamePattern"), pattern, err.Error())}
	}
	return nil
}
