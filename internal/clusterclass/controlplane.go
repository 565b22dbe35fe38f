package clusterclass

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
)

// The contracts that a control plane may follow. They keep the fields of machineTemplate in different places.
const (
	contractV1Beta1 = "v1beta1"
	contractV1Beta2 = "v1beta2"
)

// fixedField is a field of a control plane's spec that the topology controller sets again after the patches.
type fixedField struct {
	path []string
	// value is nil if Tenantry sets the field after the patches too.
	value any
}

func (c *converter) controlPlane() {
	class := c.Spec.ControlPlane
	path := specPath.Child("controlPlane")
	out := &c.profile.Spec.ControlPlane
	c.naming(path, class.Naming.Template)

	template, spec := c.objectTemplate(path, class.TemplateRef)
	metadata := as[clusterv1.ObjectMeta](c.metadata(path.Child("metadata"), class.Metadata))
	template.Metadata = as[v1.Metadata](mergeMetadata(as[clusterv1.ObjectMeta](template.Metadata), metadata))

	if replicas, ok := spec["replicas"].(int64); ok {
		out.InitialReplicas = new(int32(replicas))
		c.warn(templatePath(class.TemplateRef).Child("template", "spec", "replicas"), "it becomes initialReplicas, which is not put back if someone scales the control plane")
	}
	delete(spec, "replicas")
	delete(spec, "version")
	c.fixed = []fixedField{{path: []string{"version"}}}

	if ref := class.MachineInfrastructure.TemplateRef; ref.IsDefined() {
		out.MachineType = unusedName(blueprint.ControlPlanePool, c.profile.Spec.MachineTypes, func(t v1.MachineType) string { return t.Name })
		c.profile.Spec.MachineTypes = append(c.profile.Spec.MachineTypes, v1.MachineType{
			Name:     out.MachineType,
			Use:      v1.MachineTypeUseControlPlane,
			Template: c.clonedTemplate(path.Child("machineInfrastructure"), ref, v1.PatchTargetControlPlaneMachine, out.MachineType),
		})
		// Any Cluster of a class may label its control plane's Machines.
		out.AllowedOverrides = []v1.AllowedOverride{"labels"}
		if class.HealthCheck.IsDefined() {
			out.HealthCheck = as[*v1.HealthCheck](class.HealthCheck)
		}
		c.machineTemplate(spec, metadata)
	} else if class.Deletion != (clusterv1.ControlPlaneClassMachineDeletionSpec{}) || len(class.Taints)+len(class.ReadinessGates) > 0 {
		c.differ(path, "deletion, taints and readinessGates are left out: without machineInfrastructure the control plane has no Machines")
	}
	template.Spec = c.templateSpec(spec, objectSpecPointer, v1.PatchTargetControlPlane)
	out.Template = c.withTemplatePlaceholder(template, class.MachineInfrastructure.TemplateRef)
}

// machineTemplate writes what the class says of the control plane's Machines into the control plane's spec.
func (c *converter) machineTemplate(spec map[string]any, metadata clusterv1.ObjectMeta) {
	class := c.Spec.ControlPlane
	// Talos has only the reference, which Tenantry fills in.
	if _, isTalos := spec["infrastructureTemplate"]; isTalos {
		delete(spec, "infrastructureTemplate")
		return
	}
	c.fix(spec, mergeMetadata(c.nestedMetadata(class.TemplateRef, spec, "machineTemplate", "metadata"), metadata), "metadata")
	if _, found, _ := unstructured.NestedFieldNoCopy(spec, "machineTemplate", "metadata"); !found {
		c.fixed = append(c.fixed, fixedField{path: []string{"machineTemplate", "metadata"}})
	}

	contract := c.contract(spec)
	unstructured.RemoveNestedField(spec, "machineTemplate", "infrastructureRef")
	unstructured.RemoveNestedField(spec, "machineTemplate", "spec", "infrastructureRef")
	if contract == contractV1Beta2 {
		c.fixed = append(c.fixed, fixedField{path: []string{"machineTemplate", "spec", "infrastructureRef"}})
		c.fix(spec, class.ReadinessGates, "spec", "readinessGates")
		c.fix(spec, class.Taints, "spec", "taints")
		c.fix(spec, class.Deletion.NodeDrainTimeoutSeconds, "spec", "deletion", "nodeDrainTimeoutSeconds")
		c.fix(spec, class.Deletion.NodeVolumeDetachTimeoutSeconds, "spec", "deletion", "nodeVolumeDetachTimeoutSeconds")
		c.fix(spec, class.Deletion.NodeDeletionTimeoutSeconds, "spec", "deletion", "nodeDeletionTimeoutSeconds")
		return
	}
	// An empty reference is how a profile asks for the older contract.
	if unstructured.SetNestedMap(spec, map[string]any{}, "machineTemplate", "infrastructureRef") == nil {
		c.fix(spec, nil, "infrastructureRef")
	}
	c.fix(spec, class.ReadinessGates, "readinessGates")
	c.fix(spec, class.Taints, "taints")
	c.fix(spec, clusterv1.ConvertFromSeconds(class.Deletion.NodeDrainTimeoutSeconds), "nodeDrainTimeout")
	c.fix(spec, clusterv1.ConvertFromSeconds(class.Deletion.NodeVolumeDetachTimeoutSeconds), "nodeVolumeDetachTimeout")
	c.fix(spec, clusterv1.ConvertFromSeconds(class.Deletion.NodeDeletionTimeoutSeconds), "nodeDeletionTimeout")
}

