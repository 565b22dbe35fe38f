package observe

import (
	"context"
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// HealthChecks lists a cluster's MachineHealthChecks, whoever made them.
func HealthChecks(ctx context.Context, reader client.Reader, cluster client.ObjectKey) ([]clusterv1.MachineHealthCheck, error) {
	checks := &clusterv1.MachineHealthCheckList{}
	err := list(ctx, reader, cluster, checks)
	return checks.Items, err
}

// TemplateIsUsed reports whether any cluster of the namespace refers to a template. The reader must not be a Cache.
func TemplateIsUsed(ctx context.Context, live Reader, namespace string, template snapshot.Key) (bool, error) {
	clusters := &clusterv1.ClusterList{}
	if err := live.List(ctx, clusters, client.InNamespace(namespace)); err != nil {
		return false, fmt.Errorf("listing the Clusters that may use %s: %w", template, err)
	}
	for _, cluster := range clusters.Items {
		observed, err := ReadMachines(ctx, live, namespace, cluster.Name)
		if err != nil {
			return false, err
		}
		if observed.UsesTemplate(template) {
			return true, nil
		}
	}
	return false, nil
}
