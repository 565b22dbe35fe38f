package main

import (
	"context"
	"fmt"

	"github.com/tenantry-io/tenantry/test/localcluster"
)

// measureBurst times many clusters created at once. Each burst has a fresh management cluster, since a side is still
// busy long after its objects exist, and one cluster built beforehand, which starts its watches.
func measureBurst(ctx context.Context) []row {
	samples := map[string][]float64{}
	for round := range *repeats {
		for _, newSide := range alternate(round, tenantrySide, peerSide) {
			withCluster(ctx, localcluster.WithoutMachines(), func(cluster *localcluster.Cluster) {
				census := startCensus(ctx, cluster)
				defer census.stop()
				s := newSide(ctx, cluster.Client, watched{cluster: true})
				census.build(ctx, 1, s.cluster("first"))
				burst := func() {
					took := census.build(ctx, 1, s.clusters(0, *burstSize)...).Seconds()
					samples[s.name] = append(samples[s.name], took)
					say("burst, round %d: %s %.1f s", round+1, s.name, took)
				}
				if s.name == peer || round > 0 {
					burst()
				} else {
					profiled(ctx, cluster, "burst", burst)
				}
			})
		}
	}
	measure := fmt.Sprintf("A burst of %d clusters, until all objects exist", *burstSize)
	return []row{relative(measure, "s", median(samples[product]...), peer, median(samples[peer]...), 0.5)}
}
