package observe

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// ReadDelivered reads which Secrets deliver the cluster's add-ons now, and what Cluster API has applied from them.
func ReadDelivered(ctx context.Context, reader Reader, bp *blueprint.Blueprint) (addons.Delivered, error) {
	if len(bp.Addons) == 0 {
		return addons.Delivered{}, nil
	}
	cluster := client.ObjectKeyFromObject(bp.Tenant)
	binding := &addonsv1.ClusterResourceSetBinding{}
	if found, err := Trimmed(ctx, reader, cluster, binding); err != nil || !found {
		return addons.Delivered{}, err
	}
	sets, err := listObjects(ctx, reader, addonsv1.GroupVersion.WithKind("ClusterResourceSet"), cluster)
	if err != nil {
		return addons.Delivered{}, fmt.Errorf("reading the add-ons' Secrets: %w", err)
	}
	delivered := addons.Delivered{Binding: binding, Secrets: map[string][]string{}}
	for _, set := range sets {
		if set.GetLabels()[v1.BuiltForLabel] != cluster.Name {
			continue
		}
		resources, _, _ := unstructured.NestedSlice(set.Object, "spec", "resources")
		for _, resource := range resources {
			fields, _ := resource.(map[string]any)
			name, _ := fields["name"].(string)
			delivered.Secrets[set.GetName()] = append(delivered.Secrets[set.GetName()], name)
		}
	}
	return delivered, nil
}
