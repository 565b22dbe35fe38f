package overrides

import (
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Reserved reports whether a label is Tenantry's or Cluster API's. Users may set labels in
// Cluster API's domain for Node labels, except the shape label.
func Reserved(key string) bool {
	isClusterAPIs := InDomain(key, clusterv1.GroupVersion.Group) && !InDomain(key, clusterv1.ManagedNodeLabelDomain)
	return isClusterAPIs || key == v1alpha1.ShapeLabel
}

// InDomain reports whether a key's prefix is the domain or lies under it.
func InDomain(key, domain string) bool {
	prefix, _, found := strings.Cut(key, "/")
	return found && (prefix == domain || strings.HasSuffix(prefix, "."+domain))
}
