package admit

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Siblings are a profile's clusters, with what they need to tell their params.
type Siblings struct {
	Tenants []*v1.TenantCluster
	// Namespaced are the NamespacedTenantProfiles of the profile's name, by namespace.
	Namespaced map[string]*v1.NamespacedTenantProfile
}

// HasUniqueParams reports whether the rules need a cluster's siblings. The profile may be nil.
func HasUniqueParams(profile *v1.TenantProfile) bool {
	return profile != nil && slices.ContainsFunc(profile.Spec.Params, func(p v1.Param) bool { return p.Unique })
}

func (s Siblings) uniqueValues(profile *v1.TenantProfile, tenant *v1.TenantCluster) map[string]string {
	return turns.Inputs{Tenant: tenant, Profile: profile, Namespaced: s.Namespaced[tenant.Namespace]}.Latest().UniqueValues()
}

// ValueTaken says why a cluster cannot have its value of a unique param. The other cluster is not named.
func ValueTaken(param string) *field.Error {
	return field.Forbidden(paramsPath.Key(param), "another cluster of the profile has this value, and no two may share it: use another")
}

// uniqueParams refuses a value that is being set and that a sibling has, also one that is still being deleted.
func (c *clusterValidator) uniqueParams() {
	values := c.Latest().UniqueValues()
	if c.Old != nil {
		before := withTenant(c.Latest(), c.Old).UniqueValues()
		maps.DeleteFunc(values, func(param, value string) bool { return before[param] == value })
	}
	if len(values) == 0 || (c.Old == nil && c.Cluster != nil) {
		return
	}
	taken := sets.New[string]()
	for _, other := range c.Siblings.Tenants {
		for param, value := range c.Siblings.uniqueValues(c.Profile, other) {
			if values[param] == value && nameOf(other) != nameOf(c.Tenant) {
				taken.Insert(param)
			}
		}
	}
	for _, param := range sets.List(taken) {
		c.errs = append(c.errs, ValueTaken(param))
	}
}

// sharedValues objects to an edit of a profile after which clusters would newly share the value of a unique param.
func (o objections) sharedValues(req ProfileRequest) {
	if !HasUniqueParams(req.Profile) {
		return
	}
	siblings := Siblings{Tenants: req.Tenants, Namespaced: req.Namespaced}
	users := map[[2]string][]*v1.TenantCluster{}
	for _, tenant := range req.Tenants {
		for param, value := range siblings.uniqueValues(req.Profile, tenant) {
			users[[2]string{param, value}] = append(users[[2]string{param, value}], tenant)
		}
	}
	for key, tenants := range users {
		param := key[0]
		value := key[1]
		isNew := func(tenant *v1.TenantCluster) bool { return siblings.uniqueValues(req.Old, tenant)[param] != value }
		if len(tenants) < 2 || !slices.ContainsFunc(tenants, isNew) {
			continue
		}
		for _, tenant := range tenants {
			o.add(tenant, paramsPath.Key(param), "the param is unique, and some clusters would share a value", "give each its own first")
		}
	}
}
