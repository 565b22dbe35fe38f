package v1alpha1

const (
	// ResourceLabel names the profile's resource that an object was built for.
	ResourceLabel = "tenancy.cluster.x-k8s.io/resource"
	// ResourceNameAnnotation is beside ResourceLabel, and repeats the object's name. Someone's copy of the object has
	// another, and so is not pruned.
	ResourceNameAnnotation = "tenancy.cluster.x-k8s.io/object-name"
	// UniqueLabelPrefix begins a label, on a Cluster and its infrastructure cluster, that ends in the hash of the profile's
	// name, a unique param's name and its value.
	UniqueLabelPrefix = "unique.tenancy.cluster.x-k8s.io/"
)

const (
	// ReasonWaitingForResources is why a cluster is not Ready while a resource lacks its source, or is not ready itself.
	ReasonWaitingForResources = "WaitingForResources"
	// ReasonValueTaken is why a cluster stalls while another has the value of one of its unique params.
	ReasonValueTaken = "ValueTaken"
)
