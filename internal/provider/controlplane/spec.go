package controlplane

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

// OnMachines reports whether the control plane's replicas are machines, and so count toward the node limit.
func OnMachines(p v1alpha1.ProfileControlPlane) bool {
	k := kindOf(p.Template.GroupVersionKind())
	return k.onMachines || (!k.hosted && p.MachineType != "")
}

// Spec returns the control plane's whole spec but replicas. It takes the input to have passed Validate.
func Spec(in Input) (map[string]any, error) {
	spec := jsontree.Copy(in.Spec)
	spec["version"] = in.Version
	err := kindOf(in.Profile.Template.GroupVersionKind()).override(spec, in)
	if err == nil && OnMachines(in.Profile) {
		err = setMachineTemplate(spec, in)
	}
	if err != nil {
		return nil, fmt.Errorf("the profile's %s template is malformed: %w", in.Profile.Template.Kind, err)
	}
	return spec, nil
}

func setMachineTemplate(spec map[string]any, in Input) error {
	labels := []string{"machineTemplate", "metadata", "labels"}
	if err := addLabels(spec, in.Tenant.Labels.Strings(), labels...); err != nil {
		return err
	}
	if err := addLabels(spec, in.MachineLabels, labels...); err != nil {
		return err
	}
	ref := in.MachineTemplate
	if ref == nil {
		return nil
	}
	// The two contracts keep the reference in different places, and a profile picks the older by leaving its key.
	if _, v1beta1, _ := unstructured.NestedFieldNoCopy(spec, "machineTemplate", "infrastructureRef"); v1beta1 {
		return jsontree.Set(spec, map[string]string{
			"apiVersion": ref.APIVersion, "kind": ref.Kind, "name": ref.Name, "namespace": in.Namespace,
		}, "machineTemplate", "infrastructureRef")
	}
	return jsontree.Set(spec, clusterv1.ContractVersionedObjectReference{
		APIGroup: ref.GroupVersionKind().Group, Kind: ref.Kind, Name: ref.Name,
	}, "machineTemplate", "spec", "infrastructureRef")
}

func addLabels(spec map[string]any, labels map[string]string, path ...string) error {
	if len(labels) == 0 {
		return nil
	}
	return jsontree.Edit(spec, func(old map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, old)
		maps.Copy(all, labels)
		return all
	}, path...)
}
