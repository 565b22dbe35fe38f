package blueprint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/params"
)

// nearPlaceholder matches what is likely meant as a placeholder: a prefix in the wrong number or case, or with spaces.
var nearPlaceholder = regexp.MustCompile(`(?i)\$\( *(?:clusters?|pools?|params?|parameters?)\.[\w.-]+ *\)`)

// ProfileWarnings returns what a valid profile does that its author hardly meant.
func ProfileWarnings(profile *v1.TenantProfile) []string {
	spec := &profile.Spec
	var warnings []string
	visitExpanded(spec, func(path *field.Path, text string) {
		for _, match := range nearPlaceholder.FindAllString(text, -1) {
			if !placeholders.Contains([]byte(match)) {
				warnings = append(warnings, fmt.Sprintf("%s: %s is not a placeholder, and stays as it is: write $(params.NAME), $(cluster.NAME) or $(pool.NAME)", path, match))
			}
		}
	})
	visitLiteral(spec, func(path *field.Path, text string) {
		if match := nearPlaceholder.FindString(text); match != "" {
			warnings = append(warnings, fmt.Sprintf("%s: placeholders are not replaced here, so %s stays as it is: put it in a template, or use a patch's variables", path, match))
		}
	})
	for i, param := range spec.Params {
		if declared := params.Compile(param); param.SetBy != v1.SetByPlatform && !declared.HasEnum() && declared.TakesAnything() {
			warnings = append(warnings, fmt.Sprintf("%s: a tenant can put any keys and strings into param %s: describe its properties, or set setBy to Platform",
				specPath.Child("params").Index(i).Child("schema"), param.Name))
		}
	}
	for i, resource := range spec.Resources {
		if !slices.ContainsFunc(placeholders.Names(objectNameOf(resource)), func(name string) bool {
			return name == "cluster.name" || name == "cluster.id" || name == "cluster.longID"
		}) {
			warnings = append(warnings, fmt.Sprintf("%s: two clusters in one namespace can get the same name, and only the first gets the object: add $(cluster.name)",
				specPath.Child("resources").Index(i).Child("objectName")))
		}
	}
	_, ofPatches := validatePatches(spec)
	return slices.Compact(slices.Concat(warnings, ofPatches, acceleratorWarnings(spec)))
}

// UsesID reports whether the profile's templates, metadata or resources have $(cluster.id).
func (in Inputs) UsesID() (uses bool) {
	visitExpanded(in.Profile, func(_ *field.Path, text string) { uses = uses || strings.Contains(text, "$(cluster.id)") })
	return uses
}

// visitExpanded visits the texts of a profile in which placeholders are replaced, but for the names of sources.
func visitExpanded(spec *v1.TenantProfileSpec, visit func(*field.Path, string)) {
	visitMetadata := func(path *field.Path, metadata v1.Metadata) {
		for _, entries := range []map[string]v1.MetadataValue{metadata.Labels, metadata.Annotations} {
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				visit(path, key+"="+string(entries[key]))
			}
		}
	}
	visitTemplate := func(path *field.Path, template v1.Template) {
		visitMetadata(path.Child("template", "metadata"), template.Metadata)
		visit(path.Child("template", "spec"), string(template.Spec.Raw))
	}
	network := spec.ClusterNetwork
	visit(specPath.Child("clusterNetwork"), strings.Join(slices.Concat(network.Pods.CIDRBlocks, network.Services.CIDRBlocks, []string{network.ServiceDomain}), " "))
	visitMetadata(specPath.Child("clusterMetadata"), spec.ClusterMetadata)
	visitMetadata(specPath.Child("poolDefaults", "metadata"), spec.PoolDefaults.Metadata)
	visitTemplate(specPath.Child("infrastructure"), spec.Infrastructure.Template)
	visitTemplate(controlPlanePath, spec.ControlPlane.Template)
	visitTemplate(specPath.Child("bootstrap"), spec.Bootstrap.Template)
	for i, machineType := range spec.MachineTypes {
		path := specPath.Child("machineTypes").Index(i)
		visitTemplate(path, machineType.Template)
		visitMetadata(path.Child("poolDefaults", "metadata"), machineType.PoolDefaults.Metadata)
		if machineType.Bootstrap != nil {
			visitTemplate(path.Child("bootstrap"), machineType.Bootstrap.Template)
		}
	}
	for i, resource := range spec.Resources {
		path := specPath.Child("resources").Index(i)
		visit(path.Child("objectName"), resource.ObjectName)
		if resource.Object != nil {
			visit(path.Child("object"), string(resource.Object.Raw))
		}
	}
}

// visitLiteral visits the texts of a profile that reach a built object with their placeholders as they are.
func visitLiteral(spec *v1.TenantProfileSpec, visit func(*field.Path, string)) {
	for i, param := range spec.Params {
		path := specPath.Child("params").Index(i)
		declared := params.Compile(param)
		if value := declared.Default(); value != nil {
			visit(path.Child("default"), string(value.Raw))
		}
		visit(path.Child("enum"), params.Canonical(param.Enum))
		declared.VisitNestedDefaults(path.Child("schema"), func(at *field.Path, value []byte) { visit(at, string(value)) })
	}
	for i, offer := range spec.Versions {
		for _, name := range slices.Sorted(maps.Keys(offer.Params)) {
			visit(specPath.Child("versions").Index(i).Child("params").Key(name), string(offer.Params[name].Raw))
		}
	}
	for i, patch := range spec.Patches {
		visit(specPath.Child("patches").Index(i), params.Canonical(patch.Definitions))
	}
}
