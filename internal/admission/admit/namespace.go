package admit

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// IsExempt reports whether the limit webhook is kept out of the namespace, which is nil if it is not known.
func IsExempt(namespace *corev1.Namespace) bool {
	return namespace != nil && namespace.Labels[v1.LimitsLabel] == v1.LimitsExempt
}

// Namespace validates an update of a namespace that holds these clusters.
func Namespace(namespace, old *corev1.Namespace, tenants []*v1.TenantCluster) field.ErrorList {
	var v verdict
	if IsExempt(namespace) && !IsExempt(old) && len(tenants) > 0 {
		v.refuse(ReasonLimit, field.NewPath("metadata", "labels").Key(v1.LimitsLabel),
			"a namespace that holds a TenantCluster (%s) cannot be exempt from node limits: raise its limit with a NamespacedTenantProfile", namesOf(tenants))
	}
	return v.errs
}
