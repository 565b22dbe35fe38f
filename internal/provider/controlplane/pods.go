package controlplane

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

// refusePodLabels keeps a tenant's labels off the keys by which the provider or Kubernetes selects the pods.
func refusePodLabels(in Input, selects func(key string) bool) field.ErrorList {
	return refuseLabels(in, "the selectors of the "+in.Profile.Template.Kind, func(key string) bool {
		switch key {
		case appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel:
			return true
		}
		return selects(key)
	})
}

// checkResources checks a tenant's resources together with the profile's, which are at path.
func checkResources(in Input, c component, path ...string) field.ErrorList {
	profile, err := jsontree.Get[corev1.ResourceRequirements](in.Spec, path...)
	if err != nil || !overrides.HasResources(c.Resources) {
		// A malformed template is not the tenant's fault, and Spec reports it.
		return nil
	}
	return overrides.CheckResources(c.path().Child("resources"), overrides.Resources(profile, c.Resources))
}

func addResources(spec map[string]any, r v1alpha1.Resources, path ...string) error {
	if !overrides.HasResources(r) {
		return nil
	}
	return jsontree.Edit(spec, func(old corev1.ResourceRequirements) corev1.ResourceRequirements { return overrides.Resources(old, r) }, path...)
}

func setSpread(spec map[string]any, s v1alpha1.Scheduling, path ...string) error {
	if len(s.TopologySpreadConstraints) == 0 {
		return nil
	}
	return jsontree.Set(spec, s.TopologySpreadConstraints, path...)
}

// normalize writes a field as T encodes it: quantities in canonical form, zero values left out.
// What T cannot read stays as written, for the provider's schema to judge.
func normalize[T any](spec map[string]any, path ...string) {
	_ = jsontree.Edit(spec, func(value T) T { return value }, path...)
}
