package controlplane

import (
	"reflect"
	"slices"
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
	return differs([]string{"spec"}, oldSpec, newSpec, FieldReplacesMachines)
}

// SurelyReplacesMachines is ReplacesMachines without the fields of MayReplaceMachines.
func SurelyReplacesMachines(oldSpec, newSpec map[string]any) bool {
	return differs([]string{"spec"}, oldSpec, newSpec, func(path []string) bool {
		return FieldReplacesMachines(path) && !MayReplaceMachines(path)
	})
}

func isUnder(path []string, prefixes [][]string) bool {
	return slices.ContainsFunc(prefixes, func(prefix []string) bool {
		return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
	})
}

// differs reports whether two values differ in a field for which matters is true.
func differs(path []string, before, after any, matters func(path []string) bool) bool {
	if !matters(path) || reflect.DeepEqual(before, after) {
		return false
	}
	oldFields, _ := before.(map[string]any)
	newFields, _ := after.(map[string]any)
	if len(oldFields)+len(newFields) == 0 {
		// A value changed, or an empty object came or went, which can switch a feature.
		return len(path) > 1
	}
	for _, fields := range []map[string]any{oldFields, newFields} {
		for key := range fields {
			if differs(append(slices.Clip(path), key), oldFields[key], newFields[key], matters) {
				return true
			}
		}
	}
	return false
}
