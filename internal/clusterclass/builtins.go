package clusterclass

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/gotemplate"
)

// wholeBuiltins matches a template that prints, or loops over, a group of builtins in which Tenantry has fewer fields.
var wholeBuiltins = func() *regexp.Regexp {
	const group = `\$?\.builtin(\.(cluster(\.topology)?|controlPlane|machineDeployment|machinePool))?`
	return regexp.MustCompile(`(Json|range|range [^{}]*:=)\s+` + group + `[\s)}|]|` + group + `\s*\|\s*\w+Json`)
}()

// checkBuiltins reports the builtin variables that would get another value. Admission names those that Tenantry lacks.
func (c *converter) checkBuiltins(path *field.Path, patch v1.Patch) {
	for _, definition := range patch.Definitions {
		templates := []string{patch.EnabledIf}
		for _, jsonPatch := range definition.JSONPatches {
			if from := jsonPatch.ValueFrom; from != nil {
				templates = append(templates, from.Template)
				c.checkRenamed(path, definition, from.Variable)
			}
		}
		for _, text := range templates {
			if wholeBuiltins.MatchString(text) {
				c.differ(path, "it reads builtin variables as a whole, and Tenantry's have no replicas, UID or metadata: name the fields that it needs")
			}
			// Admission also names a template that does not compile.
			if template, err := gotemplate.Compile(text); err == nil {
				for _, reference := range template.References() {
					c.checkRenamed(path, definition, strings.Join(reference, "."))
				}
			}
		}
	}
}

func (c *converter) checkRenamed(path *field.Path, definition v1.PatchDefinition, variable string) {
	switch variable {
	case "builtin.cluster.topology.class", "builtin.cluster.topology.classRef", "builtin.cluster.topology.classRef.name":
		if c.profile.Name != c.Name {
			c.differ(path, "%s becomes the profile's name, %s", variable, c.profile.Name)
		}
	case "builtin.machinePool.class":
		for _, class := range c.Spec.Workers.MachinePools {
			if renamed := poolTypeName(c.ClusterClass, class.Class); renamed != class.Class && slices.Contains(definition.MachineTypes, renamed) {
				c.differ(path, "%s becomes %s for the class %s", variable, renamed, class.Class)
			}
		}
	case "builtin.machineDeployment.class":
		for _, class := range c.Spec.Workers.MachineDeployments {
			if renamed := machineTypeName(class.Class); renamed != class.Class && slices.Contains(definition.MachineTypes, renamed) {
				c.differ(path, "%s becomes %s for the class %s", variable, renamed, class.Class)
			}
		}
	}
}
