package limits_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
)

var _ = Describe("The ledgers, under racing requests and stale views", func() {
	const seeds, steps = 200, 1500

	It("keep each cluster within its limit and all within the quota, bound them from any view, and give back all room that is free", func() {
		var total tally
		for seed := range uint64(seeds) {
			w := newWorld(seed, flaws{})
			for step := range steps {
				w.step()
				for _, cluster := range worldClusters {
					if nodes, bound := w.use(cluster, v1.ResourceNodes), w.clusters[cluster].ledger.Bound(w.cached().Clusters[cluster]); bound < nodes {
						Fail(fmt.Sprintf("seed %d, step %d: %s has %d nodes, and is bounded by %d", seed, step, cluster, nodes, bound))
					}
				}
				if w.passedLimit+w.passedQuota > 0 {
					Fail(fmt.Sprintf("seed %d, step %d: %+v", seed, step, w.tally))
				}
			}
			w.now = w.now.Add(requestLimit)
			shared := w.shared.ledger.Settle(w.live(), w.now, w.isGone)
			Expect(shared.Clusters).To(BeEmpty(), "seed %d", seed)
			for _, cluster := range worldClusters {
				live := w.live().Clusters[cluster]
				settled := w.clusters[cluster].ledger.Settle(live, w.now, w.isGone)
				Expect(settled.Bound(live)).To(Equal(w.use(cluster, v1.ResourceNodes)), "seed %d", seed)
				Expect(len(settled)).To(BeNumerically("<=", worldPools), "seed %d", seed)
				Expect(shared.Bounds(w.live(), corev1.ResourceCPU)[cluster]).To(Equal(w.use(cluster, corev1.ResourceCPU)), "seed %d", seed)
			}
			total.grown, total.promised, total.fromCache = total.grown+w.grown, total.promised+w.promised, total.fromCache+w.fromCache
			total.atLimit, total.atQuota, total.givenBack = total.atLimit+w.atLimit, total.atQuota+w.atQuota, total.givenBack+w.givenBack
		}
		AddReportEntry("tally", fmt.Sprintf("%+v", total))
		Expect(total.grown).To(BeNumerically(">", 10*seeds), "too little happened to prove anything")
		Expect(min(total.promised, total.fromCache, total.givenBack)).To(BeNumerically(">", seeds), "the quota had hardly a part in it")
		Expect(min(total.atLimit, total.atQuota)).To(BeNumerically(">", seeds/4), "the bounds were hardly ever reached")
	})

	DescribeTable("need each of their parts: the same requests pass", func(without flaws, passed func(*world) int) {
		for seed := range uint64(seeds) {
			w := newWorld(seed, without)
			for range steps {
				w.step()
			}
			if passed(w) > 0 {
				return
			}
		}
		Fail("nothing was passed")
	},
		Entry("the limit if nothing is reserved", flaws{noReservations: true}, func(w *world) int { return w.passedLimit }),
		Entry("the quota if nothing is reserved", flaws{noReservations: true}, func(w *world) int { return w.passedQuota }),
		Entry("the quota if a view from before a compaction is counted", flaws{noFloor: true}, func(w *world) int { return w.passedQuota }),
		Entry("a new quota if it does not wait for earlier requests", flaws{noWait: true}, func(w *world) int { return w.passedQuota }),
	)
})

var _ = Describe("A ledger", func() {
	soon := time.Unix(100, 0)
	at := func(version string, replicas int64) limits.Scalable {
		return limits.Scalable{Ref: limits.Ref{Kind: limits.KindMachineDeployment, Name: "web"}, UID: "web", ResourceVersion: version, Replicas: replicas}
	}

	It("gives back a refused request's room at once, and keeps that of an earlier one", func() {
		before, refused := limits.Ledger{limits.Reserve(at("5", 2), soon)}, limits.Reserve(at("5", 9), soon)
		refused.Request = "refused"
		after, found := before.With(refused).Without(refused, before)
		Expect(found).To(BeTrue())
		Expect(after.Bound([]limits.Scalable{at("5", 1)})).To(BeEquivalentTo(2))
	})

	It("keeps a request under way when one that was based on an older version ends", func() {
		live := []limits.Scalable{at("5", 1)}
		ledger := limits.Ledger{}.With(limits.Reserve(at("5", 4), soon)).With(limits.Reserve(at("3", 2), soon))
		for range 2 {
			ledger = ledger.Settle(live, soon.Add(-time.Second), nil)
		}
		Expect(ledger.Bound(live)).To(BeEquivalentTo(4))
	})
})
