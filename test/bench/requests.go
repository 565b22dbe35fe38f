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

	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/script"
)

// measureRequests brings one cluster a side up on in-memory machines in each round, and counts what that took.
//
// Tenantry is charged with every request of its manager but watches and leader election. The topology controller
// shares its user with Cluster API's other controllers, so it is charged only with the requests that name its
// field manager. Its reads, events and status patches go uncounted, in its favour.
func measureRequests(ctx context.Context) (rows []row) {
	options := matched(localcluster.FullStack())
	options.Audit = true
	withCluster(ctx, options, func(cluster *localcluster.Cluster) {
		census := startCensus(ctx, cluster)
		defer census.stop()
		ours, theirs := tenantrySide(ctx, cluster.Client, watched(false)), peerSide(ctx, cluster.Client, watched(false))
		var perObject, all, peers []float64
		var building, everything, ofPeer []localcluster.Request
		for round := range *repeats {
			settle(ctx, cluster)
			log := script.Must(cluster.Requests())
			name := fmt.Sprint("c", round)
			tenant, topology := ours.cluster(name), theirs.cluster(name)
			for _, object := range alternate(round, tenant, topology) {
				census.build(ctx, 1, object)
			}
			Eventually(ctx, fixtures.Live(ctx, cluster.Client, topology)).Should(fixtures.HaveCondition(clusterv1.AvailableCondition, metav1.ConditionTrue))
			ofPeer = script.Must(log.Read(func(r localcluster.Request) bool {
				return byPeer(r) && r.Object.Namespace == theirs.namespace && isOf(r, name)
			}))
			Eventually(ctx, fixtures.Live(ctx, cluster.Client, tenant)).Should(fixtures.BeReady())
			settle(ctx, cluster)
			everything = script.Must(log.Read(byManager))
			building = slices.DeleteFunc(slices.Clone(everything), func(r localcluster.Request) bool { return !r.IsWrite() || !onBuiltObject(r) })
			Expect(len(building)).To(BeNumerically(">=", census.objects(tenant)), "the audit log lacks requests")
			perObject = append(perObject, float64(len(building))/float64(census.objects(tenant)))
			all, peers = append(all, float64(len(everything))), append(peers, float64(len(ofPeer)))
			say("requests, round %d: Tenantry %d for %d objects, %s %d for %d", round+1, len(everything), census.objects(tenant), peer, len(ofPeer), census.objects(topology))
		}
		rows = []row{
			absolute("Writes and dry runs to build a cluster", "an object", median(perObject...), 1.25),
			relative("All requests until Ready", "requests", median(all...), peer, median(peers...), 0.5),
		}
		rows[0].Requests, rows[1].Requests, rows[1].BaselineRequests = breakDown(building), breakDown(everything), breakDown(ofPeer)
	})
	return rows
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

func onBuiltObject(r localcluster.Request) bool {
	return slices.ContainsFunc(builtKinds, func(kind schema.GroupVersionKind) bool { return r.Object.Resource == strings.ToLower(kind.Kind)+"s" })
}

func breakDown(requests []localcluster.Request) map[string]int {
	counts := map[string]int{}
	for _, r := range requests {
		counts[fmt.Sprintf("%s %s %d", r.Verb, path.Join(r.Object.Resource, r.Object.Subresource), r.Response.Code)]++
	}
	return counts
}
