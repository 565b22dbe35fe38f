// Package v1alpha1 holds Tenantry's kinds. It imports no other package of this module.
//
// +kubebuilder:object:generate=true
// +groupName=tenancy.cluster.x-k8s.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	// GroupVersion is the group and version of these kinds.
	GroupVersion = schema.GroupVersion{Group: "tenancy.cluster.x-k8s.io", Version: "v1alpha1"}

	schemeBuilder = runtime.NewSchemeBuilder(addKnownTypes)

	// AddToScheme registers these kinds.
	AddToScheme = schemeBuilder.AddToScheme
)

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&TenantCluster{}, &TenantClusterList{},
		&TenantProfile{}, &TenantProfileList{},
		&NamespacedTenantProfile{}, &NamespacedTenantProfileList{},
		&TenantProfileRevision{}, &TenantProfileRevisionList{},
		&TenantQuota{}, &TenantQuotaList{},
		&TenantAccessRequest{}, &TenantAccessRequestList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
