package blueprint

import (
	"maps"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
)

// AddonInput is what the cluster's add-ons are built from.
func (bp *Blueprint) AddonInput() addons.Input {
	in := addons.Input{Addons: bp.Profile.Addons, Overrides: bp.Tenant.Spec.Addons, Sources: bp.Sources, Values: maps.Clone(bp.Values)}
	_, bootstrapped := bp.Tenant.Annotations[v1.BootstrappedAnnotation]
	mode := bp.Tenant.Spec.BootstrapMode
	in.Bootstrap = mode == v1.BootstrapModeAlways || (mode != v1.BootstrapModeNever && !bootstrapped)

	in.Values["cluster.podCIDR"], in.Values["cluster.endpoint.host"], in.Values["cluster.endpoint.port"] = nil, nil, nil
	if endpoint := bp.Assigned.Endpoint; endpoint.IsValid() {
		in.Endpoint = endpoint
		in.Values["cluster.endpoint.host"], in.Values["cluster.endpoint.port"] = endpoint.Host, int64(endpoint.Port)
	}
	network, _ := ExpandNetwork(bp.Profile.ClusterNetwork, bp.Values) // Building the Cluster reports the error.
	blocks := network.Pods.CIDRBlocks
	if len(blocks) == 0 {
		blocks = bp.Assigned.PodCIDRs
	}
	if len(blocks) > 0 {
		in.Values["cluster.podCIDR"] = blocks[0]
	}
	return in
}
