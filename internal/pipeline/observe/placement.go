package observe

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// idField is an index of the cache. The API server has no such field selector.
const idField = "cluster.id"

// PlacementReaders say where each part of a placement is read. Only a Cache finds an id without listing the fleet.
type PlacementReaders struct{ Namespace, Names, IDs client.Reader }

// ReadPlacement reads what decides whether a new cluster may be built.
func ReadPlacement(ctx context.Context, readers PlacementReaders, tenant *v1.TenantCluster, profile *v1.TenantProfile) (*snapshot.Placement, error) {
	namespace, err := Get[corev1.Namespace](ctx, readers.Namespace, "", tenant.Namespace)
	if err != nil {
		return nil, err
	}
	clusters := &clusterv1.ClusterList{}
	if cache, isCache := readers.Names.(Cache); isCache {
		err = cache.ClustersNamed(ctx, tenant.Name, clusters)
	} else {
		err = readers.Names.List(ctx, clusters, Named(tenant.Name))
	}
	if err != nil {
		return nil, fmt.Errorf("listing the Clusters named %s: %w", tenant.Name, err)
	}
	others, err := ListTenants(ctx, readers.Names, Named(tenant.Name))
	if err != nil {
		return nil, err
	}
	conflicting, err := withProfiles(ctx, readers.Names, tenant, others)
	if err == nil && snapshot.UsesID(profile) {
		var sameID []snapshot.ConflictingCluster
		sameID, err = readSameID(ctx, readers.IDs, tenant)
		conflicting = append(conflicting, sameID...)
	}
	return &snapshot.Placement{Namespace: namespace, Clusters: clusters.Items, Conflicting: conflicting}, err
}

// readSameID reads the other TenantClusters that have the same $(cluster.id).
func readSameID(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster) ([]snapshot.ConflictingCluster, error) {
	var options []client.ListOption
	if _, isCache := reader.(Cache); isCache {
		options = append(options, client.MatchingFields{idField: blueprint.ID(tenant)})
	}
	others, err := ListTenants(ctx, reader, options...)
	if err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(other *v1.TenantCluster) bool { return blueprint.ID(other) != blueprint.ID(tenant) })
	return withProfiles(ctx, reader, tenant, others)
}

func withProfiles(ctx context.Context, reader client.Reader, tenant *v1.TenantCluster, others []*v1.TenantCluster) ([]snapshot.ConflictingCluster, error) {
	var conflicting []snapshot.ConflictingCluster
	for _, other := range others {
		if client.ObjectKeyFromObject(other) == client.ObjectKeyFromObject(tenant) {
			continue
		}
		profile, err := Get[v1.TenantProfile](ctx, reader, "", other.Spec.Profile)
		if err != nil {
			return nil, err
		}
		if profile != nil {
			conflicting = append(conflicting, snapshot.ConflictingCluster{Tenant: other, Profile: profile})
		}
	}
	return conflicting, nil
}
