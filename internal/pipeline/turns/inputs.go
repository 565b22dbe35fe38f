package turns

import (
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/provider/version"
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
	Cluster       *clusterv1.Cluster
	// Recorded is the revision that the Cluster records.
	Recorded *v1.TenantProfileRevision
	// Groups and Machines tell what there is to replace, and HealthChecks whether a turn that has checks may end.
	// Only Choose needs them and the time.
	Groups       snapshot.Groups
	Machines     []clusterv1.Machine
	HealthChecks []clusterv1.MachineHealthCheck
	Now          time.Time
}

// Latest are the blueprint inputs under the live profile and namespaced profile. The profile must exist.
func (in Inputs) Latest() blueprint.Inputs { return in.latest().KeepingNetwork(in.RunningNetwork()) }

// latest is Latest for a caller that builds nothing, and so is spared working out the network.
func (in Inputs) latest() blueprint.Inputs {
	var params v1.Params
	if in.Namespaced != nil {
		params = in.Namespaced.Spec.Params
	}
	latest := in.under(&in.Profile.Spec, Record{Revision: in.Revision, Params: params})
	latest.SourceDigests = in.SourceDigests
	return in.withDueUpgrades(latest)
}

// Current are the blueprint inputs that the Cluster records, with the live limit. Recorded must be set.
func (in Inputs) Current() blueprint.Inputs { return in.current().KeepingNetwork(in.RunningNetwork()) }

// current is to Current what latest is to Latest.
func (in Inputs) current() blueprint.Inputs {
	current := in.under(&in.Recorded.Spec, Record{Revision: in.Recorded.Name, Params: Recorded(in.Tenant, in.Cluster).Params})
	current.SourceDigests = in.Recorded.Sources
	// A tenant's own edit to a later minor takes no turn, so no patch has been recorded for it.
	if given := in.givenVersion(); given != "" && version.Minor(given) < version.Minor(string(in.Tenant.Spec.Version)) {
		return in.withUnexpiredPatch(current)
	}
	return current
}

func (in Inputs) under(profile *v1.TenantProfileSpec, record Record) blueprint.Inputs {
	out := blueprint.Inputs{
		Tenant: in.Tenant, Profile: profile, Revision: record.Revision, NamespaceParams: record.Params, Limit: limits.InForce(in.Profile, in.Namespaced),
	}
	out.Running, out.Upgrades = in.runningVersion(), in.recordedUpgrades()
	out.RolloutAfter, _ = in.rolloutAfter()
	out.Asleep = in.Asleep()
	if in.Namespaced != nil {
		out.NamespaceMachineTypes = in.Namespaced.Spec.MachineTypes
	}
	if in.Cluster != nil {
		out.Assigned = blueprint.Assigned{Endpoint: in.Cluster.Spec.ControlPlaneEndpoint, PodCIDRs: in.Cluster.Spec.ClusterNetwork.Pods.CIDRBlocks}
	}
	return out
}

// Behind reports whether the Cluster records something other than the live profile and namespaced params, or is due to
// leave an expired version.
func (in Inputs) Behind() bool {
	if in.Profile == nil || in.Recorded == nil {
		return false
	}
	current, latest := in.current(), in.latest()
	return targetOf(current) != targetOf(latest) || !maps.Equal(current.Upgrades, latest.Upgrades)
}

// target is what the profile gives turns for.
func (in Inputs) target() string { return targetOf(in.latest()) + expirySuffix(in.Profile, in.Now) }

func targetOf(in blueprint.Inputs) string {
	return Record{Revision: in.Revision, Params: in.NamespaceParams}.Target()
}
