package blueprint

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/provider/bootstrap"
	"github.com/tenantry-io/tenantry/internal/provider/controlplane"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

const maxTemplateBytes = 256 << 10

// ValidateProfile returns what is wrong with a profile by itself, its add-ons aside.
func ValidateProfile(profile *v1.TenantProfile) field.ErrorList {
	spec := &profile.Spec
	var errs field.ErrorList
	if len(validation.IsValidLabelValue(profile.Name)) > 0 {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), profile.Name, "must be at most 63 characters, since it becomes a label"))
	}
	errs = append(errs, metav1validation.ValidateLabelSelector(spec.NamespaceSelector, metav1validation.LabelSelectorValidationOptions{}, specPath.Child("namespaceSelector"))...)
	for i, param := range spec.Params {
		errs = append(errs, validateDeclaration(specPath.Child("params").Index(i), param)...)
	}
	errs = append(errs, validateVersions(spec)...)
	for i, label := range spec.Autoscaler.BalancingIgnoreLabels {
		errs = append(errs, metav1validation.ValidateLabelName(label, specPath.Child("autoscaler", "balancingIgnoreLabels").Index(i))...)
	}

	values := SampleValues(spec)
	poolValues := ForPool(values, "a", "a")
	errs = append(errs, validateMetadata(specPath.Child("clusterMetadata"), spec.ClusterMetadata, values)...)
	if _, err := ExpandNetwork(spec.ClusterNetwork, values); err != nil {
		errs = append(errs, expandError(specPath.Child("clusterNetwork"), err))
	}
	errs = append(errs, validateTemplate(specPath.Child("infrastructure", "template"), spec.Infrastructure.Template, values, false)...)
	errs = append(errs, validateTemplate(specPath.Child("controlPlane", "template"), spec.ControlPlane.Template, values, false)...)
	errs = append(errs, controlplane.ValidateProfile(specPath.Child("controlPlane"), spec.ControlPlane)...)
	_, typeErrs := machineType(specPath.Child("controlPlane", "machineType"), spec, spec.ControlPlane.MachineType)
	errs = append(errs, typeErrs...)
	errs = append(errs, validateTemplate(specPath.Child("bootstrap", "template"), spec.Bootstrap.Template, poolValues, true)...)
	errs = append(errs, bootstrap.ValidateProfile(specPath.Child("bootstrap", "template"), spec.Bootstrap.Template)...)
	for i, machines := range spec.MachineTypes {
		path := specPath.Child("machineTypes").Index(i)
		errs = append(errs, validateTemplate(path.Child("template"), machines.Template, poolValues, true)...)
		errs = append(errs, autoscaler.ValidateCapacity(path.Child("capacity"), machines.Capacity)...)
	}
	return errs
}

// SampleValues gives a value to every placeholder that all of a profile's clusters have.
func SampleValues(spec *v1.TenantProfileSpec) placeholders.Values {
	values := placeholders.Values{"cluster.name": "a", "cluster.namespace": "a", "cluster.id": "a", "cluster.version": "a"}
	for _, param := range spec.Params {
		values["params."+param.Name] = "a"
	}
	for _, offer := range spec.Versions {
		for name := range offer.Params {
			values["params."+name] = "a"
		}
	}
	return values
}

func validateDeclaration(path *field.Path, param v1.Param) field.ErrorList {
	if _, err := regexp.Compile(param.Pattern); err != nil {
		return field.ErrorList{field.Invalid(path.Child("pattern"), param.Pattern, err.Error())}
	}
	var errs field.ErrorList
	if param.Type == v1.ParamTypeString && param.SetBy != v1.SetByPlatform && param.Pattern == "" && len(param.Enum) == 0 {
		errs = append(errs, field.Required(path.Child("pattern"), "a tenant's string goes into templates: give enum or pattern, or set setBy to Platform"))
	}
	for i, allowed := range param.Enum {
		errs = append(errs, validateValue(path.Child("enum").Index(i), v1.Param{Type: param.Type, Pattern: param.Pattern}, allowed)...)
	}
	if param.Default != nil {
		errs = append(errs, validateValue(path.Child("default"), param, *param.Default)...)
	}
	return errs
}

