package blueprint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
)

// NetworkHasPlaceholders reports whether a profile's network differs by cluster.
func NetworkHasPlaceholders(network clusterv1.ClusterNetwork) bool {
	texts := slices.Concat(network.Pods.CIDRBlocks, network.Services.CIDRBlocks, []string{network.ServiceDomain})
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "$(") })
}

// DeclaredNetwork is the network that a new cluster would get from the inputs. It is empty if they give none that is valid.
func (in Inputs) DeclaredNetwork() clusterv1.ClusterNetwork {
	if !NetworkHasPlaceholders(in.Profile.ClusterNetwork) {
		return in.Profile.ClusterNetwork
	}
	in.KeptNetwork = nil
	return in.clusterScope().variables.Builtins.Network
}

// KeepingNetwork returns the inputs for a cluster that runs with a network, which is nil if it has never run.
func (in Inputs) KeepingNetwork(running *clusterv1.ClusterNetwork) Inputs {
	in.KeptNetwork = nil
	if running != nil && !equality.Semantic.DeepEqual(*running, in.DeclaredNetwork()) {
		in.KeptNetwork = running
	}
	return in
}

// network is what the cluster is built with.
func (in Inputs) network(values placeholders.Values) (clusterv1.ClusterNetwork, error) {
	if in.KeptNetwork != nil {
		return *in.KeptNetwork.DeepCopy(), nil
	}
	return expandNetwork(in.Profile.ClusterNetwork, values)
}
