package overrides

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

const (
	requiredField  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredField = "preferredDuringSchedulingIgnoredDuringExecution"
)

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

// validateNodeAffinity has the scheduler's own parser check the terms, and adds the rules that only the API server has.
func validateNodeAffinity(path *field.Path, a *corev1.NodeAffinity) field.ErrorList {
	var errs field.ErrorList
	if required := a.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		at := path.Child(requiredField)
		_, err := nodeaffinity.NewNodeSelector(required, field.WithPath(at))
		errs = fieldErrors(at, err)
		if len(required.NodeSelectorTerms) == 0 {
			errs = append(errs, field.Required(at.Child("nodeSelectorTerms"), "give at least one term"))
		}
		for i, term := range required.NodeSelectorTerms {
			errs = append(errs, validateFieldKeys(at.Child("nodeSelectorTerms").Index(i), term)...)
		}
	}
	at := path.Child(preferredField)
	_, err := nodeaffinity.NewPreferredSchedulingTerms(a.PreferredDuringSchedulingIgnoredDuringExecution, field.WithPath(at))
	errs = append(errs, fieldErrors(at, err)...)
	for i, term := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		errs = slices.Concat(errs, validateWeight(at.Index(i), term.Weight), validateFieldKeys(at.Index(i).Child("preference"), term.Preference))
	}
	return errs
}

func validateFieldKeys(path *field.Path, term corev1.NodeSelectorTerm) field.ErrorList {
	var errs field.ErrorList
	for i, requirement := range term.MatchFields {
		errs = append(errs, oneOf(path.Child("matchFields").Index(i).Child("key"), requirement.Key, metav1.ObjectNameField)...)
	}
	return errs
}

// fieldErrors unpacks the aggregate that package nodeaffinity returns.
func fieldErrors(path *field.Path, err error) field.ErrorList {
	if err == nil {
		return nil
	}
	var errs field.ErrorList
	for _, cause := range utilerrors.Flatten(utilerrors.NewAggregate([]error{err})).Errors() {
		fieldErr, ok := errors.AsType[*field.Error](cause)
		if !ok {
			fieldErr = field.InternalError(path, cause)
		}
		errs = append(errs, fieldErr)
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
