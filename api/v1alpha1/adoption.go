package v1alpha1

// AdoptionAnnotation is on the Cluster, the control plane and the infrastructure cluster of an adopted cluster.
// It holds, as JSON, the names that the cluster's objects had, and keep.
const AdoptionAnnotation = "tenancy.cluster.x-k8s.io/adoption"

// DetachingAnnotation is on a Cluster while tenantry detach takes it out of its ClusterClass, and on its copy's ConfigMap.
const DetachingAnnotation = "tenancy.cluster.x-k8s.io/detaching"

// Reasons for which a cluster is not adopted. Nothing has been written to it.
const (
	ReasonWaitingToAdopt       = "WaitingToAdopt"
	ReasonAdoptionRefused      = "AdoptionRefused"
	ReasonAdoptionWouldReplace = "AdoptionWouldReplace"
)
