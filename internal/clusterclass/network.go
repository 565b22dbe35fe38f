package clusterclass

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// networkParam takes what each Cluster of a class says in its own spec.clusterNetwork.
const networkParam = "clusterNetwork"

const networkSchema = `{"properties": {
	"podCIDR": {"type": "string", "format": "cidr"},
	"secondPodCIDR": {"type": "string", "format": "cidr"},
	"serviceCIDR": {"type": "string", "format": "cidr"},
	"secondServiceCIDR": {"type": "string", "format": "cidr"},
	"serviceDomain": {"type": "string", "maxLength": 253, "pattern": "^[A-Za-z0-9.-]+$"}}}`

// network is a value of networkSchema.
type network struct {
	PodCIDR           string `json:"podCIDR,omitempty"`
	SecondPodCIDR     string `json:"secondPodCIDR,omitempty"`
	ServiceCIDR       string `json:"serviceCIDR,omitempty"`
	SecondServiceCIDR string `json:"secondServiceCIDR,omitempty"`
	ServiceDomain     string `json:"serviceDomain,omitempty"`
}

func addNetworkParam(spec *v1.TenantProfileSpec) {
	name := unusedName(networkParam, spec.Params, func(param v1.Param) string { return param.Name })
	spec.Params = append(spec.Params, v1.Param{
		Name: name, Type: v1.ParamTypeObject, Optional: true, Immutable: true,
		Description: "The Cluster's network. The second ranges are for dual stack.",
		Schema:      &runtime.RawExtension{Raw: toJSON(json.RawMessage(networkSchema))},
	})
	spec.ClusterNetwork = networkPlaceholders(name)
}

func networkPlaceholders(param string) clusterv1.ClusterNetwork {
	placeholder := func(property string) string { return "$(params." + param + "." + property + ")" }
	return clusterv1.ClusterNetwork{
		Pods:          clusterv1.NetworkRanges{CIDRBlocks: []string{placeholder("podCIDR"), placeholder("secondPodCIDR")}},
		Services:      clusterv1.NetworkRanges{CIDRBlocks: []string{placeholder("serviceCIDR"), placeholder("secondServiceCIDR")}},
		ServiceDomain: placeholder("serviceDomain"),
	}
}

// networkParamOf returns the name of the param that addNetworkParam gave a profile, or "".
func networkParamOf(spec *v1.TenantProfileSpec) string {
	for _, param := range spec.Params {
		if spec.ClusterNetwork.ServiceDomain == networkPlaceholders(param.Name).ServiceDomain {
			return param.Name
		}
	}
	return ""
}

// networkValue returns the param's value for a Cluster's network, and the part of that network that it carries.
func networkValue(from clusterv1.ClusterNetwork) (network, clusterv1.ClusterNetwork) {
	var pods, services [2]string
	from.Pods.CIDRBlocks = from.Pods.CIDRBlocks[:copy(pods[:], from.Pods.CIDRBlocks)]
	from.Services.CIDRBlocks = from.Services.CIDRBlocks[:copy(services[:], from.Services.CIDRBlocks)]
	from.APIServerPort = 0
	return network{
		PodCIDR: pods[0], SecondPodCIDR: pods[1],
		ServiceCIDR: services[0], SecondServiceCIDR: services[1],
		ServiceDomain: from.ServiceDomain,
	}, from
}
