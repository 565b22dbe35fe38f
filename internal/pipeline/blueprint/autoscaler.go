package blueprint

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
)

var autoscalerPath = specPath.Child("autoscaler")

// DeploysAutoscaler reports whether Tenantry runs cluster-autoscaler for the cluster.
func (bp *Blueprint) DeploysAutoscaler() bool {
	return bp.Profile.Autoscaler.Deploy != nil && slices.ContainsFunc(bp.Pools, func(pool Pool) bool {
		return pool.Autoscaling != nil && !pool.HasCloudAutoscaling()
	})
}

// CloudLabels builds the profile's nodeLabels for one of a pool's groups. One that a param leaves without a text is
// empty: a hint to the autoscaler must not keep a cluster from being built.
func (bp *Blueprint) CloudLabels(pool Pool, failureDomain string) map[string]string {
	declared := bp.Profile.Autoscaler.NodeLabels
	if len(declared) == 0 {
		return nil
	}
	values := bp.scopeAt(string(pool.Version), pool.Params).forMachines(pool.Name, failureDomain, pool.Type.Name).values
	labels := make(map[string]string, len(declared))
	for key, value := range declared {
		labels[key], _ = values.Text(string(value))
	}
	return labels
}

func validateAutoscaler(declared v1.ProfileAutoscaler, ofMachines placeholders.Values) field.ErrorList {
	var errs field.ErrorList
	for i, label := range declared.BalancingIgnoreLabels {
		errs = append(errs, metav1validation.ValidateLabelName(label, autoscalerPath.Child("balancingIgnoreLabels").Index(i))...)
	}
	for _, key := range slices.Sorted(maps.Keys(declared.NodeLabels)) {
		path := autoscalerPath.Child("nodeLabels").Key(key)
		if value, err := ofMachines.Text(string(declared.NodeLabels[key])); err != nil {
			errs = append(errs, expandError(path, err))
		} else {
			errs = append(errs, metav1validation.ValidateLabels(map[string]string{key: value}, path)...)
		}
	}
	return append(errs, autoscaler.ValidateDeploy(autoscalerPath.Child("deploy"), declared.Deploy)...)
}

// acceleratorWarnings name the machine types with a GPU whose Nodes lack the label that has the autoscaler wait for it.
func acceleratorWarnings(spec *v1.TenantProfileSpec) []string {
	var warnings []string
	for i := range spec.MachineTypes {
		machineType := &spec.MachineTypes[i]
		_, hasLabel := machineType.Labels[autoscaler.AcceleratorLabel]
		hasLabel = hasLabel || bytes.Contains(BootstrapOf(spec, machineType).Spec.Raw, []byte(autoscaler.AcceleratorLabel+"="))
		if autoscaler.HasGPU(machineType.Capacity) && !hasLabel && machineType.Use != v1.MachineTypeUseControlPlane {
			warnings = append(warnings, fmt.Sprintf("%s: without the label %s, cluster-autoscaler starts more machines while a Node's GPU is not ready yet: "+
				"add it, with any value. That replaces the type's machines", specPath.Child("machineTypes").Index(i).Child("labels"), autoscaler.AcceleratorLabel))
		}
	}
	return warnings
}
