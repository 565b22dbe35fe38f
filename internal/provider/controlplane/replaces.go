package controlplane

import (
	"slices"

	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

// inPlace are the fields that reach a control plane's machines without replacing them, in either contract.
var inPlace = [][]string{
	{"spec", "replicas"},
	{"spec", "machineNaming"},
	{"spec", "machineNamingStrategy"},
	{"spec", "remediation"},
	{"spec", "remediationStrategy"},
	{"spec", "rollout", "strategy"},
	{"spec", "rolloutStrategy"},
	{"spec", "machineTemplate", "metadata"},
	{"spec", "machineTemplate", "spec", "deletion"},
	{"spec", "machineTemplate", "spec", "readinessGates"},
	{"spec", "machineTemplate", "spec", "taints"},
	{"spec", "machineTemplate", "infrastructureRef", "apiVersion"},
	{"spec", "infrastructureTemplate", "apiVersion"},
	{"spec", "machineTemplate", "nodeDeletionTimeout"},
	{"spec", "machineTemplate", "nodeDrainTimeout"},
	{"spec", "machineTemplate", "nodeVolumeDetachTimeout"},
	{"spec", "machineTemplate", "readinessGates"},
	{"spec", "kubeadmConfigSpec", "clusterConfiguration", "dns"},
}

// certificateRenewal are the fields that replace only those machines whose certificates expire soon.
var certificateRenewal = [][]string{{"spec", "rollout", "before"}, {"spec", "rolloutBefore"}}

// FieldReplacesMachines reports whether changing a field, such as {"spec", "version"}, replaces the machines of a
// control plane that has any. A field that it does not know counts as replacing.
func FieldReplacesMachines(path []string) bool {
	return len(path) > 0 && path[0] == "spec" && !isUnder(path, inPlace)
}

// MayReplaceMachines reports whether a field replaces machines only if their certificates are about to expire.
func MayReplaceMachines(path []string) bool {
	return isUnder(path, certificateRenewal)
}

// ReplacesMachines is FieldReplacesMachines for every field in which two specs differ.
func ReplacesMachines(oldSpec, newSpec map[string]any) bool {
	return differs(oldSpec, newSpec, FieldReplacesMachines)
}

// SurelyReplacesMachines is ReplacesMachines without the fields of MayReplaceMachines.
func SurelyReplacesMachines(oldSpec, newSpec map[string]any) bool {
	return differs(oldSpec, newSpec, func(path []string) bool {
		return FieldReplacesMachines(path) && !MayReplaceMachines(path)
	})
}

func isUnder(path []string, prefixes [][]string) bool {
	return slices.ContainsFunc(prefixes, func(prefix []string) bool {
		return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
	})
}

// differs reports whether two specs differ in a field for which matters is true. An empty object that comes or goes
// counts, since it can switch a feature.
func differs(before, after map[string]any, matters func(path []string) bool) bool {
	if len(before)+len(after) == 0 {
		return false
	}
	return len(jsontree.Diff(map[string]any{"spec": before}, map[string]any{"spec": after}, jsontree.DiffOptions{Matters: matters})) > 0
}
