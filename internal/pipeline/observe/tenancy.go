package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

const profileField = "spec.profile"

// Index teaches a cache the field selectors that the API server has by itself.
func Index(ctx context.Context, cache client.FieldIndexer) error {
	name := func(object client.Object) []string { return []string{object.GetName()} }
	return errors.Join(
		cache.IndexField(ctx, &v1.TenantCluster{}, profileField, func(object client.Object) []string {
			return []string{object.(*v1.TenantCluster).Spec.Profile}
		}),
		cache.IndexField(ctx, &v1.TenantCluster{}, metav1.ObjectNameField, name),
		cache.IndexField(ctx, &v1.NamespacedTenantProfile{}, metav1.ObjectNameField, name),
	)
}

// Named selects the objects of one name, in every namespace.
func Named(name string) client.ListOption { return client.MatchingFields{metav1.ObjectNameField: name} }

// OfProfile selects a profile's TenantClusters.
func OfProfile(name string) client.ListOption { return client.MatchingFields{profileField: name} }

// Tenants are a profile's TenantClusters in one namespace, or in all if it is empty. They must not be changed.
func Tenants(ctx context.Context, reader client.Reader, profile, namespace string) ([]*v1.TenantCluster, error) {
	return ListTenants(ctx, reader, client.InNamespace(namespace), OfProfile(profile))
}

// ListTenants are the TenantClusters that the options select. They must not be changed.
func ListTenants(ctx context.Context, reader client.Reader, options ...client.ListOption) ([]*v1.TenantCluster, error) {
	list := &v1.TenantClusterList{}
	err := reader.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	tenants := make([]*v1.TenantCluster, len(list.Items))
	for i := range list.Items {
		tenants[i] = &list.Items[i]
	}
	return tenants, err
}

// Inputs reads the objects that say what a TenantCluster is built from.
func Inputs(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster) (turns.Inputs, error) {
	cluster, err := Get[clusterv1.Cluster](ctx, reader, tenant.Namespace, tenant.Name)
	if err != nil {
		return turns.Inputs{}, err
	}
	return InputsWith(ctx, reader, tenant, cluster)
}

// InputsWith is Inputs for a Cluster that has been read already, and may be nil.
func InputsWith(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster, cluster *clusterv1.Cluster) (in turns.Inputs, err error) {
	in = turns.Inputs{Tenant: tenant, Cluster: cluster}
	if in.Profile, in.Namespaced, err = Profiles(ctx, reader, tenant); err != nil {
		return in, err
	}
	if cluster != nil {
		if name := turns.Recorded(tenant, cluster).Revision; name != "" {
			if in.Recorded, err = Get[v1.TenantProfileRevision](ctx, reader, "", name); err != nil {
				return in, err
			}
		}
	}
	if in.Profile == nil {
		return in, nil
	}
	name := in.Profile.Status.Revision
	if name == "" || in.Profile.Status.ObservedGeneration != in.Profile.Generation {
		name = turns.Revision(in.Profile).Name
	}
	stored := in.Recorded
	if stored == nil || stored.Name != name {
		stored, err = Get[v1.TenantProfileRevision](ctx, reader, "", name)
	}
	if stored != nil {
		in.Revision = name
	}
	return in, err
}

// Profiles reads the two objects that a TenantCluster's limit comes from. Either may be nil.
func Profiles(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster) (*v1.TenantProfile, *v1.NamespacedTenantProfile, error) {
	profile, err := Get[v1.TenantProfile](ctx, reader, "", tenant.Spec.Profile)
	if err != nil {
		return nil, nil, err
	}
	namespaced, err := Get[v1.NamespacedTenantProfile](ctx, reader, tenant.Namespace, tenant.Spec.Profile)
	return profile, namespaced, err
}

// NamespaceAllowed reports whether the profile's namespaceSelector selects the namespace.
func NamespaceAllowed(ctx context.Context, reader client.Reader, namespace string, profile *v1.TenantProfile) (bool, error) {
	if profile.Spec.NamespaceSelector == nil {
		return true, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(profile.Spec.NamespaceSelector)
	if err != nil {
		return false, err
	}
	object, err := Get[corev1.Namespace](ctx, reader, "", namespace)
	return object != nil && selector.Matches(labels.Set(object.Labels)), err
}

// NameTaken says why the TenantCluster may not have its name, or is empty. A Cluster has the name before any
// TenantCluster that is not built yet, and among those the oldest has it. The other namespace is not named.
func NameTaken(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster, profile *v1.TenantProfile) (string, error) {
	clusters := &clusterv1.ClusterList{}
	if err := reader.List(ctx, clusters, Named(tenant.Name)); err != nil {
		return "", err
	}
	others, err := ListTenants(ctx, reader, Named(tenant.Name))
	if err != nil {
		return "", err
	}
	kinds, unique := map[string]schema.GroupKind{}, map[string]bool{}
	for _, other := range others {
		theirs, err := Get[v1.TenantProfile](ctx, reader, "", other.Spec.Profile)
		if err != nil {
			return "", err
		}
		if theirs == nil {
			continue
		}
		unique[other.Namespace] = theirs.Spec.ClusterNames != v1.ClusterNamesPerNamespace
		if isOlder(other, tenant) {
			kinds[other.Namespace] = theirs.Spec.Infrastructure.Template.GroupVersionKind().GroupKind()
		}
	}
	for _, cluster := range clusters.Items {
		kinds[cluster.Namespace] = cluster.Spec.InfrastructureRef.GroupKind()
	}
	own := profile.Spec.Infrastructure.Template.GroupVersionKind().GroupKind()
	for namespace, kind := range kinds {
		if namespace != tenant.Namespace && kind == own && (unique[namespace] || profile.Spec.ClusterNames != v1.ClusterNamesPerNamespace) {
			return fmt.Sprintf("another namespace has a %s named %s, and a provider may find cloud resources by name alone: use another name", own.Kind, tenant.Name), nil
		}
	}
	return "", nil
}

func isOlder(other, tenant *v1.TenantCluster) bool {
	return tenant.ResourceVersion == "" ||
		cmp.Or(other.CreationTimestamp.Compare(tenant.CreationTimestamp.Time), cmp.Compare(other.Namespace, tenant.Namespace)) < 0
}
