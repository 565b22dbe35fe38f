package blueprint

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
	"github.com/tenantry-io/tenantry/internal/provider/kubeadm"
)

// content is a template with its placeholders replaced and its patches applied.
type content struct {
	kind                schema.GroupVersionKind
	labels, annotations map[string]string
	spec                map[string]any
}

// build replaces a template's placeholders, applies the patches for its target, and converts it to the version that is built.
func (bp *Blueprint) build(template v1.Template, target patches.Target, s scope) (c content, err error) {
	c.kind = template.GroupVersionKind()
	if c.spec, err = expandSpec(template, s.values); err == nil {
		c.labels, c.annotations, err = expandMetadata(template.Metadata, s.values)
	}
	if err == nil && bp.patches.Selects(target) {
		err = c.patch(bp.patches, target, s.variables)
	}
	if err == nil {
		c.spec, err = kubeadm.BuiltSpec(c.kind, c.spec)
	}
	if err != nil {
		return content{}, fmt.Errorf("%s: %w", template.Kind, err)
	}
	c.kind = kubeadm.BuiltKind(c.kind)
	return c, nil
}

func (c *content) patch(set patches.Set, target patches.Target, variables patches.Variables) error {
	// A ClusterClass has only templates, so patches address every object as one.
	isObject := !strings.HasSuffix(c.kind.Kind, clusterv1.TemplateSuffix)
	spec := c.spec
	if isObject {
		spec = map[string]any{"template": map[string]any{"metadata": map[string]any{"labels": c.labels, "annotations": c.annotations}, "spec": c.spec}}
	}
	document, err := json.Marshal(map[string]any{"spec": spec})
	if err == nil {
		document, err = set.Apply(target, document, variables)
	}
	if err != nil {
		return err
	}
	var patched map[string]any
	if err := kjson.Unmarshal(document, &patched); err != nil {
		return fmt.Errorf("reading the patched template: %w", err)
	}
	inner, _, _ := unstructured.NestedFieldNoCopy(patched, "spec", "template", "spec")
	innerSpec, isMap := inner.(map[string]any)
	if !isMap {
		return errors.New("the patches leave no object at /spec/template/spec")
	}
	if !isObject {
		c.spec = patched["spec"].(map[string]any)
		return nil
	}
	c.spec = innerSpec
	return errors.Join(patchedMetadata(&c.labels, patched, "labels"), patchedMetadata(&c.annotations, patched, "annotations"))
}

// patchedMetadata takes the labels or annotations from a patched document. If it has none, they stay, as in Cluster API.
func patchedMetadata(into *map[string]string, patched map[string]any, part string) error {
	entries, found, err := unstructured.NestedStringMap(patched, "spec", "template", "metadata", part)
	if err != nil {
		return fmt.Errorf("the patched %s: %w", part, err)
	}
	if found {
		*into = entries
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if errs := validateEntry(field.NewPath(part).Key(key), part, key, entries[key]); len(errs) > 0 {
			return fmt.Errorf("the patched %w", errs[0])
		}
	}
	return nil
}

func (c content) named(name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{"spec": c.spec}}
	object.SetGroupVersionKind(c.kind)
	object.SetName(name)
	object.SetLabels(c.labels)
	object.SetAnnotations(c.annotations)
	return object
}

// hashed returns a machine or bootstrap template whose name changes when, and only when, machines must be replaced.
func (c content) hashed(prefix string) *unstructured.Unstructured {
	spec := c.spec
	if inner, ok := spec["template"].(map[string]any); ok {
		spec = maps.Clone(spec)
		inner = maps.Clone(inner)
		delete(inner, "metadata")
		spec["template"] = inner
	}
	return c.named(prefix + "-" + digest.Of(c.kind.Group, c.kind.Kind, spec))
}