func validateVersions(spec *v1.TenantProfileSpec) field.ErrorList {
	undeclared := map[string]bool{}
	for _, offer := range spec.Versions {
		for name := range offer.Params {
			undeclared[name] = declaration(spec, name) == nil
		}
	}
	var errs field.ErrorList
	for i, offer := range spec.Versions {
		path := specPath.Child("versions").Index(i)
		normalized := version.Normalize(offer.Version)
		errs = append(errs, validateVersion(path.Child("version"), normalized)...)
		if Offer(spec, normalized) != &spec.Versions[i] {
			errs = append(errs, field.Duplicate(path.Child("version"), normalized))
		}
		for _, name := range slices.Sorted(maps.Keys(undeclared)) {
			raw, set := offer.Params[name]
			_, kind := scalar(raw)
			switch paramPath := path.Child("params").Key(name); {
			case !set && undeclared[name]:
				errs = append(errs, field.Required(paramPath, "another version sets it: set it here too, or declare it in spec.params with a default"))
			case !set:
			case !undeclared[name]:
				errs = append(errs, validateValue(paramPath, *declaration(spec, name), raw)...)
			case kind == "":
				errs = append(errs, field.Invalid(paramPath, field.OmitValueType{}, "must be a string, an integer or a boolean"))
			default:
				errs = append(errs, validateValue(paramPath, v1.Param{Type: kind}, raw)...)
			}
		}
	}
	return errs
}

func validateTemplate(path *field.Path, template v1.Template, values placeholders.Values, cloned bool) field.ErrorList {
	if len(template.Spec.Raw) > maxTemplateBytes {
		return field.ErrorList{field.TooLong(path.Child("spec"), "", maxTemplateBytes)}
	}
	errs := validateMetadata(path.Child("metadata"), template.Metadata, values)
	switch isTemplate := strings.HasSuffix(template.Kind, clusterv1.TemplateSuffix); {
	case cloned && !isTemplate:
		errs = append(errs, field.Invalid(path.Child("kind"), template.Kind, fmt.Sprintf("Cluster API copies it for each machine: use %sTemplate", template.Kind)))
	case !cloned && isTemplate:
		errs = append(errs, field.Invalid(path.Child("kind"), template.Kind, "it is built as it stands: use "+strings.TrimSuffix(template.Kind, clusterv1.TemplateSuffix)))
	}
	if _, err := ExpandSpec(template, values); err != nil {
		errs = append(errs, expandError(path.Child("spec"), err))
	}
	return errs
}

func validateMetadata(path *field.Path, metadata v1.Metadata, values placeholders.Values) field.ErrorList {
	var errs field.ErrorList
	for _, part := range []struct {
		name    string
		entries map[string]v1.MetadataValue
	}{{"labels", metadata.Labels}, {"annotations", metadata.Annotations}} {
		expanded, err := ExpandMetadata(part.entries, values)
		if err != nil {
			errs = append(errs, expandError(path.Child(part.name), err))
		}
		for _, key := range slices.Sorted(maps.Keys(expanded)) {
			keyPath := path.Child(part.name).Key(key)
			if strings.HasPrefix(key, v1.GroupVersion.Group+"/") || key == clusterv1.ClusterNameLabel || key == clusterv1.PausedAnnotation {
				errs = append(errs, field.Forbidden(keyPath, "this key steers Tenantry itself: leave it out"))
			}
			if part.name == "labels" {
				errs = append(errs, metav1validation.ValidateLabels(map[string]string{key: expanded[key]}, keyPath)...)
			} else {
				errs = append(errs, metav1validation.ValidateLabelName(strings.ToLower(key), keyPath)...)
			}
		}
	}
	return errs
}

func expandError(path *field.Path, err error) *field.Error {
	var placeholder *placeholders.Error
	if errors.As(err, &placeholder) && placeholder.Path != "" {
		path = path.Child(placeholder.Path)
	}
	return field.Invalid(path, field.OmitValueType{}, err.Error())
}
