package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Resource is one of the profile's resources, as it is declared for the cluster.
type Resource struct {
	Name         string
	Key          snapshot.Key
	WaitForReady bool
	// MissingSource is set if the resource has no object, because the Secret to copy does not exist. An earlier copy stays.
	MissingSource *addons.SourceKey
}

func (r *renderer) resources() error {
	resources, err := r.bp.Resources()
	if err != nil {
		return err
	}
	for _, resource := range resources {
		declared := Resource{Name: resource.Name, Key: snapshot.Key{GroupKind: resource.Kind.GroupKind(), Name: resource.ObjectName}, WaitForReady: resource.WaitForReady}
		object := resource.Object
		if resource.CopyOf != nil {
			object = copyOf(r.Secrets[*resource.CopyOf], resource)
		}
		if object == nil {
			declared.MissingSource = resource.CopyOf
		} else {
			object.SetLabels(merged(object.GetLabels(), map[string]string{v1.ResourceLabel: resource.Name}))
			object.SetAnnotations(merged(object.GetAnnotations(), map[string]string{v1.ResourceNameAnnotation: resource.ObjectName}))
			r.add(Object{Unstructured: object, Policy: ResourcePolicy})
		}
		r.desired.Resources = append(r.desired.Resources, declared)
	}
	return nil
}

// Copies renders only the Secrets that the profile's resources copy.
func Copies(bp *blueprint.Blueprint, dependencies Dependencies) (*Desired, error) {
	r := &renderer{Dependencies: dependencies, bp: bp, step: &pace.Decision{}}
	if err := r.resources(); err != nil {
		return nil, err
	}
	r.desired.Objects = slices.DeleteFunc(r.desired.Objects, func(object Object) bool { return !IsCopy(object.Policy, object.Key()) })
	return &r.desired, nil
}

// IsCopy reports whether a declared object is a copied Secret. No other resource can be a Secret.
func IsCopy(policy Policy, key snapshot.Key) bool {
	return policy.Role == RoleResource && key.GroupKind == corev1.SchemeGroupVersion.WithKind("Secret").GroupKind()
}

// copyOf takes a Secret's type and data, and none of its metadata. It returns nil for nil.
func copyOf(source *corev1.Secret, resource blueprint.Resource) *unstructured.Unstructured {
	if source == nil {
		return nil
	}
	object := &unstructured.Unstructured{Object: map[string]any{"type": string(cmp.Or(source.Type, corev1.SecretTypeOpaque))}}
	object.SetGroupVersionKind(resource.Kind)
	object.SetName(resource.ObjectName)
	data := map[string]any{}
	for key, value := range source.Data {
		data[key] = base64.StdEncoding.EncodeToString(value)
	}
	if len(data) > 0 {
		object.Object["data"] = data
	}
	return object
}

// refuseClashes keeps a resource from being written in turn with another object of its kind and name.
func (r *renderer) refuseClashes() error {
	for _, resource := range r.desired.Resources {
		if slices.ContainsFunc(r.desired.Objects, func(o Object) bool { return o.Role != RoleResource && o.Key() == resource.Key }) {
			return fmt.Errorf("resource %s: Tenantry builds a %s itself: give the resource another objectName", resource.Name, resource.Key)
		}
	}
	return nil
}

// UniqueLabels are the labels by which a cluster has the values of its unique params in a profile, with the param's name for each.
func UniqueLabels(in blueprint.Inputs, profile string) map[string]string {
	labels := map[string]string{}
	for param, value := range in.UniqueValues() {
		sum := sha256.Sum256([]byte(profile + "/" + param + "/" + value))
		labels[fmt.Sprintf("%s%x", v1.UniqueLabelPrefix, sum[:16])] = param
	}
	return labels
}

// withUniqueLabels adds those labels. Their values are empty, since a param's name need not be a valid one.
func (r *renderer) withUniqueLabels(labels map[string]string) map[string]string {
	labels = merged(labels)
	for key := range merged(UniqueLabels(r.bp.Inputs, r.bp.Tenant.Spec.Profile), r.Record.FormerProfiles) {
		labels[key] = ""
	}
	return labels
}
