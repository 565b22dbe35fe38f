package main

import (
	"context"
	"fmt"
	"os"
	"time"

	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/script"
)

// measureBurst times many clusters created at once. Each burst has a fresh management cluster, since a side is still
// busy long after its objects exist, and one cluster built beforehand, which starts its watches.
//
// The filter that keeps the Cluster controller off a Cluster would keep the topology controller off too. So it works
// on both sides' Clusters, with one worker, which leaves the machine to the two that are compared.
func measureBurst(ctx context.Context, k class) {
	options := k.options("--cluster-concurrency=1")
	counted := map[string]func(localcluster.Request) bool{product: byManager, peer: byPeer}
	samples, requests := map[string][]float64{}, map[string][]localcluster.Request{}
	for round := range *repeats {
		for _, newSide := range alternate(round, tenantrySide, peerSide) {
			withCluster(ctx, options, func(cluster *localcluster.Cluster) {
				census := startCensus(ctx, cluster, k)
				defer census.stop()
				s := newSide(ctx, cluster.Client, k, watched(true))
				census.build(ctx, 1, s.cluster("first"))
				say("burst, round %d: %s begins", round+1, s.name)
				burst := func() {
					log := script.Must(cluster.Requests())
					took := census.build(ctx, 1, s.clusters(*burstSize)...).Seconds()
					samples[s.name], requests[s.name] = append(samples[s.name], took), script.Must(log.Read(counted[s.name]))
					say("burst, round %d: %s took %.1f s and %d requests", round+1, s.name, took, len(requests[s.name]))
				}
				if s.name == peer || round > 0 {
					burst()
				} else {
					profiledWithAPIServer(ctx, cluster, "burst-"+k.name, burst)
				}
			})
		}
		withCluster(ctx, options, func(cluster *localcluster.Cluster) {
			samples[bare] = append(samples[bare], bareBurst(ctx, cluster, k).Seconds())
			say("burst, round %d: %s took %.1f s", round+1, bare, samples[bare][round])
		})
	}
	burst := relative(fmt.Sprintf("A burst of %d clusters, until all objects exist", *burstSize), "s", median(samples[product]...), peer, median(samples[peer]...), 0.5)
	burst.Requests, burst.BaselineRequests = breakDown(requests[product]), breakDown(requests[peer])
	burst.Floor = new(median(samples[bare]...))
	k.record(burst)
}

// measureBurstAgainstRelease times this clone and the last release by turns. A machine's speed drifts by more than they
// differ, so two runs cannot tell which is quicker.
func measureBurstAgainstRelease(ctx context.Context) {
	if *released {
		return
	}
	last := script.Must(programs.BuildRelease(ctx, os.Stderr))
	options, samples := dev.options("--cluster-concurrency=1"), map[programs.Release][]float64{}
	names := map[programs.Release]string{measured: product, last: "the release"}
	for round := range *repeats {
		for _, build := range alternate(round, measured, last) {
			withClusterOf(ctx, build, options, func(cluster *localcluster.Cluster) {
				census := startCensus(ctx, cluster, dev)
				defer census.stop()
				s := tenantrySide(ctx, cluster.Client, dev, watched(true))
				census.build(ctx, 1, s.cluster("first"))
				samples[build] = append(samples[build], census.build(ctx, 1, s.clusters(*burstSize)...).Seconds())
				say("burst, round %d: %s took %.1f s", round+1, names[build], samples[build][round])
			})
		}
	}
	results.add(relative(fmt.Sprintf("A burst of %d clusters, by turns with the last release", *burstSize), "s",
		median(samples[measured]...), names[last], median(samples[last]...), 1))
}

const bare = "the creates alone"

// bareBurst is the least that any builder could take. The objects are rendered beforehand, and a plain client creates
// them in an exempt namespace, so that nothing of Tenantry's is called.
func bareBurst(ctx context.Context, cluster *localcluster.Cluster, k class) time.Duration {
	census := startCensus(ctx, cluster, k)
	defer census.stop()
	profile, namespace := k.watchedProfile(true), newNamespace(ctx, cluster.Client, true)
	tenants := numbered(0, *burstSize+1, func(_ int, name string) client.Object { return k.tenant(namespace, name, profile.Name) })
	rendered := fixtures.Tenantry(ctx, append([]client.Object{profile}, tenants...), "render", "-f", "-", "-o", "json")
	Expect(rendered.Code).To(BeZero(), rendered.Err)
	objects := map[string][]client.Object{}
	for _, object := range script.Must(rendered.Objects()) {
		name := object.GetLabels()[clusterv1.ClusterNameLabel]
		objects[name] = append(objects[name], &object)
	}
	create := func(ctx context.Context, tenant client.Object) error {
		for _, object := range objects[tenant.GetName()] {
			if err := cluster.Client.Create(ctx, object); err != nil {
				return err
			}
		}
		return nil
	}
	census.buildWith(ctx, 1, create, 1, tenants[:1])
	return census.buildWith(ctx, *concurrency, create, 1, tenants[1:])
}
