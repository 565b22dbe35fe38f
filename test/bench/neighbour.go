package main

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// The widest cluster that the API allows, and as many of them as the manager has workers by default.
const (
	widePools    = 50
	wideDomains  = 10
	wideClusters = 10
)

// measureNeighbour times one namespace's drift repairs while the manager is otherwise idle, and again while another
// namespace's wide clusters are being built. The manager has its default flags.
func measureNeighbour(ctx context.Context) {
	withCluster(ctx, localcluster.WithoutMachines(), func(cluster *localcluster.Cluster) {
		census := startCensus(ctx, cluster, dev)
		defer census.stop()
		bystander := tenantrySide(ctx, cluster.Client, dev, watched(false))
		census.build(ctx, 1, bystander.clusters(driftClusters)...)
		pools := poolsOf(ctx, cluster.Client, bystander)
		changes := watchReplicas(ctx, census, bystander.namespace)
		profile, namespace := fixtures.Profile().Limit(widePools*wideDomains+1).Build(), newNamespace(ctx, cluster.Client, false)
		script.Check(cluster.Client.Create(ctx, profile))
		settle(ctx, cluster)

		var usual, crowded []float64
		for i := range *drifts {
			usual = append(usual, timeRepair(ctx, cluster.Client, pools, i, changes))
		}

		wide := numbered(0, wideClusters, func(_ int, name string) client.Object { return wideCluster(namespace, name, profile.Name) })
		for _, tenant := range wide {
			script.Check(cluster.Client.Create(ctx, tenant))
		}
		built := func() (done, objects int) {
			for _, tenant := range wide {
				objects += census.objects(tenant)
				if census.complete(client.ObjectKeyFromObject(tenant), widePools*wideDomains) == nil {
					done++
				}
			}
			return done, objects
		}
		start := time.Now()
		profiled(ctx, cluster, "neighbour", func() {
			for done := 0; done < wideClusters && time.Since(start) < *neighbourTime; done, _ = built() {
				crowded = append(crowded, timeRepair(ctx, cluster.Client, pools, len(crowded), changes))
			}
		})
		done, objects := built()
		say("neighbour: %d repairs in %.0f s, in which the wide clusters got %d objects and %d were completed", len(crowded), time.Since(start).Seconds(), objects, done)

		for _, q := range driftQuantiles {
			measure := fmt.Sprintf("Drift repaired beside %d wide clusters, %s", wideClusters, q.name)
			results.add(relative(measure, "ms", quantile(q.at, crowded...), "alone", quantile(q.at, usual...), 5))
		}
	})
}

// wideCluster has one machine in each failure domain of each pool, so every MachineDeployment needs a reservation.
func wideCluster(namespace, name, profile string) client.Object {
	tenant := fixtures.Tenant(namespace, name, profile).ControlPlane(1)
	for i := range widePools {
		tenant.Workers(tenancyv1.Pool{Name: fmt.Sprint("pool-", i), Replicas: new(int32(wideDomains)), FailureDomains: wideDomainNames()})
	}
	return tenant.Build()
}

func wideDomainNames() (names []string) {
	for i := range wideDomains {
		names = append(names, fmt.Sprint("zone-", i))
	}
	return names
}
