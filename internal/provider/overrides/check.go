package overrides

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

// Check reports the overrides that are not allowed, and those that are invalid in a pod. It ignores o.Name.
func Check(path *field.Path, o v1alpha1.ComponentOverrides, allowed []v1alpha1.AllowedOverride) field.ErrorList {
	var errs field.ErrorList
	requireAllowed := func(at *field.Path, what string) {
		if !Allows(allowed, what) {
			errs = append(errs, field.Forbidden(at, notAllowed(what, allowed)))
		}
	}
	if HasScheduling(o.Scheduling) {
		requireAllowed(path.Child("scheduling"), "scheduling")
	}
	if o.Replicas != nil {
		requireAllowed(path.Child("replicas"), "replicas")
	}
	if len(o.Labels) > 0 {
		requireAllowed(path.Child("labels"), "labels")
	}
	for i, arg := range o.Args {
		requireAllowed(path.Child("args").Index(i), "args."+arg.Name)
	}
	for i, variable := range o.Env {
		requireAllowed(path.Child("env").Index(i), "env."+variable.Name)
	}
	if HasResources(o.Resources) {
		requireAllowed(path.Child("resources"), "resources")
	}
	return append(errs, Validate(path, o)...)
}

// Validate reports the overrides that are invalid in a pod. It is Check for the platform's own overrides.
func Validate(path *field.Path, o v1alpha1.ComponentOverrides) field.ErrorList {
	return slices.Concat(
		validateScheduling(path.Child("scheduling"), o.Scheduling),
		ValidateLabels(path.Child("labels"), o.Labels),
		CheckResources(path.Child("resources"), Resources(corev1.ResourceRequirements{}, o.Resources)),
	)
}

// HasScheduling reports whether any field of s is set.
func HasScheduling(s v1alpha1.Scheduling) bool {
	return len(s.NodeSelector) > 0 || len(s.Tolerations) > 0 || s.Affinity != nil || len(s.TopologySpreadConstraints) > 0
}

// HasResources reports whether any field of r is set.
func HasResources(r v1alpha1.Resources) bool {
	return len(r.Requests) > 0 || len(r.Limits) > 0
}

// ValidateLabels checks the syntax of labels, in key order.
func ValidateLabels(path *field.Path, labels v1alpha1.Labels) field.ErrorList {
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		errs = append(errs, invalid(path.Key(key), key, validation.IsQualifiedName)...)
		errs = append(errs, invalid(path.Key(key), string(labels[key]), validation.IsValidLabelValue)...)
	}
	return errs
}

// CheckResources reports the resources that are invalid in a container. Call it on merged resources too:
// a tenant's request can be above the profile's limit.
func CheckResources(path *field.Path, r corev1.ResourceRequirements) field.ErrorList {
	errs := slices.Concat(CheckQuantities(path.Child("requests"), r.Requests), CheckQuantities(path.Child("limits"), r.Limits))
	for _, name := range slices.Sorted(maps.Keys(r.Requests)) {
		request := r.Requests[name]
		if limit, ok := r.Limits[name]; ok && quantities.Exceeds(request, limit) {
			errs = append(errs, field.Invalid(path.Child("requests").Key(string(name)), request.String(),
				fmt.Sprintf("the request is above the limit of %s: lower the request, or raise the limit", limit.String())))
		}
	}
	return errs
}

// CheckQuantities reports the entries that no container could have.
func CheckQuantities(path *field.Path, list corev1.ResourceList) field.ErrorList {
	var errs field.ErrorList
	for _, name := range slices.Sorted(maps.Keys(list)) {
		key := string(name)
		quantity := list[name]
		builtIn := name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage ||
			strings.HasPrefix(key, corev1.ResourceHugePagesPrefix)
		if !builtIn && !strings.Contains(key, "/") {
			errs = append(errs, field.Invalid(path.Key(key), key,
				"a container has no such resource: use cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME"))
		}
		errs = append(errs, invalid(path.Key(key), key, validation.IsQualifiedName)...)
		if quantity.Sign() < 0 {
			errs = append(errs, field.Invalid(path.Key(key), quantity.String(), "must be 0 or more"))
		}
	}
	return errs
}

// Allows reports whether a profile allows an override such as labels or args.NAME.
func Allows(allowed []v1alpha1.AllowedOverride, what string) bool {
	group, _, _ := strings.Cut(what, ".")
	return slices.ContainsFunc(allowed, func(a v1alpha1.AllowedOverride) bool {
		prefix, wildcard := strings.CutSuffix(string(a), "*")
		return string(a) == what || string(a) == group || (wildcard && strings.HasPrefix(what, prefix))
	})
}

func notAllowed(what string, allowed []v1alpha1.AllowedOverride) string {
	fact := "allows no overrides"
	if len(allowed) > 0 {
		names := make([]string, len(allowed))
		for i, a := range allowed {
			names[i] = string(a)
		}
		fact = "allows only " + strings.Join(names, ", ")
	}
	return fmt.Sprintf("the profile %s: remove it, or ask for %s in allowedOverrides", fact, what)
}

// invalid turns the messages of one of apimachinery's validators into field errors.
func invalid(path *field.Path, value string, check func(string) []string) field.ErrorList {
	var errs field.ErrorList
	for _, message := range check(value) {
		errs = append(errs, field.Invalid(path, value, message))
	}
	return errs
}
