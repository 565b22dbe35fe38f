package clusterclass

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/provider/kubeadm"
)

// Where a patch finds what a profile's template calls spec.
const (
	objectSpecPointer   = "/spec/template/spec"
	templateSpecPointer = "/spec"
)

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// objectTemplate converts the template of an infrastructure cluster or a control plane, which a profile writes as the
// object itself. The spec comes apart, for the caller to complete.
func (c *converter) objectTemplate(path *field.Path, ref clusterv1.ClusterClassTemplateReference) (v1.Template, map[string]any) {
	source := c.source(path, ref)
	template := v1.Template{APIVersion: source.GetAPIVersion(), Kind: strings.TrimSuffix(ref.Kind, clusterv1.TemplateSuffix)}
	template.Metadata = c.metadata(templatePath(ref).Child("template", "metadata"), c.nestedMetadata(ref, source.Object, "spec", "template", "metadata"))
	return template, c.nestedMap(ref, source.Object, "spec", "template", "spec")
}

// clonedTemplate converts a machine or bootstrap template.
func (c *converter) clonedTemplate(path *field.Path, ref clusterv1.ClusterClassTemplateReference, target v1.PatchTarget, machineType string) v1.Template {
	source := c.source(path, ref)
	return v1.Template{
		APIVersion: source.GetAPIVersion(),
		Kind:       ref.Kind,
		Metadata:   c.metadata(field.NewPath(ref.Kind+" "+ref.Name+": metadata"), c.nestedMetadata(ref, source.Object, "metadata")),
		Spec:       c.templateSpec(c.nestedMap(ref, source.Object, "spec"), templateSpecPointer, target, machineType),
	}
}

// source returns a copy of a template as the API server would store it, and reports what is wrong with it.
func (c *converter) source(path *field.Path, ref clusterv1.ClusterClassTemplateReference) *unstructured.Unstructured {
	source := c.Templates[ref].DeepCopy()
	pruneNulls(source.Object)
	c.warnOfSecrets(templatePath(ref), source.Object["spec"])

	if source.GetAPIVersion() != ref.APIVersion {
		c.differ(path, "the class patches %s %s at %s, but the input has it at %s: export it at the class's version", ref.Kind, ref.Name, ref.APIVersion, source.GetAPIVersion())
	}
	spec, _ := source.Object["spec"].(map[string]any)
	if served, err := kubeadm.ServedSpec(source.GroupVersionKind(), spec); err != nil {
		c.differ(templatePath(ref), "%v", err)
	} else if spec != nil {
		pruneNulls(served)
		source.Object["spec"] = served
	}
	return source
}

func templatePath(ref clusterv1.ClusterClassTemplateReference) *field.Path {
	return field.NewPath(ref.Kind + " " + ref.Name + ": spec")
}

func (r *Report) nestedMap(ref clusterv1.ClusterClassTemplateReference, object map[string]any, fields ...string) map[string]any {
	value, _, err := unstructured.NestedMap(object, fields...)
	if err != nil {
		r.differ(field.NewPath(ref.Kind+" "+ref.Name+": "+strings.Join(fields, ".")), "it is left out: it must be an object")
	}
	if value == nil {
		return map[string]any{}
	}
	return value
}

func (r *Report) nestedMetadata(ref clusterv1.ClusterClassTemplateReference, object map[string]any, fields ...string) clusterv1.ObjectMeta {
	var metadata clusterv1.ObjectMeta
	if err := json.Unmarshal(toJSON(r.nestedMap(ref, object, fields...)), &metadata); err != nil {
		r.differ(field.NewPath(ref.Kind+" "+ref.Name+": "+strings.Join(fields, ".")), "labels and annotations must be strings: quote them")
	}
	return metadata
}

// pruneNulls removes the keys with nothing after them, as the API server does.
func pruneNulls(tree any) {
	switch node := tree.(type) {
	case map[string]any:
		maps.DeleteFunc(node, func(_ string, value any) bool { return value == nil })
		for _, value := range node {
			pruneNulls(value)
		}
	case []any:
		for _, item := range node {
			pruneNulls(item)
		}
	}
}

func (r *Report) metadata(path *field.Path, from clusterv1.ObjectMeta) v1.Metadata {
	return v1.Metadata{Labels: r.metadataValues(path.Child("labels"), from.Labels), Annotations: r.metadataValues(path.Child("annotations"), from.Annotations)}
}

func (r *Report) metadataValues(path *field.Path, from map[string]string) map[string]v1.MetadataValue {
	values := map[string]v1.MetadataValue{}
	for _, key := range userKeys(from) {
		if placeholders.Contains([]byte(from[key])) {
			r.differ(path.Key(key), "it is left out: Tenantry would take its text for a placeholder")
			continue
		}
		values[key] = v1.MetadataValue(from[key])
	}
	return nilIfEmpty(values)
}

// templateSpec encodes a spec. Text that looks like a placeholder moves to a patch, since patches run afterwards.
func (c *converter) templateSpec(spec map[string]any, pointer string, target v1.PatchTarget, machineTypes ...string) runtime.RawExtension {
	definition := v1.PatchDefinition{Target: target, MachineTypes: machineTypes}
	raw := toJSON(extractLiterals(spec, pointer, &definition.JSONPatches))
	if len(definition.JSONPatches) > 0 {
		c.literals = append(c.literals, definition)
	}
	return runtime.RawExtension{Raw: raw}
}

// extractLiterals returns the tree with an empty value wherever it looks like a placeholder, and adds the patches that
// undo this. A patch cannot replace an item of a list, or a key that looks like an index, so those go with their parent.
func extractLiterals(tree any, pointer string, patches *[]clusterv1.JSONPatch) any {
	if !placeholders.Contains(toJSON(tree)) {
		return tree
	}
	var empty any = ""
	switch node := tree.(type) {
	case []any:
		empty = []any{}
	case map[string]any:
		keys := slices.Sorted(maps.Keys(node))
		if slices.ContainsFunc(keys, isUnpatchableKey) {
			empty = map[string]any{}
			break
		}
		out := map[string]any{}
		for _, key := range keys {
			out[key] = extractLiterals(node[key], pointer+"/"+pointerEscaper.Replace(key), patches)
		}
		return out
	}
	*patches = append(*patches, clusterv1.JSONPatch{Op: "replace", Path: pointer, Value: &apiextensionsv1.JSON{Raw: toJSON(tree)}})
	return empty
}

func isUnpatchableKey(key string) bool {
	_, err := strconv.Atoi(key)
	return err == nil || placeholders.Contains([]byte(key))
}
