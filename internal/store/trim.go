package store

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// trim removes what Tenantry never reads, which is also most of what changes.
func trim(object map[string]any, kind schema.GroupVersionKind) {
	metadata, _ := object["metadata"].(map[string]any)
	status, _ := object["status"].(map[string]any)
	delete(metadata, "resourceVersion")
	if kind.Kind != "ClusterResourceSet" { // Only its deprecated condition says why it fails.
		delete(status, "deprecated")
	}
	managers, _ := metadata["managedFields"].([]any)
	for _, item := range managers {
		manager, _ := item.(map[string]any)
		delete(manager, "time")
		// Who writes the status tells a controller from a person.
		if manager["subresource"] == "status" {
			keep(manager, "manager", "operation", "subresource")
		}
	}

	switch {
	case kind == secretKind:
		// Drift in the data shows in the managed fields.
		delete(object, "data")
	case kind.Group != clusterv1.GroupVersion.Group:
	case kind.Kind == "Machine":
		keep(metadata, "namespace", "name", "uid", "labels", "annotations", "ownerReferences", "creationTimestamp", "deletionTimestamp")
		keep(metadata["annotations"], clusterv1.DeleteMachineAnnotation, v1.CapacityAnnotation)
		keep(object["spec"], "clusterName", "version", "providerID")
		keep(status, "conditions", "nodeRef")
		keepConditions(status, func(conditionType, state string) bool {
			switch conditionType {
			case clusterv1.MachineReadyCondition, clusterv1.MachineNodeHealthyCondition, clusterv1.MachineHealthCheckSucceededCondition:
				return state != "True"
			case clusterv1.MachineDeletingCondition:
				return state == "True"
			}
			return conditionType == clusterv1.MachineNodeReadyCondition
		})
	case kind.Kind == "MachineSet", kind.Kind == "MachinePool":
		delete(metadata, "managedFields")
		keep(status, "replicas", "readyReplicas", "conditions")
		keepConditions(status, func(conditionType, state string) bool {
			return conditionType == clusterv1.ScalingUpCondition && state == "True"
		})
	case kind.Kind == "MachineDeployment":
		delete(status, "conditions")
	case kind.Kind == "MachineHealthCheck":
		keep(status, "observedGeneration", "expectedMachines", "currentHealthy")
	case kind.Kind == clusterv1.ClusterKind:
		keep(status, "initialization", "conditions", "observedGeneration")
		keepConditions(status, func(conditionType, _ string) bool {
			return slices.Contains([]string{clusterv1.AvailableCondition, clusterv1.DeletingCondition, clusterv1.ClusterInfrastructureReadyCondition}, conditionType)
		})
	}
}

func keep(tree any, keys ...string) {
	fields, _ := tree.(map[string]any)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return !slices.Contains(keys, key) })
}

func keepConditions(status map[string]any, wanted func(conditionType, state string) bool) {
	if all, ok := status["conditions"].([]any); ok {
		status["conditions"] = slices.DeleteFunc(all, func(item any) bool {
			condition, _ := item.(map[string]any)
			conditionType, _ := condition["type"].(string)
			state, _ := condition["status"].(string)
			keep(condition, "type", "status", "reason", "message")
			return !wanted(conditionType, state)
		})
	}
}
