package blueprint

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

const (
	paramPrefix = "params."
	longIDBytes = 12
)

// scope is what one template can read: as placeholders, and in patches. Its maps are shared, and are not modified.
type scope struct {
	values    placeholders.Values
	variables patches.Variables
}

func (in Inputs) newScope(normalized string, resolved paramValues) scope {
	tenant := in.Tenant
	longID := sha256.Sum256([]byte(tenant.Namespace + "/" + tenant.Name))
	values := placeholders.Values{
		"cluster.name":         tenant.Name,
		"cluster.namespace":    tenant.Namespace,
		"cluster.id":           ID(tenant),
		"cluster.longID":       hex.EncodeToString(longID[:longIDBytes]),
		"cluster.version":      normalized,
		"cluster.minorVersion": version.MinorName(normalized),
	}
	for _, param := range in.Profile.Params {
		if param.Optional {
			values[paramPrefix+param.Name] = placeholders.Unset{}
		}
	}
	for name, value := range resolved.values {
		values[paramPrefix+name] = value
	}

	network, _ := in.network(values) // Building the Cluster reports the error.
	if blocks := network.Pods.CIDRBlocks; len(blocks) > 0 {
		values["cluster.podCIDR"] = blocks[0]
	} else if len(in.Profile.ClusterNetwork.Pods.CIDRBlocks) > 0 {
		values["cluster.podCIDR"] = placeholders.Unset{}
	}
	return scope{values, patches.Variables{
		Params:     resolved.values,
		FromTenant: resolved.fromTenant,
		Builtins:   patches.Builtins{Cluster: tenant.Name, Namespace: tenant.Namespace, Profile: tenant.Spec.Profile, Version: normalized, Network: network},
	}}
}

// clusterScope is the scope that Resolve would give the cluster.
func (in Inputs) clusterScope() scope {
	return in.newScope(in.version(), in.paramsAt(in.version(), nil))
}

// ID is a cluster's $(cluster.id). It is short, so two clusters can have the same.
func ID(tenant *v1.TenantCluster) string { return digest.Of(tenant.Namespace, tenant.Name) }

// scopeAt is the cluster's scope at a version, with the params of a pool or of the control plane.
// A param that is missing at that version fails later, if a template uses it.
func (bp *Blueprint) scopeAt(normalized string, overrides v1.Params) scope {
	if normalized == bp.scope.variables.Builtins.Version && len(overrides) == 0 {
		return bp.scope
	}
	s := bp.newScope(normalized, bp.paramsAt(normalized, overrides))
	if len(overrides) > 0 {
		// The network is the cluster's, whatever a pool overrides.
		cluster := bp.scopeAt(normalized, nil)
		s.variables.Builtins.Network = cluster.variables.Builtins.Network
		if block, known := cluster.values["cluster.podCIDR"]; known {
			s.values["cluster.podCIDR"] = block
		}
	}
	return s
}

// forMachines adds the placeholders of a pool, or of a control plane's machines.
func (s scope) forMachines(pool, failureDomain, machineType string) scope {
	s.values = maps.Clone(s.values)
	s.values["pool.name"] = pool
	s.values["pool.failureDomain"] = failureDomain
	s.values["pool.machineType"] = machineType
	return s
}

// withMachineTemplate adds the machine template's name, for the templates that are built after it.
func (s scope) withMachineTemplate(name string) scope {
	s.values = maps.Clone(s.values)
	s.values["pool.machineTemplate"] = name
	s.variables.Builtins.MachineTemplate = name
	return s
}
