// Package kubeadm converts kubeadm's kinds from v1beta1 to v1beta2, with the functions that Cluster API's own webhooks
// call. It is pure, and imports nothing of Tenantry.
package kubeadm

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1" //nolint:staticcheck // Many published classes are written in it.
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1" //nolint:staticcheck // As above.
	bootstrapconversion "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	strictjson "sigs.k8s.io/json"
)

var (
	oldBootstrapTemplate    = bootstrapv1beta1.GroupVersion.WithKind("KubeadmConfigTemplate")
	oldControlPlane         = controlplanev1beta1.GroupVersion.WithKind("KubeadmControlPlane")
	oldControlPlaneTemplate = controlplanev1beta1.GroupVersion.WithKind("KubeadmControlPlaneTemplate")
)

// IsConverted reports whether a profile's template of this kind is built at another version.
func IsConverted(kind schema.GroupVersionKind) bool {
	return kind == oldBootstrapTemplate || kind == oldControlPlane
}

// BuiltKind is the kind and version of the object that a profile's template builds.
func BuiltKind(kind schema.GroupVersionKind) schema.GroupVersionKind {
	if IsConverted(kind) {
		kind.Version = bootstrapv1.GroupVersion.Version
	}
	return kind
}

// BuiltSpec returns a spec as BuiltKind has it. The result is hashed into a name, so any change to it replaces machines.
func BuiltSpec(kind schema.GroupVersionKind, spec map[string]any) (map[string]any, error) {
	switch kind {
	case oldBootstrapTemplate:
		converted, err := convert(spec, bootstrapconversion.ConvertKubeadmConfigTemplateV1Beta1ToHub)
		if _, hasSpec, _ := unstructured.NestedFieldNoCopy(converted, "template", "spec"); err == nil && !hasSpec {
			err = unstructured.SetNestedMap(converted, map[string]any{}, "template", "spec") // The schema refuses an empty template.
		}
		return converted, err
	case oldControlPlane:
		return convert(spec, controlplaneconversion.ConvertKubeadmControlPlaneV1Beta1ToHub)
	}
	return spec, nil
}

// ServedSpec returns the spec of a ClusterClass's template as the API server gives it to the topology controller. At v1beta1
// that has empty objects which the file may lack, and on which the class's patches may rely.
func ServedSpec(kind schema.GroupVersionKind, spec map[string]any) (map[string]any, error) {
	switch kind {
	case oldBootstrapTemplate:
		return convert(spec, andBack(bootstrapconversion.ConvertKubeadmConfigTemplateV1Beta1ToHub, bootstrapconversion.ConvertKubeadmConfigTemplateHubToV1Beta1))
	case oldControlPlaneTemplate:
		return convert(spec, andBack(controlplaneconversion.ConvertKubeadmControlPlaneTemplateV1Beta1ToHub, controlplaneconversion.ConvertKubeadmControlPlaneTemplateHubToV1Beta1))
	}
	return spec, nil
}

func andBack[Old, New any](up func(context.Context, *Old, *New) error, down func(context.Context, *New, *Old) error) func(context.Context, *Old, *Old) error {
	return func(ctx context.Context, from, to *Old) error {
		stored := new(New)
		if err := up(ctx, from, stored); err != nil {
			return err
		}
		return down(ctx, stored, to)
	}
}

// convert refuses a field that v1beta1 does not have, which the conversion would drop.
func convert[From, To any](spec map[string]any, conversion func(context.Context, *From, *To) error) (map[string]any, error) {
	from := new(From)
	text, err := kjson.Marshal(map[string]any{"spec": spec})
	if err != nil {
		return nil, err
	}
	unknown, err := strictjson.UnmarshalStrict(text, from)
	if err := errors.Join(append(unknown, err)...); err != nil {
		return nil, fmt.Errorf("it does not fit v1beta1: %w", err)
	}

	to := new(To)
	if err := conversion(context.Background(), from, to); err != nil {
		return nil, fmt.Errorf("converting it from v1beta1: %w", err)
	}
	if text, err = kjson.Marshal(to); err != nil {
		return nil, err
	}
	var object map[string]any
	if err := kjson.Unmarshal(text, &object); err != nil {
		return nil, err
	}
	if converted, isSet := object["spec"].(map[string]any); isSet {
		return converted, nil
	}
	return map[string]any{}, nil
}
