package observe

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/placement"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

const profileField = "spec.profile"

// Index teaches a cache the field selectors by which Tenantry lists.
func Index(ctx context.Context, cache client.FieldIndexer) error {
	name := func(object client.Object) []string { return []string{object.GetName()} }
	return errors.Join(
		IndexByProfile(ctx, cache),
		cache.IndexField(ctx, &v1.TenantCluster{}, idField, func(object client.Object) []string {
			return []string{blueprint.ID(object.(*v1.TenantCluster))}
		}),
		cache.IndexField(ctx, &v1.TenantCluster{}, metav1.ObjectNameField, name),
		cache.IndexField(ctx, &v1.NamespacedTenantProfile{}, metav1.ObjectNameField, name),
	)
}

// IndexByProfile is the part of Index that OfProfile needs.
func IndexByProfile(ctx context.Context, cache client.FieldIndexer) error {
	return cache.IndexField(ctx, &v1.TenantCluster{}, profileField, func(object client.Object) []string {
		return []string{object.(*v1.TenantCluster).Spec.Profile}
	})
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
func ReadInputs(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster, cluster *clusterv1.Cluster) (in snapshot.Inputs, err error) {
	in = snapshot.Inputs{Tenant: tenant, Cluster: cluster}
	if in.Profile, in.Namespaced, err = Profiles(ctx, reader, tenant.Namespace, tenant.Spec.Profile); err != nil {
		return in, err
	}
	if name := snapshot.RecordOf(tenant, cluster).Revision; name != "" {
		if in.Recorded, err = Get[v1.TenantProfileRevision](ctx, reader, "", name); err != nil {
			return in, err
		}
	}
	if in.Profile == nil {
		return in, nil
	}
	if snapshot.BuiltFromProfile(tenant, cluster) != tenant.Spec.Profile {
		former, namespaced, err := ProfilesInForce(ctx, reader, tenant, cluster)
		if err != nil {
			return in, err
		}
		in.FormerLimit = new(limits.InForce(former, namespaced))
	}
	if snapshot.SelectsNamespaces(in.Profile) {
		if in.Namespace, err = Get[corev1.Namespace](ctx, reader, "", tenant.Namespace); err != nil {
			return in, err
		}
	}
	if in.StageRevisions, err = stageRevisions(ctx, reader, in); err != nil {
		return in, err
	}
	stored, err := storedRevision(ctx, reader, in.Profile, in.Recorded)
	if stored != nil {
		in.Revision = stored.Name
		in.SourceDigests = stored.Sources
	}
	return in, err
}

// Profiles reads a profile, and its NamespacedTenantProfile in a namespace. Either may be nil.
func Profiles(ctx context.Context, reader client.Reader, namespace, name string) (*v1.TenantProfile, *v1.NamespacedTenantProfile, error) {
	profile, err := Get[v1.TenantProfile](ctx, reader, "", name)
	if err != nil {
		return nil, nil, err
	}
	namespaced, err := Get[v1.NamespacedTenantProfile](ctx, reader, namespace, name)
	return profile, namespaced, err
}

// ProfilesInForce are the Profiles that a cluster's limit comes from. While its objects are of another profile than the
// one that it names, they must fit both, so that is the one with the lower limit. The Cluster may be nil.
func ProfilesInForce(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster, cluster *clusterv1.Cluster) (*v1.TenantProfile, *v1.NamespacedTenantProfile, error) {
	named, namespaced, err := Profiles(ctx, reader, tenant.Namespace, tenant.Spec.Profile)
	builtFrom := snapshot.BuiltFromProfile(tenant, cluster)
	if err != nil || builtFrom == tenant.Spec.Profile {
		return named, namespaced, err
	}
	former, formerNamespaced, err := Profiles(ctx, reader, tenant.Namespace, builtFrom)
	if err != nil || former == nil {
		return named, namespaced, err
	}
	limit := limits.InForce(named, namespaced).Nodes
	if limit != nil && limits.InForce(former, formerNamespaced).Allows(int64(*limit)+1) {
		return named, namespaced, nil
	}
	return former, formerNamespaced, nil
}

// WithoutExcluded leaves out the TenantClusters that name a profile which their namespace may not use, and for which
// nothing is built. They must not keep the profile from being edited or deleted.
func WithoutExcluded(ctx context.Context, reader client.Reader, profile *v1.TenantProfile, tenants []*v1.TenantCluster) ([]*v1.TenantCluster, error) {
	if profile.Spec.NamespaceSelector == nil {
		return tenants, nil
	}
	var kept []*v1.TenantCluster
	for _, tenant := range tenants {
		excluded, err := isExcluded(ctx, reader, profile, tenant)
		if err != nil {
			return nil, err
		}
		if !excluded {
			kept = append(kept, tenant)
		}
	}
	return kept, nil
}

func isExcluded(ctx context.Context, reader client.Reader, profile *v1.TenantProfile, tenant *v1.TenantCluster) (bool, error) {
	if snapshot.WasInitialized(tenant) {
		return false, nil
	}
	namespace, err := Get[corev1.Namespace](ctx, reader, "", tenant.Namespace)
	if err != nil || placement.CheckNamespace(namespace, profile) == nil {
		return false, err
	}
	cluster, err := Cluster(ctx, reader, tenant.Namespace, tenant.Name)
	return cluster == nil || !snapshot.IsManaged(cluster, tenant.Name), err
}