// fix sets a field of machineTemplate, unless the value is empty. Set here or in the template, no patch changes it.
func (c *converter) fix(spec map[string]any, value any, fields ...string) {
	path := append([]string{"machineTemplate"}, fields...)
	if text := string(toJSON(value)); text != "null" && text != "{}" {
		if err := jsontree.Set(spec, value, path...); err != nil {
			c.differ(specPath.Child("controlPlane"), "the template is malformed: %v", err)
		}
	}
	if value, found, _ := unstructured.NestedFieldCopy(spec, path...); found {
		c.fixed = append(c.fixed, fixedField{path, value})
	}
}

// contract is read from the CRD's labels, as Cluster API reads it. Without the CRD it goes by the template.
func (c *converter) contract(spec map[string]any) string {
	ref := c.Spec.ControlPlane.TemplateRef
	kind := ref.GroupVersionKind()
	for _, contract := range []string{contractV1Beta2, contractV1Beta1} {
		if slices.Contains(strings.Split(c.ControlPlaneCRDLabels[clusterv1.GroupVersion.Group+"/"+contract], "_"), kind.Version) {
			return contract
		}
	}
	machineTemplate, _ := spec["machineTemplate"].(map[string]any)
	has := func(key string) bool { return machineTemplate[key] != nil }
	switch {
	case kind.Kind == "KubeadmControlPlaneTemplate":
		return kind.Version
	case has("spec"), kind.Kind == "RKE2ControlPlaneTemplate" && kind.Version == contractV1Beta2:
		return contractV1Beta2
	case kind.Kind == "KThreesControlPlaneTemplate":
		return contractV1Beta1
	case slices.ContainsFunc([]string{"infrastructureRef", "nodeDrainTimeout", "nodeVolumeDetachTimeout", "nodeDeletionTimeout"}, has):
		return contractV1Beta1
	}
	// Providers have moved to the newer contract with their own v1beta2.
	contract := contractV1Beta1
	if kind.Version == contractV1Beta2 {
		contract = contractV1Beta2
	}
	c.warn(specPath.Child("controlPlane"), "%s is taken to follow Cluster API's contract %s: to be sure, add its CustomResourceDefinition to the input",
		strings.TrimSuffix(ref.Kind, clusterv1.TemplateSuffix), contract)
	return contract
}

// keepFixedFields returns the patches of a control plane such that they leave its fixed fields as they are.
func (c *converter) keepFixedFields(path *field.Path, patches []clusterv1.JSONPatch) []clusterv1.JSONPatch {
	var kept []clusterv1.JSONPatch
	for i, patch := range patches {
		if patch.Path == objectSpecPointer+"/replicas" {
			c.differ(path.Index(i), "it is left out: replicas are a TenantCluster's, or the profile's controlPlane.initialReplicas")
			continue
		}
		if slices.ContainsFunc(c.fixed, func(fixed fixedField) bool { return isWithin(patch.Path, fixed.pointer()) }) {
			c.warn(path.Index(i), "it is left out: the topology controller also ignores a patch of %s", patch.Path)
			continue
		}
		for _, fixed := range c.fixed {
			if fixed.value != nil && isWithin(fixed.pointer(), patch.Path) && !fixed.mergeInto(&patch) {
				c.differ(path.Index(i), "it overwrites %s, which the topology controller would put back: patch the fields beside it one by one", fixed.pointer())
			}
		}
		kept = append(kept, patch)
	}
	return kept
}

func (f fixedField) pointer() string { return objectSpecPointer + "/" + strings.Join(f.path, "/") }

// mergeInto adds the field to the value of a patch that replaces one of its parents, if that value is a constant.
func (f fixedField) mergeInto(patch *clusterv1.JSONPatch) bool {
	var value map[string]any
	if patch.Value == nil || kjson.Unmarshal(patch.Value.Raw, &value) != nil || value == nil {
		return false
	}
	below := strings.Split(strings.TrimPrefix(f.pointer(), patch.Path+"/"), "/")
	if unstructured.SetNestedField(value, f.value, below...) != nil {
		return false
	}
	patch.Value = &apiextensionsv1.JSON{Raw: toJSON(value)}
	return true
}

func isWithin(pointer, parent string) bool { return strings.HasPrefix(pointer+"/", parent+"/") }
