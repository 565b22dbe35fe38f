package overrides

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

// validateScheduling applies the API server's rules for pods. They are in no schema, so without it a bad value
// would pass every CRD and fail only in the log of whichever controller makes the pods.
func validateScheduling(path *field.Path, s v1alpha1.Scheduling) field.ErrorList {
	errs := ValidateLabels(path.Child("nodeSelector"), s.NodeSelector)
	for i, toleration := range s.Tolerations {
		errs = append(errs, validateToleration(path.Child("tolerations").Index(i), toleration)...)
	}
	if s.Affinity != nil {
		errs = append(errs, validateAffinity(path.Child("affinity"), s.Affinity)...)
	}
	for i, c := range s.TopologySpreadConstraints {
		at := path.Child("topologySpreadConstraints").Index(i)
		errs = append(errs, validateSpread(at, c)...)
		if slices.ContainsFunc(s.TopologySpreadConstraints[:i], func(earlier corev1.TopologySpreadConstraint) bool {
			return earlier.TopologyKey == c.TopologyKey && earlier.WhenUnsatisfiable == c.WhenUnsatisfiable
		}) {
			errs = append(errs, field.Invalid(at.Child("topologyKey"), c.TopologyKey,
				"an earlier constraint has the same topologyKey and whenUnsatisfiable: remove one"))
		}
	}
	return errs
}

func validateToleration(path *field.Path, t corev1.Toleration) field.ErrorList {
	errs := invalid(path.Child("value"), t.Value, validation.IsValidLabelValue)
	exists := t.Operator == corev1.TolerationOpExists
	if t.Key != "" {
		errs = append(errs, invalid(path.Child("key"), t.Key, validation.IsQualifiedName)...)
	} else if !exists {
		errs = append(errs, field.Required(path.Child("key"), "name a taint, or set operator to Exists to tolerate all"))
	}
	if exists && t.Value != "" {
		errs = append(errs, field.Invalid(path.Child("value"), t.Value, "the operator Exists takes no value: remove it, or use Equal"))
	}
	if t.Operator != "" {
		errs = append(errs, oneOf(path.Child("operator"), t.Operator, corev1.TolerationOpEqual, corev1.TolerationOpExists)...)
	}
	if t.Effect != "" {
		errs = append(errs, oneOf(path.Child("effect"), t.Effect,
			corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)...)
	}
	if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
		errs = append(errs, field.Invalid(path.Child("effect"), t.Effect, "must be NoExecute where tolerationSeconds is set"))
	}
	return errs
}

func validateSpread(path *field.Path, c corev1.TopologySpreadConstraint) field.ErrorList {
	errs := slices.Concat(
		invalid(path.Child("topologyKey"), c.TopologyKey, validation.IsQualifiedName),
		oneOf(path.Child("whenUnsatisfiable"), c.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway),
		validateSelector(path.Child("labelSelector"), c.LabelSelector),
	)
	if c.MaxSkew < 1 {
		errs = append(errs, field.Invalid(path.Child("maxSkew"), c.MaxSkew, "must be 1 or more"))
	}
	if c.MinDomains != nil && (*c.MinDomains < 1 || c.WhenUnsatisfiable != corev1.DoNotSchedule) {
		errs = append(errs, field.Invalid(path.Child("minDomains"), *c.MinDomains, "must be 1 or more, and needs DoNotSchedule"))
	}
	if len(c.MatchLabelKeys) > 0 && c.LabelSelector == nil {
		errs = append(errs, field.Required(path.Child("labelSelector"), "matchLabelKeys needs one"))
	}
	if p := c.NodeAffinityPolicy; p != nil {
		errs = append(errs, oneOf(path.Child("nodeAffinityPolicy"), *p, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)...)
	}
	if p := c.NodeTaintsPolicy; p != nil {
		errs = append(errs, oneOf(path.Child("nodeTaintsPolicy"), *p, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)...)
	}
	return errs
}

func oneOf[T ~string](path *field.Path, value T, supported ...T) field.ErrorList {
	if slices.Contains(supported, value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, value, supported)}
}
