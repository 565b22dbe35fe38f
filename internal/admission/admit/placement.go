package admit

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

func (c *clusterValidator) placement() {
	if IsExempt(c.Placement.Namespace) {
		c.refuse(ReasonLimit, field.NewPath("metadata", "namespace"), "namespace %s is exempt from node limits, so it cannot hold a TenantCluster: "+
			"use another, or take the label %s off it", c.Tenant.Namespace, v1.LimitsLabel)
	}
	if c.Profile == nil {
		return
	}
	if why := NotSelected(c.Placement, c.Profile); why != "" {
		c.refuse(ReasonInvalid, profilePath, "%s", why)
	}
	// A Cluster that has been moved or restored ahead of its TenantCluster has had its id all along.
	if why := cmp.Or(nameTaken(c.Placement, c.Tenant, c.Profile), c.idTakenUnlessBuilt()); why != "" {
		c.errs = append(c.errs, field.Invalid(namePath, c.Tenant.Name, why))
	}
}

func (c *clusterValidator) idTakenUnlessBuilt() string {
	if c.Cluster != nil {
		return ""
	}
	return idTaken(c.Placement.Rivals, c.Tenant, c.Profile)
}

// NotSelected says why the profile may not be used in the namespace, or is empty. A namespace that cannot be seen is
// not checked against the selector.
func NotSelected(placement *snapshot.Placement, profile *v1.TenantProfile) string {
	if profile.Spec.NamespaceSelector == nil || placement.Namespace == nil {
		return ""
	}
	selector, err := metav1.LabelSelectorAsSelector(profile.Spec.NamespaceSelector)
	if err == nil && selector.Matches(labels.Set(placement.Namespace.Labels)) {
		return ""
	}
	return fmt.Sprintf("the namespaceSelector of TenantProfile %s does not select namespace %s: use another profile, or ask for the namespace to be labelled",
		profile.Name, placement.Namespace.Name)
}

// NameTaken says why a new TenantCluster may not have its name, or is empty. The other namespace is not named.
func NameTaken(placement *snapshot.Placement, tenant *v1.TenantCluster, profile *v1.TenantProfile) string {
	return cmp.Or(nameTaken(placement, tenant, profile), idTaken(placement.Rivals, tenant, profile))
}

// nameTaken gives the name to a Cluster before any TenantCluster that is not built yet, and among those to the oldest.
func nameTaken(placement *snapshot.Placement, tenant *v1.TenantCluster, profile *v1.TenantProfile) string {
	kinds, unique := map[string]schema.GroupKind{}, map[string]bool{}
	for _, rival := range placement.Rivals {
		if rival.Tenant.Name != tenant.Name {
			continue
		}
		unique[rival.Tenant.Namespace] = rival.Profile.Spec.ClusterNames != v1.ClusterNamesPerNamespace
		if isOlder(rival.Tenant, tenant) {
			kinds[rival.Tenant.Namespace] = rival.Profile.Spec.Infrastructure.Template.GroupVersionKind().GroupKind()
		}
	}
	for _, cluster := range placement.Clusters {
		kinds[cluster.Namespace] = cluster.Spec.InfrastructureRef.GroupKind()
	}
	own := profile.Spec.Infrastructure.Template.GroupVersionKind().GroupKind()
	for namespace, kind := range kinds {
		if namespace != tenant.Namespace && kind == own && (unique[namespace] || profile.Spec.ClusterNames != v1.ClusterNamesPerNamespace) {
			return fmt.Sprintf("another namespace has a %s named %s, and a provider may find cloud resources by name alone: use another name", own.Kind, tenant.Name)
		}
	}
	return ""
}

// idTaken says why a new TenantCluster may not have its $(cluster.id), or is empty.
func idTaken(rivals []snapshot.Rival, tenant *v1.TenantCluster, profile *v1.TenantProfile) string {
	id := blueprint.ID(tenant)
	for _, rival := range rivals {
		if blueprint.ID(rival.Tenant) == id && comesFirst(rival.Tenant, tenant) && snapshot.UsesID(profile) && snapshot.UsesID(rival.Profile) {
			return fmt.Sprintf("another cluster has the same $(cluster.id), %s, and the two would share what the profile names by it: use another name", id)
		}
	}
	return ""
}

// comesFirst reports whether the other cluster keeps what only one of the two can have: it is built, or it is older.
func comesFirst(other, tenant *v1.TenantCluster) bool {
	return snapshot.WasInitialized(other) || isOlder(other, tenant)
}

func isOlder(other, tenant *v1.TenantCluster) bool {
	return tenant.ResourceVersion == "" ||
		cmp.Or(other.CreationTimestamp.Compare(tenant.CreationTimestamp.Time), cmp.Compare(nameOf(other), nameOf(tenant))) < 0
}
