package clusterclass

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
)

func (c *converter) patches() {
	spec := &c.profile.Spec
	if len(c.literals) > 0 {
		spec.Patches = append(spec.Patches, v1.Patch{
			Name:        unusedName("literalText", c.Spec.Patches, func(patch clusterv1.ClusterClassPatch) string { return patch.Name }),
			Description: "Text of the templates that would be taken for placeholders.",
			Definitions: c.literals,
		})
	}
	for _, patch := range c.Spec.Patches {
		path := specPath.Child("patches").Key(patch.Name)
		if patch.External != nil {
			c.externalPatch(path.Child("external"), patch.External)
		}
		converted := v1.Patch{Name: patch.Name, Description: strings.TrimSpace(patch.Description), EnabledIf: patch.EnabledIf}
		for i, definition := range patch.Definitions {
			converted.Definitions = append(converted.Definitions, c.definitions(path.Child("definitions").Index(i), definition)...)
		}
		if len(converted.Definitions) > 0 {
			c.checkBuiltins(path, converted)
			spec.Patches = append(spec.Patches, splitByCondition(converted)...)
		}
	}
}

func (c *converter) externalPatch(path *field.Path, external *clusterv1.ExternalPatchDefinition) {
	if extension := cmp.Or(external.GeneratePatchesExtension, external.DiscoverVariablesExtension); extension != "" {
		c.differ(path, "Tenantry calls no Runtime Extension: write what %s does as params and inline patches", extension)
	} else {
		c.warn(path, "Tenantry calls no Runtime Extension: write what %s checks as rules in the params' schemas", external.ValidateTopologyExtension)
	}
}

// definitions returns one definition for each target that a selector matches.
func (c *converter) definitions(path *field.Path, definition clusterv1.PatchDefinition) []v1.PatchDefinition {
	selector := definition.Selector
	match := definition.Selector.MatchResources
	selects := func(ref clusterv1.ClusterClassTemplateReference) bool {
		return ref.APIVersion == selector.APIVersion && ref.Kind == selector.Kind
	}
	var out []v1.PatchDefinition
	matched := false
	add := func(target v1.PatchTarget, machineTypes []string) {
		operations := definition.JSONPatches
		if target == v1.PatchTargetControlPlane {
			operations = c.keepFixedFields(path.Child("jsonPatches"), operations)
		}
		matched = true
		if len(operations) > 0 {
			out = append(out, v1.PatchDefinition{Target: target, MachineTypes: machineTypes, JSONPatches: operations})
		}
	}

	if ptr.Deref(match.InfrastructureCluster, false) && selects(c.Spec.Infrastructure.TemplateRef) {
		add(v1.PatchTargetInfrastructure, nil)
	}
	if ptr.Deref(match.ControlPlane, false) && selects(c.Spec.ControlPlane.TemplateRef) {
		add(v1.PatchTargetControlPlane, nil)
	}
	if ptr.Deref(match.ControlPlane, false) && selects(c.Spec.ControlPlane.MachineInfrastructure.TemplateRef) {
		add(v1.PatchTargetControlPlaneMachine, nil)
	}
	// Wildcards are expanded here, since a class may have been renamed, and a target does not say which kind it has.
	var machines, bootstraps []string
	addType := func(name string, infrastructure, bootstrap clusterv1.ClusterClassTemplateReference) {
		if selects(infrastructure) {
			machines = append(machines, name)
		}
		if selects(bootstrap) {
			bootstraps = append(bootstraps, name)
		}
	}
	for _, class := range c.Spec.Workers.MachineDeployments {
		if match.MachineDeploymentClass != nil && matchesClass(match.MachineDeploymentClass.Names, class.Class) {
			addType(machineTypeName(class.Class), class.Infrastructure.TemplateRef, class.Bootstrap.TemplateRef)
		}
	}
	for _, class := range c.Spec.Workers.MachinePools {
		if match.MachinePoolClass != nil && matchesClass(match.MachinePoolClass.Names, class.Class) {
			addType(poolTypeName(c.ClusterClass, class.Class), class.Infrastructure.TemplateRef, class.Bootstrap.TemplateRef)
		}
	}
	if len(machines) > 0 {
		add(v1.PatchTargetMachine, machines)
	}
	if len(bootstraps) > 0 {
		add(v1.PatchTargetBootstrap, bootstraps)
	}

	if !matched {
		c.warn(path.Child("selector"), "it matches no template of the class, so the definition is left out")
	}
	if len(out) > 0 {
		c.warnOfSecretsInPatches(path.Child("jsonPatches"), definition.JSONPatches)
	}
	return out
}

func matchesClass(patterns []string, class string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return patches.MatchesName(pattern, class) })
}
