package revisions_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// A field that is written while it is empty would enter the hash of every stored profile, and rename its revision.
func TestNoNewFieldEntersTheHash(t *testing.T) {
	found := sets.New[string]()
	findAlwaysWritten(reflect.TypeFor[v1.TenantProfileSpec](), sets.New[reflect.Type](), found)
	NewWithT(t).Expect(sets.List(found)).To(ConsistOf(strings.Fields(`
		Addon.manifests Addon.name Arg.name AutoscalerImage.image AutoscalerImage.version ComponentOverrides.name CopySource.secret
		EnvVar.name Freeze.from Freeze.to LabelSelectorRequirement.key LabelSelectorRequirement.operator MachineType.name MachineType.template
		MovablePort.port NodeSelector.nodeSelectorTerms NodeSelectorRequirement.key NodeSelectorRequirement.operator ObjectRef.name
		ObjectRef.namespace Param.name Patch.definitions Patch.name PatchDefinition.jsonPatches PatchDefinition.target
		PodAffinityTerm.topologyKey PreferredSchedulingTerm.preference PreferredSchedulingTerm.weight ProfileControlPlane.template
		ProfileResource.name ProfileVersion.version RolloutStage.name Taint.effect Taint.key Template.apiVersion Template.kind
		TemplateHolder.template TenantProfileSpec.controlPlane TenantProfileSpec.infrastructure
		TopologySpreadConstraint.maxSkew TopologySpreadConstraint.topologyKey
		TopologySpreadConstraint.whenUnsatisfiable WeightedPodAffinityTerm.podAffinityTerm WeightedPodAffinityTerm.weight
		Window.start`)))
}

func findAlwaysWritten(t reflect.Type, seen sets.Set[reflect.Type], found sets.Set[string]) {
	if seen.Has(t) || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		return
	}
	seen.Insert(t)
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		findAlwaysWritten(t.Elem(), seen, found)
	case reflect.Struct:
		for field := range t.Fields() {
			tag := strings.Split(field.Tag.Get("json"), ",")
			isOmitted := slices.Contains(tag, "omitzero") || (slices.Contains(tag, "omitempty") && field.Type.Kind() != reflect.Struct)
			if !isOmitted && !field.Anonymous {
				found.Insert(t.Name() + "." + tag[0])
			}
			findAlwaysWritten(field.Type, seen, found)
		}
	}
}
