package main

import (
	"context"
	"fmt"
	"slices"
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
			census.build(ctx, 1, s.clusters(driftClusters)...)
			pools[s.name] = poolsOf(ctx, cluster.Client, s)
			for i := range pools[s.name] {
				script.Check(cluster.Client.Patch(ctx, &pools[s.name][i], watchedAndPaused))
			}
		}
		changes := watchReplicas(ctx, census, ours.namespace, theirs.namespace)
		pause(ctx, 10*time.Second)

		say("drift: %d clusters a side are built", driftClusters)
		samples, log := map[string][]float64{}, script.Must(cluster.Requests())
		profiled(ctx, cluster, "drift", func() {
			for i := range *drifts {
				for _, s := range alternate(i, ours, theirs) {
					samples[s.name] = append(samples[s.name], timeRepair(ctx, cluster.Client, pools[s.name], i, changes))
				}
			}
		})
		for _, q := range driftQuantiles {
			rows = append(rows, relative(fmt.Sprint("Drift repaired, ", q.name), "ms", quantile(q.at, samples[ours.name]...), peer, quantile(q.at, samples[peer]...), 0.5))
		}
		say("drift: %d repairs a side", *drifts)
		rows[0].Requests, rows[0].BaselineRequests = breakDown(script.Must(log.Read(byManager))), breakDown(script.Must(log.Read(byPeer)))
	})
	return rows
}

var driftQuantiles = []struct {
	name string
	at   float64
}{{"median", 0.5}, {"99th percentile", 0.99}}

func poolsOf(ctx context.Context, c client.Client, s side) []clusterv1.MachineDeployment {
	list := &clusterv1.MachineDeploymentList{}
	script.Check(c.List(ctx, list, client.InNamespace(s.namespace)))
	return list.Items
}

// timeRepair scales the round's pool up or down, and returns the milliseconds until its replicas are restored.
func timeRepair(ctx context.Context, c client.Client, pools []clusterv1.MachineDeployment, round int, changes <-chan replicasChange) float64 {
	to := int32(poolSize + 1 - 2*((round/2+round/len(pools))%2))
	// Repairs back off when one field manager keeps undoing them, so each drift has its own.
	script.Check(fixtures.Scale(ctx, c, &pools[round%len(pools)], to, client.FieldOwner(fmt.Sprint("drift-", time.Now().UnixNano()))))
	var drifted, repaired replicasChange
	Eventually(ctx, changes).WithPolling(10 * time.Millisecond).Should(Receive(&drifted))
	Eventually(ctx, changes).WithPolling(10*time.Millisecond).Should(Receive(&repaired), "the drift was not repaired")
	Expect([]int32{drifted.Replicas, repaired.Replicas}).To(Equal([]int32{to, poolSize}))
	pause(ctx, driftGap)
	return milliseconds(repaired.Seen.Sub(drifted.Seen))
}

type replicasChange struct {
	Replicas int32
	Seen     time.Time
}

func watchReplicas(ctx context.Context, census *census, namespaces ...string) <-chan replicasChange {
	changes := make(chan replicasChange, 16)
	informer := script.Must(census.cache.GetInformer(ctx, &clusterv1.MachineDeployment{}))
	script.Must(informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		was, now := before.(*clusterv1.MachineDeployment), after.(*clusterv1.MachineDeployment)
		if slices.Contains(namespaces, now.Namespace) && *now.Spec.Replicas != *was.Spec.Replicas {
			changes <- replicasChange{*now.Spec.Replicas, time.Now()}
		}
	}}))
	return changes
}
