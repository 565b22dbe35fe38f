package main

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// measureRequests has in-memory machines for dev. No controller runs for another class, so a stand-in brings its
// clusters up. That takes fewer steps than machines do, so dev is measured in the same way, to be compared with.
func measureRequests(ctx context.Context, chosen []class) {
	for _, k := range chosen {
		if k.name == devName {
			requestsWithMachines(ctx)
		}
		if k.name != devName || len(chosen) > 1 {
			requestsWithStandIn(ctx, k)
		}
	}
}

func requestsWithMachines(ctx context.Context) {
	options := matched(localcluster.FullStack())
	options.Audit = true
	withCluster(ctx, options, func(cluster *localcluster.Cluster) {
		results.add(countRequests(ctx, cluster, dev, watched(false), func(build func(), _ ...client.Object) { build() }))
	})
}

func requestsWithStandIn(ctx context.Context, k class) {
	withCluster(ctx, k.options(), func(cluster *localcluster.Cluster) {
		p := providers{cluster, script.Must(fixtures.StartStandIn(cluster.Config, ""))}
		defer p.standIn.Stop()
		writes, all := countRequests(ctx, cluster, k, watched(true), func(build func(), clusters ...client.Object) {
			p.hold(clusters...)
			build()
			p.bringUp(ctx, clusters...)
		})
		if k.name != devName {
			k.record(writes)
		}
		all.Measure += ", with a stand-in"
		k.record(all.withoutTarget())
	})
}

// countRequests has bringUp build one cluster a side in each round, and counts what it took until they were ready.
//
// Tenantry is charged with every request of its manager but watches and leader election. The topology controller
// shares its user with Cluster API's other controllers, so it is charged only with the requests that name its
// field manager. Its reads, events and status patches go uncounted, in its favour.
func countRequests(ctx context.Context, cluster *localcluster.Cluster, k class, w watched, bringUp func(build func(), clusters ...client.Object)) (writes, total row) {
	census := startCensus(ctx, cluster, k)
	defer census.stop()
	ours, theirs := tenantrySide(ctx, cluster.Client, k, w), peerSide(ctx, cluster.Client, k, w)
	var perObject, all, peers []float64
	var building, everything, ofPeer []localcluster.Request
	for round := range *repeats {
		settle(ctx, cluster)
		log := script.Must(cluster.Requests())
		name := fmt.Sprint("c", round)
		tenant, topology := ours.cluster(name), theirs.cluster(name)
		bringUp(func() {
			for _, object := range alternate(round, tenant, topology) {
				census.build(ctx, 1, object)
			}
		}, tenant, topology)
		Eventually(ctx, fixtures.Live(ctx, cluster.Client, topology)).Should(fixtures.HaveCondition(clusterv1.AvailableCondition, metav1.ConditionTrue))
		ofPeer = script.Must(log.Read(func(r localcluster.Request) bool {
			return byPeer(r) && r.Object.Namespace == theirs.namespace && isOf(r, topology.GetName())
		}))
		Eventually(ctx, fixtures.Live(ctx, cluster.Client, tenant)).Should(fixtures.BeReady())
		settle(ctx, cluster)
		everything = script.Must(log.Read(byManager))
		building = slices.DeleteFunc(slices.Clone(everything), func(r localcluster.Request) bool { return !r.IsWrite() || !k.builds(r) })
		Expect(len(building)).To(BeNumerically(">=", census.objects(tenant)), "the audit log lacks requests")
		perObject = append(perObject, float64(len(building))/float64(census.objects(tenant)))
		all, peers = append(all, float64(len(everything))), append(peers, float64(len(ofPeer)))
		say("requests, round %d: Tenantry %d for %d objects, %s %d for %d", round+1, len(everything), census.objects(tenant), peer, len(ofPeer), census.objects(topology))
	}
	writes = absolute("Writes and dry runs to build a cluster", "an object", median(perObject...), 1.25)
	total = relative("All requests until Ready", "requests", median(all...), peer, median(peers...), 0.25)
	writes.Requests, total.Requests, total.BaselineRequests = breakDown(building), breakDown(everything), breakDown(ofPeer)
	return writes, total
}

func byManager(r localcluster.Request) bool {
	return r.User.Name == localcluster.ManagerUser && r.Verb != "watch" && !r.IsLeaderElection()
}

func byPeer(r localcluster.Request) bool {
	return strings.Contains(r.URI, "fieldManager=capi-topology")
}

// isOf says whether a request is for an object of a cluster: ClusterClass starts each name with the cluster's.
func isOf(r localcluster.Request, cluster string) bool {
	return r.Object.Name == cluster || strings.HasPrefix(r.Object.Name, cluster+"-")
}

// builds says whether a request is for a kind that the class's clusters are built of.
func (k class) builds(r localcluster.Request) bool {
	return slices.ContainsFunc(k.kinds, func(kind schema.GroupVersionKind) bool { return r.Object.Resource == strings.ToLower(kind.Kind)+"s" })
}

func breakDown(requests []localcluster.Request) map[string]int {
	counts := map[string]int{}
	for _, r := range requests {
		counts[fmt.Sprintf("%s %s %d", r.Verb, path.Join(r.Object.Resource, r.Object.Subresource), r.Response.Code)]++
	}
	return counts
}
