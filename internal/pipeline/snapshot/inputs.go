package snapshot

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
)

// Inputs are a TenantCluster and the objects that say what it is built from. Any but the first may be nil.
type Inputs struct {
	Tenant     *v1.TenantCluster
	Profile    *v1.TenantProfile
	Namespaced *v1.NamespacedTenantProfile
	// Namespace is read only if the profile SelectsNamespaces.
	Namespace *corev1.Namespace
	// Revision names the revision of the profile's present spec. It is empty until that has been stored.
	Revision string
	// SourceDigests are that revision's sources.
	SourceDigests map[string]string
	// StageRevisions are, by name, those that the profile's stages approve, and for a new cluster those that they run.
	StageRevisions map[string]*v1.TenantProfileRevision

	Cluster *clusterv1.Cluster
	// Recorded is the revision that the Cluster records.
	Recorded *v1.TenantProfileRevision
	// FormerLimit is the lower of two, while the TenantCluster names another profile than that of the recorded revision.
	FormerLimit *limits.Limit

	// Groups and Machines tell what there is to replace, and HealthChecks whether a turn that has checks may end.
	// Only the choice of a revision needs them and the time.
	Groups       Groups
	Machines     []clusterv1.Machine
	HealthChecks []clusterv1.MachineHealthCheck
	Now          time.Time
}

// SelectsNamespaces reports whether a cluster's stage depends on its Namespace.
func SelectsNamespaces(profile *v1.TenantProfile) bool {
	return slices.ContainsFunc(profile.Spec.Rollout.Stages, func(s v1.RolloutStage) bool { return s.NamespaceSelector != nil })
}
