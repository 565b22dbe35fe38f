package main

import (
	"context"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

const (
	product = "Tenantry"
	peer    = "ClusterClass"
	// poolSize is the count of the one pool that both sides' clusters have, beside one control-plane machine.
	poolSize = 2
)

// side is one way to build a cluster, in a namespace of its own.
type side struct {
	name, namespace string
	cluster         func(name string) client.Object
}

// watched says whether Clusters carry the label that Cluster API's --watch-filter looks for. ClusterClass works only
// on those, so Tenantry's carry it alike, and Cluster API's other controllers load both sides the same.
type watched bool

func label(on watched) map[string]string {
	if !on {
		return nil
	}
	return map[string]string{clusterv1.WatchLabel: localcluster.WatchFilter}
}

func newNamespace(ctx context.Context, c client.Client, exempt bool) string {
	namespace := fixtures.Namespace()
	if exempt {
		namespace.Labels = map[string]string{tenancyv1.LimitsLabel: tenancyv1.LimitsExempt}
	}
	script.Check(c.Create(ctx, namespace))
	return namespace.Name
}

func (k class) watchedProfile(w watched) *tenancyv1.TenantProfile {
	profile := k.profile()
	if w {
		profile.Spec.ClusterMetadata.Labels = map[string]tenancyv1.MetadataValue{clusterv1.WatchLabel: localcluster.WatchFilter}
	}
	return profile
}

func tenantrySide(ctx context.Context, c client.Client, k class, w watched) side {
	profile := k.watchedProfile(w)
	script.Check(c.Create(ctx, profile))
	namespace := newNamespace(ctx, c, false)
	return side{product, namespace, func(name string) client.Object { return k.tenant(namespace, name, profile.Name) }}
}

// peerSide has an exempt namespace, so that Tenantry's webhook neither slows the peer nor is charged for it.
func peerSide(ctx context.Context, c client.Client, k class, w watched) side {
	namespace := newNamespace(ctx, c, true)
	clusterNamed := k.install(ctx, c, namespace)
	return side{peer, namespace, func(name string) client.Object {
		cluster := clusterNamed(name)
		cluster.Labels = label(w)
		return cluster
	}}
}

// alternate gives the two sides in an order that changes with each round.
func alternate[T any](round int, first, second T) []T {
	if round%2 == 1 {
		return []T{second, first}
	}
	return []T{first, second}
}
