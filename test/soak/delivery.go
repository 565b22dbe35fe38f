package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// startDelivery stands in for the ClusterResourceSet controller until the context ends: it applies nothing, sets no finalizer, and records
// each Secret of a cluster's sets as applied.
func startDelivery(ctx context.Context, cluster *localcluster.Cluster) {
	cached := script.Must(client.New(cluster.Config, client.Options{Scheme: localcluster.Scheme, Cache: &client.CacheOptions{Reader: startCache(ctx, cluster)}}))
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		err := deliver(ctx, cached)
		if overtaken := apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err); err != nil && !overtaken && ctx.Err() == nil {
			say("The stand-in for add-ons tries again: %v", err)
		}
	}, 250*time.Millisecond)
}

// deliver goes on past a cluster that fails, and returns the last error.
func deliver(ctx context.Context, c client.Client) (failed error) {
	sets := &addonsv1.ClusterResourceSetList{}
	if err := c.List(ctx, sets); err != nil {
		return err
	}
	slices.SortFunc(sets.Items, func(a, b addonsv1.ClusterResourceSet) int { return strings.Compare(a.Name, b.Name) })
	byCluster := map[client.ObjectKey][]addonsv1.ClusterResourceSet{}
	for _, set := range sets.Items {
		key := client.ObjectKey{Namespace: set.Namespace, Name: set.Labels[clusterv1.ClusterNameLabel]}
		byCluster[key] = append(byCluster[key], set)
	}
	for cluster, sets := range byCluster {
		binding := &addonsv1.ClusterResourceSetBinding{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: cluster.Name}}
		if _, err := controllerutil.CreateOrUpdate(ctx, c, binding, func() error { return bind(ctx, c, binding, sets) }); err != nil {
			failed = err
		}
	}
	return failed
}

// bind gives the binding the sets' owner, the Cluster, and each Secret's hash as Cluster API computes it.
func bind(ctx context.Context, c client.Reader, binding *addonsv1.ClusterResourceSetBinding, sets []addonsv1.ClusterResourceSet) error {
	binding.OwnerReferences, binding.Spec = sets[0].OwnerReferences, addonsv1.ClusterResourceSetBindingSpec{ClusterName: binding.Name}
	for _, set := range sets {
		applied := addonsv1.ResourceSetBinding{ClusterResourceSetName: set.Name}
		for _, resource := range set.Spec.Resources {
			secret, hash := &corev1.Secret{}, sha256.New()
			if err := c.Get(ctx, client.ObjectKey{Namespace: set.Namespace, Name: resource.Name}, secret); err != nil {
				return err
			}
			for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
				hash.Write(secret.Data[key])
			}
			applied.Resources = append(applied.Resources, addonsv1.ResourceBinding{ResourceRef: resource, Hash: fmt.Sprintf("sha256:%x", hash.Sum(nil)), Applied: new(true)})
		}
		binding.Spec.Bindings = append(binding.Spec.Bindings, applied)
	}
	return nil
}
