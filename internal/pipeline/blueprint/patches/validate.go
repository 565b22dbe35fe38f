package patches

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/gotemplate"
)

// Validator checks patches and conditions against their profile.
type Validator struct {
	// Params are the names that a cluster can have a value for.
	Params          sets.Set[string]
	MachineTypes    []string
	HasMachinePools bool
	// Defaults are the values with which each template is tried, to find one that exceeds a limit.
	Defaults map[string]any
	// Warnings collects what is allowed, as in a ClusterClass, but is likely a mistake.
	Warnings []string

	budgets map[v1.PatchTarget]*gotemplate.Budget
}

// Patches checks a profile's patches, which are at path.
func (v *Validator) Patches(path *field.Path, patches []v1.Patch) field.ErrorList {
	var errs field.ErrorList
	names := sets.New[string]()
	for i, patch := range patches {
		at := path.Index(i)
		if names.Has(patch.Name) {
			errs = append(errs, field.Duplicate(at.Child("name"), patch.Name))
		}
		names.Insert(patch.Name)
		own := v.Condition(at.Child("enabledIf"), patch.EnabledIf)
		for j, definition := range patch.Definitions {
			own = append(own, v.definition(at.Child("definitions").Index(j), definition)...)
		}
		for _, err := range own {
			err.Detail = fmt.Sprintf("patch %q: %s", patch.Name, err.Detail)
		}
		errs = append(errs, own...)
	}
	return errs
}

// Condition checks an enabledIf, which may be empty.
func (v *Validator) Condition(path *field.Path, enabledIf string) field.ErrorList {
	return v.template(path, enabledIf, "")
}

func (v *Validator) definition(path *field.Path, definition v1.PatchDefinition) field.ErrorList {
	var errs field.ErrorList
	for i, pattern := range definition.MachineTypes {
		at := path.Child("machineTypes").Index(i)
		switch {
		case definition.Target == v1.PatchTargetInfrastructure:
			errs = append(errs, field.Forbidden(at, "the infrastructure cluster has no machine type: remove it"))
		case !slices.ContainsFunc(v.MachineTypes, func(name string) bool { return MatchesName(pattern, name) }):
			errs = append(errs, field.NotSupported(at, pattern, v.MachineTypes))
		}
	}
	for i, operation := range definition.JSONPatches {
		at := path.Child("jsonPatches").Index(i)
		if problem := pathProblem(operation, definition.Target); problem != "" {
			errs = append(errs, field.Invalid(at.Child("path"), operation.Path, problem))
		}
		if operation.Op != opRemove {
			errs = append(errs, v.value(at, operation, definition.Target)...)
		}
	}
	return errs
}

func pathProblem(operation clusterv1.JSONPatch, target v1.PatchTarget) string {
	if operation.Path != "/spec" && !strings.HasPrefix(operation.Path, "/spec/") {
		return "must start with /spec: every target's spec is at /spec/template/spec"
	}
	if target == v1.PatchTargetControlPlane && slices.Contains([]string{"/spec/template/spec/replicas", "/spec/template/spec/version"}, operation.Path) {
		return "each TenantCluster gives its own: remove the operation"
	}
	for part := range strings.SplitSeq(operation.Path, "/") {
		if index, err := strconv.Atoi(part); err == nil && (operation.Op != "add" || index != 0) {
			return "as in a ClusterClass, only add can index a list, with 0 to prepend or - to append"
		}
	}
	return ""
}

func (v *Validator) value(path *field.Path, operation clusterv1.JSONPatch, target v1.PatchTarget) field.ErrorList {
	from := operation.ValueFrom
	switch {
	case (operation.Value == nil) == (from == nil):
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, "set value or valueFrom, but not both")}
	case from == nil:
		return nil
	case (from.Variable == "") == (from.Template == ""):
		return field.ErrorList{field.Invalid(path.Child("valueFrom"), field.OmitValueType{}, "set variable or template, but not both")}
	case from.Template != "":
		return v.template(path.Child("valueFrom", "template"), from.Template, target)
	}
	path = path.Child("valueFrom", "variable")
	segments, err := parseVariable(from.Variable)
	if err != nil {
		return field.ErrorList{field.Invalid(path, from.Variable, err.Error())}
	}
	if name := segments[0].key; name != BuiltinName && !v.Params.Has(name) {
		return field.ErrorList{field.NotSupported(path, name, append(sets.List(v.Params), BuiltinName))}
	}
	return v.references(path, referencesOf(operation), target)
}

func (v *Validator) template(path *field.Path, text string, target v1.PatchTarget) field.ErrorList {
	template, err := gotemplate.Compile(text)
	if err != nil {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
	}
	output, err := v.try(template, target)
	if err != nil {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
	}
	if err := exponentIn(output, v.Defaults); err != nil {
		v.Warnings = append(v.Warnings, fmt.Sprintf("%s: %v", path, err))
	}
	return v.references(path, template.References(), target)
}

// try returns the output with the defaults, and an error only if the template exceeds a limit.
// Any other failure may be for want of a cluster's values.
func (v *Validator) try(template *gotemplate.Template, target v1.PatchTarget) ([]byte, error) {
	if v.budgets == nil {
		v.budgets = map[v1.PatchTarget]*gotemplate.Budget{}
	}
	if v.budgets[target] == nil {
		v.budgets[target] = &gotemplate.Budget{}
	}
	budget := v.budgets[target]
	if budget.Exceeded() != nil {
		return nil, nil // It has been reported.
	}
	builtins := Builtins{Cluster: "a", Namespace: "a", Profile: "a", Version: "v1.0.0", ControlPlane: "a", Pool: "a", MachineDeployment: "a", MachineType: "a"}
	output, _ := template.JSON(Variables{Params: v.Defaults, Builtins: builtins}.data(), budget)
	return output.JSON, budget.Exceeded()
}

func (v *Validator) references(path *field.Path, references [][]string, target v1.PatchTarget) field.ErrorList {
	var errs field.ErrorList
	for _, reference := range references {
		switch {
		case len(reference) == 0:
		case reference[0] == BuiltinName && !v.hasBuiltin(reference[1:], target):
			errs = append(errs, field.Invalid(path, strings.Join(reference, "."),
				"this builtin variable is not available here: there are no replicas, UID, metadata or class namespace, "+
					"and only a bootstrap template or a control plane sees a machine template's name; use a param"))
		case reference[0] != BuiltinName && !v.Params.Has(reference[0]):
			v.Warnings = append(v.Warnings, fmt.Sprintf("%s: the profile has no param %s, so .%[2]s is never set: correct the name, or declare it", path, reference[0]))
		}
	}
	return errs
}
