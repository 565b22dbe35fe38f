package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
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

var (
	// watchedAndPaused shows a pool to the topology controller, and keeps the MachineDeployment controller, which shares its
	// filter, from making machines. That one still writes a status after each change, on both sides.
	watchedAndPaused = mergePatch(`{"metadata":{"labels":{%q:%q},"annotations":{%q:""}}}`, clusterv1.WatchLabel, localcluster.WatchFilter, clusterv1.PausedAnnotation)
	// running has the MachineDeployment controller size a MachineSet, which the MachineSet controller sees too. That one
	// makes no Machine, since its preflight check finds the control plane still provisioning.
	running = mergePatch(`{"metadata":{"annotations":{%q:null}},"spec":{"template":{"metadata":{"labels":{%q:%q}}}}}`,
		clusterv1.PausedAnnotation, clusterv1.WatchLabel, localcluster.WatchFilter)
)

// measureDrift scales pools by hand, up and down by turns, and times each repair from one watch event to the next:
// while the pools are paused, and again while they run.
func measureDrift(ctx context.Context, k class) {
	withCluster(ctx, k.options(), func(cluster *localcluster.Cluster) {
		census := startCensus(ctx, cluster, k)
		defer census.stop()
		ours, theirs := tenantrySide(ctx, cluster.Client, k, watched(true)), peerSide(ctx, cluster.Client, k, watched(true))
		pools := map[string][]clusterv1.MachineDeployment{}
		for _, s := range []side{ours, theirs} {
			census.build(ctx, 1, s.clusters(driftClusters)...)
			pools[s.name] = poolsOf(ctx, cluster.Client, s)
		}
		changes := watchReplicas(ctx, census, ours.namespace, theirs.namespace)
		measure := func(state string, enter client.Patch, atMost float64) {
			for _, pool := range slices.Concat(pools[product], pools[peer]) {
				script.Check(cluster.Client.Patch(ctx, pool.DeepCopy(), enter))
			}
			pause(ctx, 10*time.Second)
			generations := map[string]int64{product: generationsOfSets(ctx, cluster.Client, ours), peer: generationsOfSets(ctx, cluster.Client, theirs)}
			samples, log := map[string][]float64{}, script.Must(cluster.Requests())
			profiledWithAPIServer(ctx, cluster, "drift-"+state+"-"+k.name, func() {
				for i := range *drifts {
					for _, s := range alternate(i, ours, theirs) {
						samples[s.name] = append(samples[s.name], timeRepair(ctx, cluster.Client, pools[s.name], i, changes))
					}
				}
			})
			for _, s := range []side{ours, theirs} {
				sayByDirection(state, s, samples[s.name])
				say("drift, %s: the MachineSets of %s were resized %d times", state, s.name, generationsOfSets(ctx, cluster.Client, s)-generations[s.name])
			}
			for i, q := range driftQuantiles {
				r := relative(fmt.Sprintf("Drift repaired in a %s pool, %s", state, q.name), "ms", quantile(q.at, samples[product]...), peer, quantile(q.at, samples[peer]...), atMost)
				if i == 0 {
					r.Requests, r.BaselineRequests = breakDown(script.Must(log.Read(byManager))), breakDown(script.Must(log.Read(byPeer)))
				}
				k.record(r)
			}
		}
		measure("paused", watchedAndPaused, 1)
		measure("running", running, 0.25)
		Expect(fixtures.Names(ctx, cluster.Client, []schema.GroupVersionKind{clusterv1.GroupVersion.WithKind("Machine")})).To(BeEmpty())
	})
}

// generationsOfSets adds up those of a side's MachineSets, which rise each time one is resized.
func generationsOfSets(ctx context.Context, c client.Client, s side) (sum int64) {
	sets := &clusterv1.MachineSetList{}
	script.Check(c.List(ctx, sets, client.InNamespace(s.namespace)))
	for _, set := range sets.Items {
		sum += set.Generation
	}
	return sum
}

func sayByDirection(state string, s side, samples []float64) {
	var upward, downward []float64
	for round, sample := range samples {
		if driftedSize(round) < poolSize {
			upward = append(upward, sample)
		} else {
			downward = append(downward, sample)
		}
	}
	if len(upward) > 0 && len(downward) > 0 {
		say("drift, %s: %s repaired upward in %s, downward in %s", state, s.name, median(upward...).text("ms"), median(downward...).text("ms"))
	}
}

// driftedSize is one above or one below the pool's count, by turns.
func driftedSize(round int) int32 { return int32(poolSize + 1 - 2*((round/2+round/driftClusters)%2)) }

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
	to := driftedSize(round)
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
