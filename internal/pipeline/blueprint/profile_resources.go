package blueprint

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/params"
)

var (
	kindPattern       = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	apiVersionPattern = regexp.MustCompile(`^([a-z0-9][-a-z0-9.]*/)?[a-z][a-z0-9]*$`)
	// machineKinds create machines, which only a TenantCluster's pools may.
	machineKinds = []string{clusterv1.ClusterKind, "MachineDeployment", "MachineSet", "MachinePool", "Machine"}
)

func validateResources(spec *v1.TenantProfileSpec, values placeholders.Values) field.ErrorList {
	var errs field.ErrorList
	for i, resource := range spec.Resources {
		path := specPath.Child("resources").Index(i)
		if _, err := expandName(objectNameOf(resource), values, validation.IsDNS1123Subdomain); err != nil {
			errs = append(errs, expandError(path.Child("objectName"), err))
		}
		if resource.CopyOf != nil {
			errs = append(errs, validateRef(path.Child("copyOf", "secret"), spec, &resource.CopyOf.Secret, values)...)
		} else {
			errs = append(errs, validateResourceObject(path.Child("object"), resource, values)...)
		}
	}
	return errs
}

func validateResourceObject(path *field.Path, resource v1.ProfileResource, values placeholders.Values) field.ErrorList {
	if resource.Object != nil && len(resource.Object.Raw) > maxTemplateBytes {
		return field.ErrorList{field.TooLong(path, "", maxTemplateBytes)}
	}
	parsed, err := parseResource(resource)
	if err != nil {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
	}
	errs := validateMetadata(path.Child("metadata"), parsed.metadata, values)
	switch kind := parsed.kind; {
	case !apiVersionPattern.MatchString(kind.GroupVersion().String()):
		errs = append(errs, field.Required(path.Child("apiVersion"), "give the kind's group and version, without placeholders"))
	case !kindPattern.MatchString(kind.Kind):
		errs = append(errs, field.Required(path.Child("kind"), "give the kind, without placeholders"))
	case kind.GroupKind() == secretKind.GroupKind():
		errs = append(errs, field.Forbidden(path.Child("kind"), "tenants may read a profile, so it has no Secret: use copyOf"))
	case kind.Group == v1.GroupVersion.Group, kind.Group == clusterv1.GroupVersion.Group && slices.Contains(machineKinds, kind.Kind):
		errs = append(errs, field.Forbidden(path.Child("kind"), "a resource cannot be one of Tenantry's own kinds, a Cluster or its machines"))
	}
	if _, err := expand(parsed.body, values); err != nil {
		errs = append(errs, expandError(path, err))
	}
	return errs
}

func validateAddons(spec *v1.TenantProfileSpec, values placeholders.Values) field.ErrorList {
	var errs field.ErrorList
	for i, addon := range spec.Addons {
		path := specPath.Child("addons").Index(i)
		if j := slices.Index(addon.AllowedOverrides, v1.AllowMachineType); j >= 0 {
			errs = append(errs, field.Forbidden(path.Child("allowedOverrides").Index(j), "only a control plane has a machine type: remove it"))
		}
		for j, source := range addon.Manifests {
			errs = append(errs, validateRef(path.Child("manifests").Index(j).Child("configMap"), spec, source.ConfigMap, values)...)
			errs = append(errs, validateRef(path.Child("manifests").Index(j).Child("secret"), spec, source.Secret, values)...)
		}
	}
	return errs
}

// validateRef keeps a tenant from choosing which object the manager reads for it. The ref may be nil.
func validateRef(path *field.Path, spec *v1.TenantProfileSpec, ref *v1.ObjectRef, values placeholders.Values) field.ErrorList {
	if ref == nil {
		return nil
	}
	if _, err := expandRef(*ref, values); err != nil {
		return field.ErrorList{expandError(path, err)}
	}
	var errs field.ErrorList
	for _, name := range placeholders.Names(ref.Namespace + "/" + ref.Name) {
		if tenantChoosesFreely(spec, name) {
			errs = append(errs, field.Forbidden(path, "with $("+name+") a tenant could choose what is read: use $(cluster.namespace), "+
				"$(cluster.version), $(cluster.minorVersion), or a param that has an enum or is set by the platform"))
		}
	}
	return errs
}

func tenantChoosesFreely(spec *v1.TenantProfileSpec, placeholder string) bool {
	if !strings.HasPrefix(placeholder, paramPrefix) {
		return !slices.Contains([]string{"cluster.namespace", "cluster.version", "cluster.minorVersion"}, placeholder)
	}
	// A param that is not declared comes from a version.
	param := declaration(spec, strings.Split(placeholder, ".")[1])
	return param != nil && param.SetBy != v1.SetByPlatform && !params.Compile(*param).HasEnum()
}
