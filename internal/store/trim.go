package store

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// trim removes what Tenantry never reads, which is also most of what changes.
func trim(object map[string]any, kind schema.GroupVersionKind) {
	metadata, _ := object["metadata"].(map[string]any)
	status, _ := object["status"].(map[string]any)
	delete(metadata, "resourceVersion")
	// Only their deprecated status says why they fail, or how many Nodes are ready.
	if kind.Kind != "ClusterResourceSet" && kind.Kind != "Machine" && kind.Kind != "MachinePool" {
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
		trimMachine(object, metadata, status)
	case kind.Kind == "MachinePool":
		unstructured.RemoveNestedField(status, "deprecated", "v1beta1", "conditions")
	case kind.Kind == "MachineSet":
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

func trimMachine(object, metadata, status map[string]any) {
	labels, _ := metadata["labels"].(map[string]any)
	_, isControlPlane := labels[clusterv1.MachineControlPlaneLabel]
	keep(metadata, "namespace", "name", "uid", "labels", "annotations", "ownerReferences", "creationTimestamp", "deletionTimestamp")
	keep(metadata["annotations"], clusterv1.DeleteMachineAnnotation, v1.CapacityAnnotation,
		v1.EtcdQuorumHookAnnotation, v1.EtcdMemberAnnotation, controlplanev1.PreTerminateHookCleanupAnnotation)
	specFields := []string{"clusterName", "version", "providerID"}
	if isControlPlane {
		specFields = append(specFields, "infrastructureRef")
	}
	keep(object["spec"], specFields...)

	failure, hasFailed, _ := unstructured.NestedString(status, "deprecated", "v1beta1", "failureMessage")
	keep(status, "conditions", "nodeRef")
	if hasFailed {
		status["deprecated"] = map[string]any{"v1beta1": map[string]any{"failureMessage": failure}}
	}
	keepConditions(status, func(conditionType, state string) bool {
		switch conditionType {
		case clusterv1.MachineReadyCondition, clusterv1.MachineInfrastructureReadyCondition, clusterv1.MachineNodeHealthyCondition,
			clusterv1.MachineHealthCheckSucceededCondition, clusterv1.MachineOwnerRemediatedCondition:
			return state != "True"
		case clusterv1.MachineUpToDateCondition:
			return isControlPlane && state == "False"
		case clusterv1.MachineDeletingCondition,
			controlplanev1.KubeadmControlPlaneMachineEtcdMemberHealthyCondition, controlplanev1.KubeadmControlPlaneMachineEtcdPodHealthyCondition:
			return state == "True"
		}
		return conditionType == clusterv1.MachineNodeReadyCondition
	})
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
