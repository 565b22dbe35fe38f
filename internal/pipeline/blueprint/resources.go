package blueprint

import (
	"cmp"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	strictjson "sigs.k8s.io/json"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
)

var (
	secretKind    = corev1.SchemeGroupVersion.WithKind("Secret")
	configMapKind = corev1.SchemeGroupVersion.WithKind("ConfigMap")
)

// Resource is one of the profile's resources, for one cluster. Either Object or CopyOf is set.
type Resource struct {
	// Name is its name in the profile.
	Name       string
	Kind       schema.GroupVersionKind
	ObjectName string
	// Object belongs to the caller, and lacks the namespace and Tenantry's own labels.
	Object *unstructured.Unstructured
	// CopyOf is the Secret to copy.
	CopyOf       *addons.SourceKey
	WaitForReady bool
}

// Resources builds the enabled resources, in the profile's order.
func (bp *Blueprint) Resources() ([]Resource, error) {
	var resources []Resource
	for _, declared := range bp.Profile.Resources {
		enabled, err := patches.Enabled("resource "+declared.Name, declared.EnabledIf, bp.scope.variables)
		if err != nil {
			return nil, err
		}
		if !enabled {
			continue
		}
		resource, err := buildResource(declared, bp.Values)
		if err != nil {
			return nil, fmt.Errorf("resource %s: %w", declared.Name, err)
		}
		for _, other := range resources {
			if other.Kind.GroupKind() == resource.Kind.GroupKind() && other.ObjectName == resource.ObjectName {
				return nil, fmt.Errorf("resources %s and %s are both %s %s: give them different names", other.Name, resource.Name, resource.Kind.Kind, resource.ObjectName)
			}
		}
		resources = append(resources, resource)
	}
	return resources, nil
}

// ResourceKind is the kind that a resource builds. It is empty if the resource is not valid.
func ResourceKind(resource v1.ProfileResource) schema.GroupVersionKind {
	if resource.CopyOf != nil {
		return secretKind
	}
	parsed, _ := parseResource(resource)
	return parsed.kind
}

func objectNameOf(resource v1.ProfileResource) string {
	return cmp.Or(resource.ObjectName, "$(cluster.name)-"+resource.Name)
}

func buildResource(declared v1.ProfileResource, values placeholders.Values) (Resource, error) {
	name, err := expandName(objectNameOf(declared), values, validation.IsDNS1123Subdomain)
	if err != nil {
		return Resource{}, err
	}
	resource := Resource{Name: declared.Name, Kind: secretKind, ObjectName: name, WaitForReady: declared.WaitForReady}
	if declared.CopyOf != nil {
		source, err := expandRef(declared.CopyOf.Secret, values)
		if err != nil {
			return Resource{}, err
		}
		resource.CopyOf = &addons.SourceKey{Secret: true, Namespace: source.Namespace, Name: source.Name}
		return resource, nil
	}

	parsed, err := parseResource(declared)
	if err != nil {
		return Resource{}, err
	}
	if parsed.kind == configMapKind {
		values = values.AsText(nil)
	}
	body, err := expand(parsed.body, values)
	if err != nil {
		return Resource{}, err
	}
	labels, annotations, err := expandMetadata(parsed.metadata, values)
	if err != nil {
		return Resource{}, err
	}
	resource.Kind = parsed.kind
	resource.Object = &unstructured.Unstructured{Object: body}
	resource.Object.SetGroupVersionKind(parsed.kind)
	resource.Object.SetName(name)
	resource.Object.SetLabels(labels)
	resource.Object.SetAnnotations(annotations)
	return resource, nil
}

// resourceObject is a resource's object before its placeholders are replaced.
type resourceObject struct {
	kind     schema.GroupVersionKind
	metadata v1.Metadata
	// body is everything else, such as spec or data.
	body map[string]any
}

func parseResource(resource v1.ProfileResource) (resourceObject, error) {
	var parsed resourceObject
	if resource.Object == nil {
		return parsed, errors.New("set object or copyOf")
	}
	if err := kjson.Unmarshal(resource.Object.Raw, &parsed.body); err != nil {
		return parsed, fmt.Errorf("reading the object: %w", err)
	}
	parsed.kind = (&unstructured.Unstructured{Object: parsed.body}).GroupVersionKind()
	metadata, err := kjson.Marshal(parsed.body["metadata"])
	if err != nil {
		return parsed, fmt.Errorf("reading the object's metadata: %w", err)
	}
	unknown, err := strictjson.UnmarshalStrict(metadata, &parsed.metadata)
	if err = errors.Join(append(unknown, err)...); err != nil {
		return parsed, fmt.Errorf("metadata takes only labels and annotations, since objectName and the cluster give the rest: %w", err)
	}
	for _, key := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(parsed.body, key)
	}
	return parsed, nil
}
