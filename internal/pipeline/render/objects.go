package render

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// add gives the object what every built object has, and appends it.
func (r *renderer) add(object Object) {
	object.SetNamespace(r.bp.Tenant.Namespace)
	object.SetLabels(merged(object.GetLabels(), r.bp.MachineLabels(), map[string]string{v1.BuiltForLabel: r.bp.Tenant.Name}))
	r.recordAdoption(object)
	// Without the apiVersion: a provider's new one, over the same content, needs no write.
	hash := digest.Of(without(object.Object, "apiVersion"))
	object.SetAnnotations(merged(object.GetAnnotations(), map[string]string{v1.AppliedHashAnnotation: hash}))
	r.desired.Objects = append(r.desired.Objects, object)
}

// addTyped is add for a kind that has a Go type. Only the fields that are set are declared.
func (r *renderer) addTyped(kind schema.GroupVersionKind, typed runtime.Object, object Object) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return fmt.Errorf("encoding a %s: %w", kind.Kind, err)
	}
	object.Unstructured = &unstructured.Unstructured{Object: without(content, "status")}
	object.SetGroupVersionKind(kind)
	r.add(object)
	return nil
}

// addTemplates adds those of a group's templates that the blueprint gives, and returns their keys.
func (r *renderer) addTemplates(templates blueprint.Templates) []snapshot.Key {
	var keys []snapshot.Key
	for _, template := range []*unstructured.Unstructured{templates.Machine, templates.Bootstrap} {
		if template != nil {
			r.addTemplate(template)
			keys = append(keys, snapshot.KeyOf(template))
		}
	}
	return keys
}

// editable returns a copy whose metadata and top-level spec fields can be set. It shares the rest.
func editable(object *unstructured.Unstructured) *unstructured.Unstructured {
	content := maps.Clone(object.Object)
	for _, key := range []string{"metadata", "spec"} {
		if fields, isMap := content[key].(map[string]any); isMap {
			content[key] = maps.Clone(fields)
		}
	}
	return &unstructured.Unstructured{Object: content}
}

// replicasOf returns the replicas that the group's object is sent with, or nil.
func replicasOf(t *pace.Target) *int32 {
	if !t.Replicas.Declared && !t.Replicas.Initial {
		return nil
	}
	return new(int32(t.Replicas.Granted))
}

// capacityAnnotation is empty in a namespace with no quota.
func capacityAnnotation(t *pace.Target) map[string]string {
	if t.Quota.Capacity == nil {
		return map[string]string{}
	}
	return map[string]string{v1.CapacityAnnotation: t.Quota.Capacity.Annotation()}
}

func refTo(key snapshot.Key) clusterv1.ContractVersionedObjectReference {
	return clusterv1.ContractVersionedObjectReference{APIGroup: key.Group, Kind: key.Kind, Name: key.Name}
}

// merged lets later maps win.
func merged(layers ...map[string]string) map[string]string {
	out := map[string]string{}
	for _, layer := range layers {
		maps.Copy(out, layer)
	}
	return out
}

// without returns a shallow copy that lacks the key.
func without(tree map[string]any, key string) map[string]any {
	out := maps.Clone(tree)
	delete(out, key)
	return out
}
