package limits

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

const defaultControlPlaneReplicas = 7

// Hosted bounds a control plane that runs in the management cluster, where no node limit or quota counts it.
type Hosted struct {
	Replicas int32 `json:"replicas"`
	// Resources bound each request and each limit that a tenant gives one component.
	Resources corev1.ResourceList `json:"resources"`
}

// OfHosted returns a profile's bounds, with their defaults filled in.
func OfHosted(profile *v1.TenantProfileSpec) Hosted {
	// The default never refuses the size at which the profile itself starts a control plane.
	replicas := max(defaultControlPlaneReplicas, ptr.Deref(profile.ControlPlane.InitialReplicas, 0))
	resources := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("8"), corev1.ResourceMemory: resource.MustParse("32Gi")}
	maps.Copy(resources, profile.Limits.MaxControlPlaneResources)
	return Hosted{Replicas: ptr.Deref(profile.Limits.MaxControlPlaneReplicas, replicas), Resources: resources}
}
