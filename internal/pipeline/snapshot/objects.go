package snapshot

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Objects are the live objects that a plan is made against: all that Tenantry built for a cluster, and any other that
// has a declared name.
type Objects struct {
	ByKey map[Key]*unstructured.Unstructured
	// Unlisted are the kinds that may have left-over objects, and could not be listed.
	Unlisted []schema.GroupVersionKind
	// Binding says which add-ons have been delivered. It is nil before the first.
	Binding *addonsv1.ClusterResourceSetBinding
}

// HealthCheckKind is that of a MachineHealthCheck.
var HealthCheckKind = clusterv1.GroupVersion.WithKind("MachineHealthCheck")

// CoreKinds are the prunable kinds that every cluster may have, so that no Cluster records them.
var CoreKinds = []schema.GroupVersionKind{
	HealthCheckKind, addonsv1.GroupVersion.WithKind("ClusterResourceSet"), corev1.SchemeGroupVersion.WithKind("Secret"),
}

// BuiltKinds are the other kinds that the Cluster records as built for it.
// It reports false for a Cluster that has no such record.
func BuiltKinds(cluster metav1.Object) ([]schema.GroupVersionKind, bool) {
	text, recorded := cluster.GetAnnotations()[v1.BuiltKindsAnnotation]
	var kinds []schema.GroupVersionKind
	for item := range strings.SplitSeq(text, ",") {
		if kind, _ := schema.ParseKindArg(item); kind != nil {
			kinds = append(kinds, *kind)
		}
	}
	return kinds, recorded
}

// FormatKinds is the value of the annotation that BuiltKinds reads.
func FormatKinds(kinds []schema.GroupVersionKind) string {
	items := make([]string, len(kinds))
	for i, kind := range kinds {
		items[i] = kind.Kind + "." + kind.Version + "." + kind.Group
	}
	slices.Sort(items)
	return strings.Join(slices.Compact(items), ",")
}
