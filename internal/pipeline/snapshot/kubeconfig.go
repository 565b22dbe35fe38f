package snapshot

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// IsKubeconfigOf tells the Secret that a provider wrote for a Cluster from another that has its name. The former has the
// label of Cluster API's contract, and an owner with the name of the Cluster or of its control plane. The owner's kind
// differs by provider.
func IsKubeconfigOf(secret metav1.Object, cluster *clusterv1.Cluster) bool {
	_, isProfileResource := secret.GetLabels()[v1.ResourceLabel]
	return !isProfileResource && secret.GetLabels()[clusterv1.ClusterNameLabel] == cluster.Name &&
		slices.ContainsFunc(secret.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
			return owner.Name == cluster.Name || owner.Name == cluster.Spec.ControlPlaneRef.Name
		})
}
