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
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// add gives the object what every built object has, and appends it.
func (r *renderer) add(role Role, object *unstructured.Unstructured, templates ...snapshot.Key) {
	object.SetNamespace(r.bp.Tenant.Namespace)
	object.SetLabels(merged(object.GetLabels(), r.machineLabels(), map[string]string{v1.BuiltForLabel: r.bp.Tenant.Name}))
	// Without the apiVersion: a provider's new one, over the same content, needs no write.
	hash := digest.Of(with(object.Object, "apiVersion", nil))
	object.SetAnnotations(merged(object.GetAnnotations(), map[string]string{v1.AppliedHashAnnotation: hash}))
	r.desired.Objects = append(r.desired.Objects, Object{Unstructured: object, Role: role, Templates: templates})
}

// addTyped is add for a kind that has a Go type. Only the fields that are set are declared.
func (r *renderer) addTyped(role Role, kind schema.GroupVersionKind, typed runtime.Object, templates ...snapshot.Key) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return err
	}
	object := &unstructured.Unstructured{Object: with(content, "status", nil)}
	object.SetGroupVersionKind(kind)
	r.add(role, object, templates...)
	return nil
}

// machineLabels are on every built object and on the Machines too, for Cluster API's own --watch-filter.
func (r *renderer) machineLabels() map[string]string {
	labels := map[string]string{clusterv1.ClusterNameLabel: r.bp.Tenant.Name}
	if filter, set := r.bp.Tenant.Labels[clusterv1.WatchLabel]; set {
		labels[clusterv1.WatchLabel] = filter
	}
	return labels
}

// fromTemplate returns a provider's object with the given spec and the template's metadata.
func fromTemplate(template v1.Template, objectName string, spec map[string]any, values placeholders.Values) (*unstructured.Unstructured, error) {
	labels, annotations, err := expandMetadata(template.Metadata, values)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", template.Kind, err)
	}
	object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	object.SetGroupVersionKind(template.GroupVersionKind())
	object.SetName(objectName)
	object.SetLabels(labels)
	object.SetAnnotations(annotations)
	return object, nil
}

// hashedTemplate returns a machine or bootstrap template, named after its user and its spec.
func hashedTemplate(template v1.Template, user string, spec map[string]any, values placeholders.Values) (*unstructured.Unstructured, error) {
	return fromTemplate(template, templateName(user, template.GroupVersionKind().GroupKind(), spec), spec, values)
}

func machineTemplate(machines *v1.MachineType, user string, values placeholders.Values) (*unstructured.Unstructured, error) {
	spec, err := blueprint.ExpandSpec(machines.Template, values)
	if err != nil {
		return nil, fmt.Errorf("machine type %s: %w", machines.Name, err)
	}
	return hashedTemplate(machines.Template, user, spec, values)
}

func expandMetadata(metadata v1.Metadata, values placeholders.Values) (labels, annotations map[string]string, err error) {
	if labels, err = blueprint.ExpandMetadata(metadata.Labels, values); err != nil {
		return nil, nil, err
	}
	annotations, err = blueprint.ExpandMetadata(metadata.Annotations, values)
	return labels, annotations, err
}

func refTo(kind schema.GroupVersionKind, objectName string) clusterv1.ContractVersionedObjectReference {
	return clusterv1.ContractVersionedObjectReference{APIGroup: kind.Group, Kind: kind.Kind, Name: objectName}
}

// merged lets later maps win.
func merged(layers ...map[string]string) map[string]string {
	out := map[string]string{}
	for _, layer := range layers {
		maps.Copy(out, layer)
	}
	return out
}

// with returns a shallow copy with the key set, or without it if the value is nil.
func with(tree map[string]any, key string, value any) map[string]any {
	out := maps.Clone(tree)
	if value == nil {
		delete(out, key)
	} else {
		out[key] = value
	}
	return out
}
