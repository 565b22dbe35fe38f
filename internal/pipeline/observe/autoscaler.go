package observe

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubeversion "k8s.io/apimachinery/pkg/version"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/secret"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// KubeconfigKey names a cluster's kubeconfig Secret.
func KubeconfigKey(cluster client.ObjectKey) addons.SourceKey {
	return addons.SourceKey{Secret: true, Namespace: cluster.Namespace, Name: secret.Name(cluster.Name, secret.Kubeconfig)}
}

// ReadAutoscaler returns the Deployment that Tenantry built for the Cluster, or nil. The Cluster may be nil.
func ReadAutoscaler(ctx context.Context, reader Reader, cluster *clusterv1.Cluster) (*appsv1.Deployment, error) {
	found, err := AutoscalerObjects(ctx, reader, cluster, autoscaler.DeploymentKind)
	if len(found) == 0 {
		return nil, err
	}
	deployment := &appsv1.Deployment{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(found[0].Object, deployment); err != nil {
		return nil, fmt.Errorf("decoding %s: %w", snapshot.KeyOf(&found[0]), err)
	}
	return deployment, nil
}

// AutoscalerObjects returns those of some kinds, in that order. A cluster that has no autoscaler costs no request.
func AutoscalerObjects(ctx context.Context, reader Reader, cluster *clusterv1.Cluster, kinds ...schema.GroupVersionKind) ([]unstructured.Unstructured, error) {
	if cluster == nil || !snapshot.MayHaveAutoscaler(cluster) {
		return nil, nil
	}
	var all []unstructured.Unstructured
	for _, kind := range kinds {
		objects, err := listObjects(ctx, reader, kind, client.ObjectKeyFromObject(cluster))
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(objects, func(object unstructured.Unstructured) bool {
			return object.GetName() != autoscaler.Name(cluster.Name) || !snapshot.IsAutoscalerObject(&object)
		})...)
	}
	return all, nil
}

// ReportedPlatform is what a provider says of the machines of a template, in its status.
func ReportedPlatform(ctx context.Context, reader Reader, namespace string, template *unstructured.Unstructured) (platform autoscaler.Platform, err error) {
	live, err := Object(ctx, reader, template.GroupVersionKind(), namespace, template.GetName())
	if live != nil {
		platform.OS, _, _ = unstructured.NestedString(live.Object, "status", "nodeInfo", "operatingSystem")
		platform.Architecture, _, _ = unstructured.NestedString(live.Object, "status", "nodeInfo", "architecture")
	}
	return platform, IgnoreNotInstalled(err) // Reading the cluster's objects reports that.
}

// PreferredVersion is the one that discovery gives for an API group of CRDs: the latest that any of them serves.
func PreferredVersion(ctx context.Context, reader Reader, group string) (string, error) {
	crds := &metav1.PartialObjectMetadataList{}
	crds.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
	if err := reader.List(ctx, crds, client.UnsafeDisableDeepCopy); err != nil {
		return "", fmt.Errorf("listing CustomResourceDefinitions: %w", err)
	}
	var preferred string
	for _, crd := range crds.Items {
		resource := schema.ParseGroupResource(crd.Name)
		if resource.Group != group {
			continue
		}
		kinds, _ := reader.RESTMapper().KindsFor(resource.WithVersion("")) // A CRD that is not served yet has none.
		for _, kind := range kinds {
			if preferred == "" || kubeversion.CompareKubeAwareVersionStrings(kind.Version, preferred) > 0 {
				preferred = kind.Version
			}
		}
	}
	return preferred, nil
}
