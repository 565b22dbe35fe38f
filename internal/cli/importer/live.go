package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/clusterclass"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// ImportClass converts a ClusterClass of a management cluster.
func ImportClass(ctx context.Context, reader observe.Reader, key client.ObjectKey) (*Result, error) {
	subject := "ClusterClass " + key.String()
	class, decoded, err := ReadClass(ctx, reader, key)
	if err != nil {
		return nil, err
	}
	if class.Clusters, err = clustersOf(ctx, reader, key); err != nil {
		return nil, err
	}
	profile, converted := clusterclass.Profile(ctx, class)
	result := &Result{}
	result.report(subject, decoded, converted)
	return result, result.Add(profile)
}

// clustersOf lists the Clusters that have the class, or that had it. A user who may list only its namespace gets those.
func clustersOf(ctx context.Context, reader client.Reader, class client.ObjectKey) ([]*clusterv1.Cluster, error) {
	list := &clusterv1.ClusterList{}
	err := reader.List(ctx, list)
	if apierrors.IsForbidden(err) {
		err = reader.List(ctx, list, client.InNamespace(class.Namespace))
	}
	if observe.IgnoreNotInstalled(err) != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("listing the Clusters of ClusterClass %s: %w", class, err)
	}
	var clusters []*clusterv1.Cluster
	for i := range list.Items {
		cluster := &list.Items[i]
		if record, _ := clusterclass.ReadTopology(cluster, v1.TopologyAnnotation); record != nil {
			cluster = record.On(cluster)
		}
		if cluster.Spec.Topology.IsDefined() && cluster.GetClassKey() == class {
			clusters = append(clusters, clusterclass.Declared(cluster))
		}
	}
	return clusters, nil
}

// haveSameNameCluster reports whether another namespace has a Cluster with the name and the infrastructure kind of one of these.
func haveSameNameCluster(ctx context.Context, reader client.Reader, clusters []*clusterv1.Cluster) (bool, error) {
	all := &clusterv1.ClusterList{}
	if err := reader.List(ctx, all); err != nil && !apierrors.IsForbidden(err) {
		return false, fmt.Errorf("listing Clusters: %w", err)
	}
	counts := map[[2]string]int{}
	kinds := map[client.ObjectKey]string{}
	for _, cluster := range all.Items {
		counts[[2]string{cluster.Name, cluster.Spec.InfrastructureRef.Kind}]++
		kinds[client.ObjectKeyFromObject(&cluster)] = cluster.Spec.InfrastructureRef.Kind
	}
	return slices.ContainsFunc(clusters, func(cluster *clusterv1.Cluster) bool {
		return counts[[2]string{cluster.Name, kinds[client.ObjectKeyFromObject(cluster)]}] > 1
	}), nil
}

// namespacesOfClass are those that have a class of this name, as far as the user may see.
func namespacesOfClass(ctx context.Context, reader client.Reader, name string) ([]string, error) {
	classes := &metav1.PartialObjectMetadataList{}
	classes.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(clusterv1.ClusterClassKind + "List"))
	if err := reader.List(ctx, classes, observe.Named(name)); err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("listing ClusterClasses: %w", err)
	}
	var namespaces []string
	for _, class := range classes.Items {
		namespaces = append(namespaces, class.Namespace)
	}
	return namespaces, nil
}

// ReadClass reads a ClusterClass with its templates.
func ReadClass(ctx context.Context, reader observe.Reader, key client.ObjectKey) (class clusterclass.Class, decoded clusterclass.Report, _ error) {
	mapper := reader.RESTMapper()
	subject := "ClusterClass " + key.String()
	// Cluster API before v1.11 serves only v1beta1.
	mapping, err := mapper.RESTMapping(clusterv1.GroupVersion.WithKind(clusterv1.ClusterClassKind).GroupKind(), clusterv1.GroupVersion.Version, "v1beta1")
	if meta.IsNoMatchError(err) {
		return class, decoded, errors.New("the cluster has no ClusterClasses: point --kubeconfig or --context at the management cluster")
	} else if err != nil {
		return class, decoded, fmt.Errorf("reading %s: %w", subject, err)
	}
	object, err := get(ctx, reader, mapping.GroupVersionKind, key)
	if apierrors.IsNotFound(err) {
		return class, decoded, fmt.Errorf("namespace %s has no ClusterClass %s: check the name, or pass -n", key.Namespace, key.Name)
	} else if err != nil {
		return class, decoded, fmt.Errorf("reading %s: %w", subject, err)
	}
	delete(object.Object, "status")
	data, err := object.MarshalJSON()
	if err != nil {
		return class, decoded, fmt.Errorf("%s: %w", subject, err)
	}
	class = clusterclass.Class{Templates: map[clusterv1.ClusterClassTemplateReference]*unstructured.Unstructured{}}
	if class.ClusterClass, decoded, err = clusterclass.DecodeClass(object.GetAPIVersion(), data); err != nil {
		return class, decoded, fmt.Errorf("%s: %w", subject, err)
	}
	for _, ref := range clusterclass.TemplateRefs(class.ClusterClass) {
		if class.Templates[ref], err = get(ctx, reader, ref.GroupVersionKind(), client.ObjectKey{Namespace: key.Namespace, Name: ref.Name}); err != nil {
			return class, decoded, fmt.Errorf("%s: reading %s %s: %w", subject, ref.Kind, ref.Name, err)
		}
	}
	if class.ControlPlaneCRDLabels, err = crdLabels(ctx, reader, mapper, controlPlaneKind(class.ClusterClass)); err != nil {
		return class, decoded, fmt.Errorf("%s: reading the CustomResourceDefinition of its control plane: %w", subject, err)
	}
	return class, decoded, nil
}

func get(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, key client.ObjectKey) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object, reader.Get(ctx, key, object)
}

// crdLabels returns nil to a user who may not read CRDs. The conversion then warns, if it needs them.
func crdLabels(ctx context.Context, reader client.Reader, mapper meta.RESTMapper, kind schema.GroupKind) (map[string]string, error) {
	mapping, err := mapper.RESTMapping(kind)
	if err != nil {
		return nil, err
	}
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	if err = reader.Get(ctx, client.ObjectKey{Name: mapping.Resource.GroupResource().String()}, crd); apierrors.IsForbidden(err) {
		return nil, nil
	}
	return crd.Labels, err
}
