package observe

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

const profileField = "spec.profile"

// Index teaches a cache the field selectors by which Tenantry lists.
func Index(ctx context.Context, cache client.FieldIndexer) error {
	name := func(object client.Object) []string { return []string{object.GetName()} }
	return errors.Join(
		cache.IndexField(ctx, &v1.TenantCluster{}, profileField, func(object client.Object) []string {
			return []string{object.(*v1.TenantCluster).Spec.Profile}
		}),
		cache.IndexField(ctx, &v1.TenantCluster{}, idField, func(object client.Object) []string {
			return []string{blueprint.ID(object.(*v1.TenantCluster))}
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
	if err := reader.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...); err != nil {
		return nil, fmt.Errorf("listing TenantClusters: %w", err)
	}
	tenants := make([]*v1.TenantCluster, len(list.Items))
	for i := range list.Items {
		tenants[i] = &list.Items[i]
	}
	return tenants, nil
}

// ReadInputs reads the objects that say what a TenantCluster is built from. Its Cluster may be nil.
func ReadInputs(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster, cluster *clusterv1.Cluster) (in turns.Inputs, err error) {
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
	if turns.SelectsNamespaces(in.Profile) {
		// A tenant who runs the command line may not read it.
		if in.Namespace, err = Get[corev1.Namespace](ctx, reader, "", tenant.Namespace); err != nil && !apierrors.IsForbidden(err) {
			return in, err
		}
	}
	stored, err := storedRevision(ctx, reader, in.Profile, in.Recorded)
	if stored != nil {
		in.Revision, in.SourceDigests = stored.Name, stored.Sources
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
