package v1alpha1

// KubeconfigsRole is the Role, in each namespace that has TenantClusters, that may get their kubeconfig Secrets.
const KubeconfigsRole = "tenantry-kubeconfigs"

// ReplaceMachineAnnotation on a TenantCluster names one of its worker Machines. Tenantry deletes that Machine, which
// its pool then replaces, and removes the annotation.
const ReplaceMachineAnnotation = "tenancy.cluster.x-k8s.io/replace-machine"
