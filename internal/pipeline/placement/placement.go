// Package placement says whether a new cluster may be built in its namespace, under its name. Admission asks, and the
// controller asks again before it builds. It is pure, and imports snapshot and what that imports.
package placement

import (
	"cmp"
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

var namePath = field.NewPath("metadata", "name")

// CheckNamespace applies a profile's namespaceSelector. A namespace that cannot be seen is nil, and is not checked.
func CheckNamespace(namespace *corev1.Namespace, profile *v1.TenantProfile) *field.Error {
	if profile.Spec.NamespaceSelector == nil || namespace == nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(profile.Spec.NamespaceSelector)
	if err == nil && selector.Matches(labels.Set(namespace.Labels)) {
		return nil
	}
	return field.Forbidden(field.NewPath("spec", "profile"), fmt.Sprintf(
		"the namespaceSelector of TenantProfile %s does not select namespace %s: use another profile, or ask for the namespace to be labelled", profile.Name, namespace.Name))
}

// CheckName applies a profile's bounds to the name of a cluster that is yet to be built. A cluster that exists keeps its name.
func CheckName(tenant *v1.TenantCluster, profile *v1.TenantProfile) *field.Error {
	bounds := profile.Spec.Limits
	if longest := bounds.MaxClusterNameLength; longest != nil && len(tenant.Name) > int(*longest) {
		return field.Invalid(namePath, tenant.Name, fmt.Sprintf("has %d characters, and TenantProfile %s allows %d: use a shorter name", len(tenant.Name), profile.Name, *longest))
	}
	if matches, err := regexp.MatchString(bounds.ClusterNamePattern, tenant.Name); err != nil || !matches {
		return field.Invalid(namePath, tenant.Name, fmt.Sprintf("TenantProfile %s allows only names that match %s: use another name", profile.Name, bounds.ClusterNamePattern))
	}
	return nil
}

// CheckNameIsFree gives a name to a Cluster before any TenantCluster that is not built yet, and among those to the
// oldest. The other namespace is not named.
func CheckNameIsFree(found *snapshot.Placement, tenant *v1.TenantCluster, profile *v1.TenantProfile) *field.Error {
	kinds := map[string]schema.GroupKind{}
	unique := map[string]bool{}
	for _, other := range found.Conflicting {
		if other.Tenant.Name != tenant.Name {
			continue
		}
		unique[other.Tenant.Namespace] = other.Profile.Spec.ClusterNames != v1.ClusterNamesPerNamespace
		if isOlder(other.Tenant, tenant) {
			kinds[other.Tenant.Namespace] = other.Profile.Spec.Infrastructure.Template.GroupVersionKind().GroupKind()
		}
	}
	for _, cluster := range found.Clusters {
		kinds[cluster.Namespace] = cluster.Spec.InfrastructureRef.GroupKind()
	}
	own := profile.Spec.Infrastructure.Template.GroupVersionKind().GroupKind()
	for namespace, kind := range kinds {
		if namespace != tenant.Namespace && kind == own && (unique[namespace] || profile.Spec.ClusterNames != v1.ClusterNamesPerNamespace) {
			return field.Invalid(namePath, tenant.Name, fmt.Sprintf("another namespace has a %s named %s, and a provider may find cloud resources by name alone: use another name", own.Kind, tenant.Name))
		}
	}
	return nil
}

// CheckIDIsFree does the same for $(cluster.id).
func CheckIDIsFree(found *snapshot.Placement, tenant *v1.TenantCluster, profile *v1.TenantProfile) *field.Error {
	id := blueprint.ID(tenant)
	for _, other := range found.Conflicting {
		if blueprint.ID(other.Tenant) == id && comesFirst(other.Tenant, tenant) && snapshot.UsesID(profile) && snapshot.UsesID(other.Profile) {
			return field.Invalid(namePath, tenant.Name, fmt.Sprintf("another cluster has the same $(cluster.id), %s, and the two would share what the profile names by it: use another name", id))
		}
	}
	return nil
}

// comesFirst reports whether the other cluster keeps what only one of the two can have: it is built, or it is older.
func comesFirst(other, tenant *v1.TenantCluster) bool {
	return snapshot.WasInitialized(other) || isOlder(other, tenant)
}

func isOlder(other, tenant *v1.TenantCluster) bool {
	return tenant.ResourceVersion == "" ||
		cmp.Or(other.CreationTimestamp.Compare(tenant.CreationTimestamp.Time), cmp.Compare(other.Namespace+"/"+other.Name, tenant.Namespace+"/"+tenant.Name)) < 0
}
