package overrides

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	requiredField  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredField = "preferredDuringSchedulingIgnoredDuringExecution"
)

var nodeOperators = map[corev1.NodeSelectorOperator]selection.Operator{
	corev1.NodeSelectorOpIn:           selection.In,
	corev1.NodeSelectorOpNotIn:        selection.NotIn,
	corev1.NodeSelectorOpExists:       selection.Exists,
	corev1.NodeSelectorOpDoesNotExist: selection.DoesNotExist,
	corev1.NodeSelectorOpGt:           selection.GreaterThan,
	corev1.NodeSelectorOpLt:           selection.LessThan,
}

func validateAffinity(path *field.Path, a *corev1.Affinity) field.ErrorList {
	var errs field.ErrorList
	if a.NodeAffinity != nil {
		errs = validateNodeAffinity(path.Child("nodeAffinity"), a.NodeAffinity)
	}
	if a.PodAffinity != nil {
		errs = append(errs, validatePodAffinity(path.Child("podAffinity"), *a.PodAffinity)...)
	}
	if a.PodAntiAffinity != nil {
		errs = append(errs, validatePodAffinity(path.Child("podAntiAffinity"), corev1.PodAffinity(*a.PodAntiAffinity))...)
	}
	return errs
}

func validateNodeAffinity(path *field.Path, a *corev1.NodeAffinity) field.ErrorList {
	var errs field.ErrorList
	if required := a.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		at := path.Child(requiredField, "nodeSelectorTerms")
		if len(required.NodeSelectorTerms) == 0 {
			errs = append(errs, field.Required(at, "give at least one term"))
		}
		for i, term := range required.NodeSelectorTerms {
			errs = append(errs, validateNodeTerm(at.Index(i), term)...)
		}
	}
	for i, term := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		at := path.Child(preferredField).Index(i)
		errs = slices.Concat(errs, validateWeight(at, term.Weight), validateNodeTerm(at.Child("preference"), term.Preference))
	}
	return errs
}

func validateNodeTerm(path *field.Path, term corev1.NodeSelectorTerm) field.ErrorList {
	var errs field.ErrorList
	for i, r := range term.MatchExpressions {
		at := path.Child("matchExpressions").Index(i)
		if operator, ok := nodeOperators[r.Operator]; !ok {
			errs = append(errs, field.NotSupported(at.Child("operator"), r.Operator, []string{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"}))
		} else if _, err := labels.NewRequirement(r.Key, operator, r.Values); err != nil {
			errs = append(errs, field.Invalid(at, r.Key, err.Error()))
		}
	}
	for i, r := range term.MatchFields {
		if r.Key != metav1.ObjectNameField || len(r.Values) != 1 || r.Operator != corev1.NodeSelectorOpIn && r.Operator != corev1.NodeSelectorOpNotIn {
			errs = append(errs, field.Invalid(path.Child("matchFields").Index(i), r.Key, "must match metadata.name, by In or NotIn, to one value"))
		}
	}
	return errs
}

func validatePodAffinity(path *field.Path, a corev1.PodAffinity) field.ErrorList {
	var errs field.ErrorList
	for i, term := range a.RequiredDuringSchedulingIgnoredDuringExecution {
		errs = append(errs, validatePodTerm(path.Child(requiredField).Index(i), term)...)
	}
	for i, term := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		at := path.Child(preferredField).Index(i)
		errs = slices.Concat(errs, validateWeight(at, term.Weight), validatePodTerm(at.Child("podAffinityTerm"), term.PodAffinityTerm))
	}
	return errs
}

func validatePodTerm(path *field.Path, term corev1.PodAffinityTerm) field.ErrorList {
	return slices.Concat(
		invalid(path.Child("topologyKey"), term.TopologyKey, validation.IsQualifiedName),
		validateSelector(path.Child("labelSelector"), term.LabelSelector),
		validateSelector(path.Child("namespaceSelector"), term.NamespaceSelector),
	)
}

func validateWeight(term *field.Path, weight int32) field.ErrorList {
	if weight < 1 || weight > 100 {
		return field.ErrorList{field.Invalid(term.Child("weight"), weight, "must be between 1 and 100")}
	}
	return nil
}

func validateSelector(path *field.Path, selector *metav1.LabelSelector) field.ErrorList {
	errs := metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path)
	// The library walks a map, and a message must be the same on every reconcile.
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}
