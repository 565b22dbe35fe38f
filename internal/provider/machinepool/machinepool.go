// Package machinepool contains what differs by a provider's kind of MachinePool. It is pure, and imports only the API.
//
// A change has rolled out once the provider reports the pool ready, and each replica is a ready Node of the right version. If the
// version stays the same, the pool must also keep its Nodes for settleSeconds.
package machinepool

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// kind is what Tenantry knows of one. The zero value is right for any other.
type kind struct {
	isManaged bool
	// replicasManager is the only value that the provider accepts in the annotation replicas-managed-by.
	replicasManager string
	copiesSize      bool
	taintsAsText    bool
	effects         map[corev1.TaintEffect]string
}

var kinds = map[string]kind{
	"AzureASOManagedMachinePool": {isManaged: true, replicasManager: "aks", copiesSize: true, taintsAsText: true},
	"AzureManagedMachinePool":    {isManaged: true, replicasManager: "aks", copiesSize: true},
	"AzureMachinePool":           {copiesSize: true},
	"AWSMachinePool":             {copiesSize: true},
	"GCPManagedMachinePool":      {isManaged: true},
	"AWSManagedMachinePool": {copiesSize: true, effects: map[corev1.TaintEffect]string{
		corev1.TaintEffectNoSchedule: "no-schedule", corev1.TaintEffectPreferNoSchedule: "prefer-no-schedule", corev1.TaintEffectNoExecute: "no-execute",
	}},
}

// IsManaged is true of a kind whose provider reads neither the MachinePool's bootstrap data nor its failure domains.
// A ClusterClass names a bootstrap template for it only because it must.
func IsManaged(of schema.GroupKind) bool { return kinds[of.Kind].isManaged }

// CopiesSize is true of a kind whose provider writes the size that the cloud aims for into the MachinePool's spec.
func CopiesSize(of schema.GroupKind) bool { return kinds[of.Kind].copiesSize }

// ReplicasManager is the value of the annotation replicas-managed-by while the cloud scales a pool.
func ReplicasManager(of schema.GroupKind) string {
	return cmp.Or(kinds[of.Kind].replicasManager, "external-autoscaler")
}

// Taints are a JSON list in the form of the kind's own field.
func Taints(of schema.GroupKind, taints []v1.Taint) []any {
	k := kinds[of.Kind]
	var items []any
	for _, taint := range taints {
		if k.taintsAsText {
			items = append(items, taint.Key+"="+taint.Value+":"+string(taint.Effect))
		} else {
			items = append(items, map[string]any{"key": taint.Key, "value": taint.Value, "effect": cmp.Or(k.effects[taint.Effect], string(taint.Effect))})
		}
	}
	return items
}
