package blueprint

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/params"
	"github.com/tenantry-io/tenantry/internal/provider/kubeadm"
	"github.com/tenantry-io/tenantry/internal/provider/version"
)

const maxTemplateBytes = 256 << 10

// ValidateProfile returns what is wrong with a profile by itself, its add-ons' manifests aside.
func ValidateProfile(profile *v1.TenantProfile) field.ErrorList {
	spec := &profile.Spec
	var errs field.ErrorList
	if len(validation.IsValidLabelValue(profile.Name)) > 0 {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), profile.Name, "must be at most 63 characters, since it becomes a label"))
	}
	errs = append(errs, metav1validation.ValidateLabelSelector(spec.NamespaceSelector, metav1validation.LabelSelectorValidationOptions{}, specPath.Child("namespaceSelector"))...)
	for i, param := range spec.Params {
		errs = append(errs, params.Validate(paramsPath.Index(i), param)...)
	}
	errs = append(errs, validateVersions(spec)...)

	values := sampleValues(spec)
	errs = append(errs, validateMetadata(specPath.Child("clusterMetadata"), spec.ClusterMetadata, values)...)
	errs = append(errs, validateAllowedClusterMetadata(spec.AllowedClusterMetadata)...)
	beforeNetwork := maps.Clone(values)
	delete(beforeNetwork, "cluster.podCIDR")
	if _, err := expandNetwork(spec.ClusterNetwork, beforeNetwork); err != nil {
		errs = append(errs, expandError(specPath.Child("clusterNetwork"), err))
	}
	errs = append(errs, validateTemplate(specPath.Child("infrastructure", "template"), spec.Infrastructure.Template, values, false)...)

	machines := scope{values: values}.forMachines("a", "a", "a")
	afterMachines := machines.withMachineTemplate("a").values
	errs = append(errs, validateProfileControlPlane(spec, values, afterMachines)...)
	if spec.Bootstrap.Template.Kind != "" {
		errs = append(errs, validateBootstrap(specPath.Child("bootstrap", "template"), spec.Bootstrap.Template, afterMachines)...)
	}
	errs = append(errs, validatePoolDefaults(specPath.Child("poolDefaults"), spec.PoolDefaults, spec.PoolDefaults, machines.values)...)
	for i := range spec.MachineTypes {
		errs = append(errs, validateMachineType(specPath.Child("machineTypes").Index(i), spec, &spec.MachineTypes[i], machines)...)
	}
	errs = append(errs, validateAutoscaler(spec.Autoscaler, machines.values)...)
	ofPatches, _ := validatePatches(spec)
	return slices.Concat(errs, ofPatches, validateAddons(spec, values), validateResources(spec, values))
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
			switch paramPath := path.Child("params").Key(name); {
			case !set && undeclared[name]:
				errs = append(errs, field.Required(paramPath, "another version sets it: set it here too, or declare it in spec.params with a default"))
			case !set:
			default:
				_, invalid := params.Compile(*cmp.Or(declaration(spec, name), &v1.Param{})).Check(paramPath, raw)
				errs = append(errs, invalid...)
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
	spec, err := expandSpec(template, values)
	// A sample value is text, whatever the type of its field.
	if err == nil && !placeholders.Contains(template.Spec.Raw) {
		_, err = kubeadm.BuiltSpec(template.GroupVersionKind(), spec)
	}
	if err != nil {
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
		expanded, err := expandEntries(part.entries, values)
		if err != nil {
			errs = append(errs, expandError(path.Child(part.name), err))
		}
		for _, key := range slices.Sorted(maps.Keys(expanded)) {
			errs = append(errs, validateEntry(path.Child(part.name).Key(key), part.name, key, expanded[key])...)
		}
	}
	return errs
}

// validateEntry checks one entry of the part "labels" or "annotations".
func validateEntry(path *field.Path, part, key, value string) field.ErrorList {
	var errs field.ErrorList
	if strings.HasPrefix(key, v1.GroupVersion.Group+"/") || key == clusterv1.ClusterNameLabel || key == clusterv1.PausedAnnotation {
		errs = append(errs, field.Forbidden(path, "this key controls Tenantry itself: leave it out"))
	}
	if part == "labels" {
		return append(errs, metav1validation.ValidateLabels(map[string]string{key: value}, path)...)
	}
	return append(errs, metav1validation.ValidateLabelName(strings.ToLower(key), path)...)
}

func expandError(path *field.Path, err error) *field.Error {
	var placeholder *placeholders.Error
	if errors.As(err, &placeholder) && placeholder.Path != "" {
		path = path.Child(placeholder.Path)
	}
	return field.Invalid(path, field.OmitValueType{}, err.Error())
}
