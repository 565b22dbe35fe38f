package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// measureRestart times two repairs from the start of the manager's process: of a pool that was scaled by hand while it
// was down, and of one that is scaled as soon as it is ready. Both are scaled down, which needs no webhook.
//
// The rounds spread the pools over the list of clusters, so that its order is of no help.
func (f *fleet) measureRestart(ctx context.Context, rounds int) {
	tenants := &metav1.PartialObjectMetadataList{}
	tenants.SetGroupVersionKind(tenancyv1.GroupVersion.WithKind("TenantCluster"))
	script.Check(f.Client.List(ctx, tenants))
	poolOf := func(position int) *clusterv1.MachineDeployment {
		tenant := &tenancyv1.TenantCluster{ObjectMeta: tenants.Items[position].ObjectMeta}
		return script.Must(fixtures.Pool(ctx, f.Client, tenant, "web")())
	}
	var lists, whileDown, onceReady []float64
	for round := range rounds {
		position := len(tenants.Items) * (2*round + 1) / (2 * rounds)
		first, second := poolOf(position), poolOf(position-1)
		script.Check(f.Manager.Stop())
		lists = append(lists, f.listCached(ctx).Seconds())
		script.Check(fixtures.Scale(ctx, f.Client, first, poolSize-1))

		start := time.Now()
		var repairs errgroup.Group
		timeUntilRepaired := func(pool *clusterv1.MachineDeployment, samples *[]float64) {
			repairs.Go(func() error {
				return script.Try(func() {
					Eventually(ctx, fixtures.Live(ctx, f.Client, pool)).WithPolling(50 * time.Millisecond).Should(fixtures.HaveReplicas(poolSize))
					*samples = append(*samples, time.Since(start).Seconds())
				})
			})
		}
		timeUntilRepaired(first, &whileDown)
		script.Check(f.Manager.Start(ctx))
		ready := time.Since(start)
		script.Check(fixtures.Scale(ctx, f.Client, second, poolSize-1))
		timeUntilRepaired(second, &onceReady)
		script.Check(repairs.Wait())
		settle(ctx, f.Cluster)
		say("restart, round %d: listed in %.1f s; ready after %.1f s, repaired after %.1f and %.1f s, at rest after %.0f s",
			round+1, lists[round], ready.Seconds(), whileDown[round], onceReady[round], time.Since(start).Seconds())
	}
	measure, against := fmt.Sprintf("A restart with %d clusters, until drift from ", f.size), "listing what it caches"
	results.add(
		relative(measure+"before it is repaired", "s", median(whileDown...), against, median(lists...), 2),
		relative(measure+"just after it is repaired", "s", median(onceReady...), against, median(lists...), 2),
	)
}

// listCached is the time in which a plain client lists and decodes the kinds that the manager caches for the fleet.
// It takes the quickest way: all kinds at once, each in one piece, uncompressed.
func (f *fleet) listCached(ctx context.Context) time.Duration {
	kinds := slices.Concat(dev.kinds, []schema.GroupVersionKind{corev1.SchemeGroupVersion.WithKind("Namespace")})
	for _, kind := range observe.CountedKinds() {
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	for _, own := range []string{"TenantCluster", "TenantProfile", "TenantProfileRevision", "NamespacedTenantProfile"} {
		kinds = append(kinds, tenancyv1.GroupVersion.WithKind(own))
	}
	crds := &metav1.PartialObjectMetadataList{}
	crds.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	lists := []client.ObjectList{crds}
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		lists = append(lists, list)
	}
	config := rest.CopyConfig(f.Config)
	config.DisableCompression = true
	plain := script.Must(localcluster.NewClient(config))

	start := time.Now()
	var listers errgroup.Group
	for _, list := range lists {
		listers.Go(func() error { return plain.List(ctx, list) })
	}
	script.Check(listers.Wait())
	return time.Since(start)
}
