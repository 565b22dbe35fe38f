package observe

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ListMachines reads a cluster's Machines alone.
func ListMachines(ctx context.Context, reader Reader, cluster client.ObjectKey) ([]clusterv1.Machine, error) {
	machines := &clusterv1.MachineList{}
	err := list(ctx, reader, cluster, machines)
	return machines.Items, err
}

// NotStarted names the Machines whose infrastructure has neither an ID nor an address. Some providers give these to
// the Machine only after its bootstrap. The reader is a live one, so that no kind of machine is cached for this.
func NotStarted(ctx context.Context, live Reader, machines []*clusterv1.Machine) (sets.Set[string], error) {
	names := sets.New[string]()
	for _, m := range machines {
		ref := m.Spec.InfrastructureRef
		mapping, err := live.RESTMapper().RESTMapping(ref.GroupKind())
		if err != nil {
			return nil, fmt.Errorf("looking up the kind %s: %w", ref.Kind, err)
		}
		infrastructure, err := Object(ctx, live, mapping.GroupVersionKind, m.Namespace, ref.Name)
		if err != nil {
			return nil, err
		}
		if infrastructure == nil || !hasStarted(infrastructure) {
			names.Insert(m.Name)
		}
	}
	return names, nil
}

func hasStarted(infrastructure *unstructured.Unstructured) bool {
	providerID, _, _ := unstructured.NestedString(infrastructure.Object, "spec", "providerID")
	addresses, _, _ := unstructured.NestedSlice(infrastructure.Object, "status", "addresses")
	return providerID != "" || len(addresses) > 0
}
