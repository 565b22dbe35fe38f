package clusterclass

import (
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

// Options are what an import adds to each TenantCluster.
type Options struct {
	Protect, FollowPatches bool
}

// OfferVersions has a converted profile that lists no versions list those of its clusters, if they are to follow its patches.
func (o Options) OfferVersions(profile *v1.TenantProfile, versions ...string) {
	if !o.FollowPatches || len(profile.Spec.Versions) > 0 {
		return
	}
	for _, used := range slices.Compact(slices.SortedFunc(slices.Values(versions), version.Compare)) {
		profile.Spec.Versions = append(profile.Spec.Versions, v1.ProfileVersion{Version: v1.Version(used)})
	}
}

// VersionsOf are the versions of some Clusters' topologies.
func VersionsOf(clusters []*clusterv1.Cluster) []string {
	versions := make([]string, len(clusters))
	for i, cluster := range clusters {
		versions[i] = cluster.Spec.Topology.Version
	}
	return versions
}

// Apply completes a TenantCluster. Its profile is nil if it is not known.
func (o Options) Apply(tenant *v1.TenantCluster, profile *v1.TenantProfile) Report {
	var r Report
	if o.Protect {
		tenant.Spec.DeletionPolicy = v1.DeletionPolicyProtect
	}
	if !o.FollowPatches {
		return r
	}
	running := version.Normalize(tenant.Spec.Version)
	if profile != nil && blueprint.PreferredPatch(profile.Spec.Versions, version.Minor(running)) != running {
		r.warn(specPath.Child("version"), "it keeps its patch, which is not the newest of its minor in the profile's versions: following that would replace its machines")
		return r
	}
	tenant.Spec.Version = v1.Version(version.MinorName(running))
	return r
}
