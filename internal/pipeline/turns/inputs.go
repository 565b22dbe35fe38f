package turns

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// Inputs are a TenantCluster and the objects that say what it is built from. Any but the first may be nil.
type Inputs struct {
	Tenant     *v1.TenantCluster
	Profile    *v1.TenantProfile
	Namespaced *v1.NamespacedTenantProfile
	// Revision names the revision of the profile's present spec. It is empty until that has been stored.
	Revision string
	Cluster  *clusterv1.Cluster
	// Recorded is the revision that the Cluster records.
	Recorded *v1.TenantProfileRevision
	// MachineDeployments and Machines tell what there is to replace. They are needed only if Behind.
	MachineDeployments []clusterv1.MachineDeployment
	Machines           []clusterv1.Machine
}

// Latest are the blueprint inputs under the live profile and namespaced profile. The profile must exist.
func (in Inputs) Latest() blueprint.Inputs {
	out := blueprint.Inputs{Tenant: in.Tenant, Profile: &in.Profile.Spec, Revision: in.Revision, Limit: limits.InForce(in.Profile, in.Namespaced)}
	if in.Namespaced != nil {
		out.NamespaceParams = in.Namespaced.Spec.Params
	}
	return out
}

// Current are the blueprint inputs that the Cluster records, with the live limit. Recorded must be set.
func (in Inputs) Current() blueprint.Inputs {
	return blueprint.Inputs{
		Tenant: in.Tenant, Profile: &in.Recorded.Spec, Revision: in.Recorded.Name,
		NamespaceParams: Recorded(in.Tenant, in.Cluster).Params, Limit: limits.InForce(in.Profile, in.Namespaced),
	}
}

// Behind reports whether the Cluster records something other than the live profile and namespaced params.
func (in Inputs) Behind() bool {
	return in.Profile != nil && in.Recorded != nil && targetOf(in.Current()) != targetOf(in.Latest())
}

func targetOf(in blueprint.Inputs) string {
	return Record{Revision: in.Revision, Params: in.NamespaceParams}.Target()
}
