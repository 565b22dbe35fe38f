package controlplane

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/provider/overrides"
)

var (
	tenantPath = field.NewPath("spec", "controlPlane")
	namePath   = field.NewPath("metadata", "name")
)

// ValidateProfile checks a profile's control plane, which is at path.
func ValidateProfile(path *field.Path, p v1alpha1.ProfileControlPlane) field.ErrorList {
	var errs field.ErrorList
	k := kindOf(p.Template.GroupVersionKind())
	template := path.Child("template")
	if len(k.apiVersions) > 0 && !slices.Contains(k.apiVersions, p.Template.APIVersion) {
		errs = append(errs, field.NotSupported(template.Child("apiVersion"), p.Template.APIVersion, k.apiVersions))
	}
	if k.hosted && p.MachineType != "" {
		errs = append(errs, field.Forbidden(path.Child("machineType"), "a "+p.Template.Kind+" runs as pods, not on machines: remove it"))
	}
	var spec map[string]any
	if raw := p.Template.Spec.Raw; len(raw) > 0 && json.Unmarshal(raw, &spec) != nil {
		return append(errs, field.TypeInvalid(template.Child("spec"), field.OmitValueType{}, "must be an object"))
	}
	for _, key := range []string{"replicas", "version"} {
		if _, set := spec[key]; set {
			errs = append(errs, field.Forbidden(template.Child("spec", key), "each TenantCluster gives its own: remove it"))
		}
	}
	if _, set := spec["machineTemplate"]; set && !k.hosted && !OnMachines(p) {
		errs = append(errs, field.Required(path.Child("machineType"), "the template has a machineTemplate: name one of the machine types"))
	}
	for _, fields := range allMachineFields {
		// Tenantry fills in RKE2's old reference never, and Talos's only from a machineType.
		mayNameOwn := fields == oldRKE2Fields || (fields == talosFields && p.MachineType == "")
		if ref, _, _ := unstructured.NestedMap(spec, fields.ref()...); len(ref) > 0 && !mayNameOwn {
			errs = append(errs, field.Forbidden(template.Child("spec", fields.ref()...), "Tenantry fills it in from machineType: leave it empty"))
		}
	}
	return errs
}

// Validate checks what a TenantCluster asks of its control plane against the profile and the kind.
func Validate(in Input) field.ErrorList {
	// What the kind cannot do comes first: it is no use asking for it in allowedOverrides.
	if errs := kindOf(in.Profile.Template.GroupVersionKind()).validate(in); len(errs) > 0 {
		return errs
	}
	if len(in.Tenant.Labels) > 0 && !hasMachineTemplate(in) && !kindOf(in.Profile.Template.GroupVersionKind()).hosted {
		return field.ErrorList{cannot(tenantPath.Child("labels"), in, noFieldInContract)}
	}
	if in.Tenant.Deletion != (v1alpha1.ControlPlaneDeletion{}) && !hasMachineTemplate(in) {
		return field.ErrorList{cannot(tenantPath.Child("deletion"), in, "has no field for how machines are deleted: remove it")}
	}
	errs := CheckOverrides(in.Tenant, in.Profile.AllowedOverrides)
	return append(errs, refuseLabels(in, "Tenantry or Cluster API", overrides.Reserved)...)
}

// CheckOverrides reports a tenant's overrides that are not allowed, and those that are invalid in a pod.
func CheckOverrides(tenant v1alpha1.ControlPlane, allowed []v1alpha1.AllowedOverride) field.ErrorList {
	errs := overrides.Check(tenantPath, v1alpha1.ComponentOverrides{Scheduling: tenant.Scheduling, Labels: tenant.Labels}, allowed)
	for _, c := range components(tenant) {
		errs = append(errs, overrides.Check(c.path(), v1alpha1.ComponentOverrides{ContainerOverrides: c.ContainerOverrides}, allowed)...)
	}
	return errs
}

// ValidateNew returns the refusals that apply only to a value being set or changed. Earlier releases admitted these
// values, so the caller ignores an error that the stored spec also has.
func ValidateNew(in Input) field.ErrorList {
	errs := validateOIDC(in)
	refuse := kindOf(in.Profile.Template.GroupVersionKind()).refuseNewArg
	if refuse == nil {
		return errs
	}
	for _, c := range components(in.Tenant) {
		for _, arg := range c.Args {
			// The path has the name and not the index, so that the error is the same when other args come or go.
			if why := refuse(c, arg); why != "" {
				errs = append(errs, field.Invalid(c.path().Child("args").Key(arg.Name), arg.Value, "a "+in.Profile.Template.Kind+" "+why))
			}
		}
	}
	return errs
}

// cannot refuses an override by name.
func cannot(path *field.Path, in Input, why string) *field.Error {
	return field.Forbidden(path, fmt.Sprintf("a %s %s", in.Profile.Template.Kind, why))
}

func refuseLabels(in Input, owner string, owned func(key string) bool) field.ErrorList {
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(in.Tenant.Labels)) {
		if owned(key) {
			errs = append(errs, field.Forbidden(tenantPath.Child("labels").Key(key), "the label belongs to "+owner+": use another key"))
		}
	}
	return errs
}
