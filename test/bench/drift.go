package main

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

const (
	// Cluster API reconciles an object at most once a second. Drifting many clusters in turn keeps that out of its time.
	driftClusters = 12
	// driftGap lets one repair's echoes die down before the next drift.
	driftGap = 250 * time.Millisecond
)

// watchedAndPaused shows a pool to the topology controller, and keeps the MachineDeployment controller, which shares its
// filter, from making machines. That one still writes a status after each change, on both sides.
var watchedAndPaused = client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{%q:%q},"annotations":{%q:""}}}`,
	clusterv1.WatchLabel, localcluster.WatchFilter, clusterv1.PausedAnnotation))

// measureDrift scales pools by hand, up and down by turns, and times each repair from one watch event to the next.
func measureDrift(ctx context.Context) (rows []row) {
	options := matched(localcluster.WithoutMachines())
	options.Audit = true
	withCluster(ctx, options, func(cluster *localcluster.Cluster) {
		census := startCensus(ctx, cluster)
		defer census.stop()
		ours, theirs := tenantrySide(ctx, cluster.Client, watched(true)), peerSide(ctx, cluster.Client, watched(true))
		pools := map[string][]clusterv1.MachineDeployment{}
		for _, s := range []side{ours, theirs} {
			census.build(ctx, 1, s.clusters(0, driftClusters)...)
			list := &clusterv1.MachineDeploymentList{}
			script.Check(cluster.Client.List(ctx, list, client.InNamespace(s.namespace)))
			pools[s.name] = list.Items
			for i := range list.Items {
				script.Check(cluster.Client.Patch(ctx, &list.Items[i], watchedAndPaused))
			}
		}
		changes := watchCounts(ctx, census)
		pause(ctx, 10*time.Second)

		say("drift: %d clusters a side are built", driftClusters)
		samples, log := map[string][]float64{}, script.Must(cluster.Requests())
		profiled(ctx, cluster, "drift", func() {
			for i := range *drifts {
				for _, s := range alternate(i, ours, theirs) {
					to := int32(poolSize + 1 - 2*((i/2+i/driftClusters)%2))
					script.Check(fixtures.Scale(ctx, cluster.Client, &pools[s.name][i%driftClusters], to))
					var drifted, repaired countChange
					Eventually(ctx, changes).WithPolling(10 * time.Millisecond).Should(Receive(&drifted))
					Eventually(ctx, changes).WithPolling(10 * time.Millisecond).Should(Receive(&repaired))
					Expect([]int32{drifted.Replicas, repaired.Replicas}).To(Equal([]int32{to, poolSize}))
					samples[s.name] = append(samples[s.name], milliseconds(repaired.Seen.Sub(drifted.Seen)))
					pause(ctx, driftGap)
				}
			}
		})
		for _, q := range []struct {
			name string
			at   float64
		}{{"median", 0.5}, {"99th percentile", 0.99}} {
			rows = append(rows, relative(fmt.Sprint("Drift repaired, ", q.name), "ms", quantile(q.at, samples[ours.name]...), peer, quantile(q.at, samples[peer]...), 0.5))
		}
		say("drift: %d repairs a side", *drifts)
		rows[0].Requests, rows[0].BaselineRequests = breakDown(script.Must(log.Read(byManager))), breakDown(script.Must(log.Read(byPeer)))
	})
	return rows
}

type countChange struct {
	Replicas int32
	Seen     time.Time
}

func watchCounts(ctx context.Context, census *census) <-chan countChange {
	changes := make(chan countChange, 16)
	informer := script.Must(census.cache.GetInformer(ctx, &clusterv1.MachineDeployment{}))
	script.Must(informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		if now := *after.(*clusterv1.MachineDeployment).Spec.Replicas; now != *before.(*clusterv1.MachineDeployment).Spec.Replicas {
			changes <- countChange{now, time.Now()}
		}
	}}))
	return changes
}
