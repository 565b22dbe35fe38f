package admit

import (
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// CheckName applies a profile's bounds to the name of a cluster that is yet to be built. A cluster that exists keeps its name.
func CheckName(tenant *v1.TenantCluster, profile *v1.TenantProfile) *field.Error {
	bounds := profile.Spec.Limits
	if longest := bounds.MaxClusterNameLength; longest != nil && len(tenant.Name) > int(*longest) {
		return field.Invalid(namePath, tenant.Name, fmt.Sprintf("has %d characters, and TenantProfile %s allows %d: use a shorter name", len(tenant.Name), profile.Name, *longest))
	}
	if matches, err := regexp.MatchString(bounds.ClusterNamePattern, tenant.Name); err != nil || !matches {
		return field.Invalid(namePath, tenant.Name, fmt.Sprintf("TenantProfile %s allows only names that match %s: use another name", profile.Name, bounds.ClusterNamePattern))
	}
	return nil
}

func (c *clusterValidator) nameWithinBounds() {
	isNewToProfile := c.Old == nil || c.Old.Spec.Profile != c.Tenant.Spec.Profile
	if c.Profile == nil || c.Cluster != nil || c.Tenant.Spec.Adopt || !isNewToProfile {
		return
	}
	if err := CheckName(c.Tenant, c.Profile); err != nil {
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
