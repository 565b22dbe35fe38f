package turns

import (
	"maps"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Inputs are what is decided on for one cluster.
type Inputs snapshot.Inputs

// record is what the Cluster records. It is empty if there is no Cluster.
func (in Inputs) record() snapshot.Record { return snapshot.RecordOf(in.Tenant, in.Cluster) }

// Latest are the blueprint inputs under the live namespaced profile, and the live profile or else the revision that the
// cluster's stage allows. The profile must exist.
func (in Inputs) Latest() blueprint.Inputs { return in.latest().KeepingNetwork(in.RunningNetwork()) }

// latest is Latest for a caller that builds nothing, and so is spared working out the network.
func (in Inputs) latest() blueprint.Inputs {
	if in.NeedsApproval() {
		if allowed := in.allowedRevision(); allowed != nil {
			return in.latestOf(allowed)
		}
	}
	return in.latestUnder(&in.Profile.Spec, in.Revision, in.SourceDigests)
}

func (in Inputs) latestOf(revision *v1.TenantProfileRevision) blueprint.Inputs {
	return in.latestUnder(&revision.Spec, revision.Name, revision.Sources)
}

func (in Inputs) latestUnder(profile *v1.TenantProfileSpec, revision string, sources map[string]string) blueprint.Inputs {
	var params v1.Params
	if in.Namespaced != nil {
		params = in.Namespaced.Spec.Params
	}
	latest := in.under(profile, revision, params)
	latest.SourceDigests = sources
	return in.withDueUpgrades(latest)
}

// Current are the blueprint inputs that the Cluster records, with the live limit. Recorded must be set.
func (in Inputs) Current() blueprint.Inputs { return in.current().KeepingNetwork(in.RunningNetwork()) }

// current is to Current what latest is to Latest.
func (in Inputs) current() blueprint.Inputs {
	current := in.under(&in.Recorded.Spec, in.Recorded.Name, in.record().Params)
	current.Limit = in.Limit()
	current.SourceDigests = in.Recorded.Sources
	// A tenant's own edit to follow a minor takes no turn, so no patch has been recorded for it.
	if in.isHeadedForExpiredPatch(current) {
		return in.WithUnexpiredPatch(current)
	}
	return current
}

// Limit is the one that bounds the cluster now: that of the profile which its objects are of.
func (in Inputs) Limit() limits.Limit {
	if in.FormerLimit != nil {
		return *in.FormerLimit
	}
	return limits.InForce(in.Profile, in.Namespaced)
}

func (in Inputs) under(profile *v1.TenantProfileSpec, revision string, params v1.Params) blueprint.Inputs {
	out := blueprint.Inputs{
		Tenant: in.Tenant, Profile: profile, Revision: revision, NamespaceParams: params, Limit: limits.InForce(in.Profile, in.Namespaced),
		Running: in.runningVersion(), Upgrades: in.recordedUpgrades(), Asleep: in.Asleep(),
	}
	out.RolloutAfter, _ = in.rolloutAfter()
	if in.Profile != nil {
		out.MaxConcurrentPools = int(in.Profile.Spec.Rollout.MaxConcurrentPools)
	}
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
	current := in.current()
	latest := in.latest()
	return targetOf(current) != targetOf(latest) || !maps.Equal(current.Upgrades, latest.Upgrades)
}

// target is what the profile gives turns for.
func (in Inputs) target() string { return targetOf(in.latest()) + expirySuffix(in.Profile, in.Now) }

func targetOf(in blueprint.Inputs) string { return revisions.Target(in.Revision, in.NamespaceParams) }
