package limits_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/limits"
)

const (
	worldLimit   = 8
	worldPools   = 3
	requestLimit = 60 * time.Second
	// cpusANode relates a quota's two bounds.
	cpusANode = 3
)

var worldClusters = []string{"shop", "blog", "wiki"}

// world is an API server with one namespace's MachineDeployments, its quota and its ledgers. Requests advance a step at
// a time, in any order, as the webhook takes them, and read through a cache that may show any earlier state.
type world struct {
	*rand.Rand
	flaws
	tally

	now      time.Time
	version  int
	history  []limits.View
	gone     map[types.UID]bool
	clusters map[string]*lease[limits.Ledger]
	shared   lease[limits.SharedLedger]
	requests []*growth
	// quota is the bound on nodes, or 0 while there is none. started is its Ready condition.
	quota   int64
	started bool
	// deletedAt is the shared Lease's version when a quota was last deleted.
	deletedAt int
}

// flaws take parts of the protocol out.
type flaws struct{ noReservations, noFloor, noWait bool }

type tally struct{ grown, promised, fromCache, givenBack, atLimit, atQuota, passedLimit, passedQuota int }

type lease[Ledger any] struct {
	ledger  Ledger
	version int
}

type growth struct {
	limits.Claim
	step   int
	own    lease[limits.Ledger]
	shared lease[limits.SharedLedger]
	// quota is the one that it read, and ceiling the highest that any request read which was under way beside it.
	quota, ceiling int64
	// promised is true if it was admitted under a quota that had started.
	promised bool
}

func newWorld(seed uint64, f flaws) *world {
	w := &world{
		Rand: rand.New(rand.NewPCG(seed, 0)), flaws: f, now: time.Unix(1, 0), history: []limits.View{{}},
		gone: map[types.UID]bool{}, clusters: map[string]*lease[limits.Ledger]{},
	}
	for _, name := range worldClusters {
		w.clusters[name] = &lease[limits.Ledger]{}
	}
	return w
}

func (w *world) live() limits.View { return w.history[len(w.history)-1] }

func (w *world) cached() limits.View { return w.history[max(0, len(w.history)-1-w.IntN(12))] }

func (w *world) isGone(uid types.UID) bool { return w.gone[uid] }

func amount(object limits.Scalable, name corev1.ResourceName) int64 {
	if name == v1.ResourceNodes {
		return object.Replicas
	}
	return object.Replicas * object.Capacity[name]
}

// use is the plain sum, of one cluster or, with no name, of all.
func (w *world) use(cluster string, name corev1.ResourceName) (sum int64) {
	for of, objects := range w.live().Clusters {
		for i := 0; i < len(objects) && (cluster == "" || of == cluster); i++ {
			sum += amount(objects[i], name)
		}
	}
	return sum
}

func quotaOf(nodes int64) limits.Quota {
	return limits.Quota{{Resource: v1.ResourceNodes, Max: nodes}, {Resource: corev1.ResourceCPU, Max: cpusANode * nodes}}
}

func (w *world) find(cluster string, ref limits.Ref) (limits.Scalable, bool) {
	objects := w.live().Clusters[cluster]
	if i := slices.IndexFunc(objects, func(s limits.Scalable) bool { return s.Ref == ref }); i >= 0 {
		return objects[i], true
	}
	return limits.Scalable{}, false
}

// store replaces the object of that name by those given, which are one or none.
func (w *world) store(cluster string, ref limits.Ref, objects ...limits.Scalable) {
	w.version++
	view := limits.View{Clusters: map[string][]limits.Scalable{}}
	maps.Copy(view.Clusters, w.live().Clusters)
	view.Clusters[cluster] = slices.DeleteFunc(slices.Clone(view.Clusters[cluster]), func(s limits.Scalable) bool { return s.Ref == ref })
	for _, object := range objects {
		object.ResourceVersion = fmt.Sprint(w.version)
		view.Clusters[cluster] = append(view.Clusters[cluster], object)
	}
	for _, all := range view.Clusters {
		for _, object := range all {
			view.Saw(object.Kind, object.ResourceVersion)
		}
	}
	w.history = append(w.history, view)
}

func (w *world) step() {
	cluster, ref := worldClusters[w.IntN(len(worldClusters))], limits.Ref{Kind: limits.KindMachineDeployment, Name: fmt.Sprint("pool-", w.IntN(worldPools))}
	object, exists := w.find(cluster, ref)
	switch roll := w.IntN(400); {
	case roll < 50 && len(w.requests) < 6:
		w.request(cluster, ref, object)
	case roll >= 50 && roll < 64 && exists:
		// Keeping both stands for a write of the status, and less capacity for the end of a rollout to a smaller type.
		object.Replicas, object.Capacity = w.Int64N(object.Replicas+1), limits.Amounts{corev1.ResourceCPU: max(1, object.Capacity[corev1.ResourceCPU]-w.Int64N(3))}
		w.store(cluster, ref, object)
	case roll >= 64 && roll < 66 && exists:
		w.gone[object.UID] = true
		w.store(cluster, ref)
	case roll >= 66 && roll < 70:
		w.now = w.now.Add(time.Duration(w.IntN(30)) * time.Second)
	case roll >= 70 && roll < 74:
		w.changeQuota()
	case roll >= 74 && roll < 100 && w.quota > 0 && !w.started:
		w.start()
	case len(w.requests) > 0:
		if i := w.IntN(len(w.requests)); !w.advance(w.requests[i]) {
			w.requests = slices.Delete(w.requests, i, i+1)
		}
	}
}

// request asks for more machines, or for larger ones and perhaps fewer.
func (w *world) request(cluster string, ref limits.Ref, old limits.Scalable) {
	object := old
	switch {
	case old.UID == "":
		object = limits.Scalable{Ref: ref, UID: types.UID(fmt.Sprint(w.Uint64())), Replicas: 1 + w.Int64N(3), Capacity: limits.Amounts{corev1.ResourceCPU: 1 + w.Int64N(4)}}
	case w.IntN(5) == 0:
		object.Replicas, object.Capacity = max(0, old.Replicas-w.Int64N(2)), limits.Amounts{corev1.ResourceCPU: old.Capacity[corev1.ResourceCPU] + 1 + w.Int64N(2)}
	default:
		object.Replicas += 1 + w.Int64N(3)
	}
	g := &growth{Claim: limits.Claim{Cluster: cluster, Object: object, Old: old, Reservation: limits.Reserve(object, w.now.Add(requestLimit)).AtLeast(old)}}
	g.Reservation.Request = types.UID(fmt.Sprint(w.Uint64()))
	for _, other := range w.requests {
		g.ceiling = max(g.ceiling, other.quota)
	}
	w.requests = append(w.requests, g)
}

// changeQuota creates, raises, lowers or deletes it.
func (w *world) changeQuota() {
	if w.quota == 0 || w.IntN(3) > 0 {
		w.quota = 10 + w.Int64N(10)
		return
	}
	w.quota, w.started, w.shared = 0, false, lease[limits.SharedLedger]{version: w.shared.version + 1}
	w.deletedAt = w.shared.version
}

func (w *world) start() {
	shared := w.shared.ledger.Settle(w.live(), w.now, w.isGone)
	for name, own := range w.clusters {
		for _, r := range own.ledger.Settle(w.live().Clusters[name], w.now, w.isGone).UnderWay() {
			if !shared.Has(name, r) && !w.noWait {
				return
			}
		}
	}
	w.started, w.shared = true, lease[limits.SharedLedger]{shared, w.shared.version + 1}
}

// The steps of a request.
const (
	readOwn = iota
	checkLimit
	writeOwn
	readQuota
	readShared
	checkQuota
	writeShared
	storeObject
	giveBack
)

// advance takes a request one step on, and reports whether it is still under way.
func (w *world) advance(g *growth) bool {
	own := w.clusters[g.Cluster]
	switch g.step++; g.step - 1 {
	case readOwn:
		g.own = *own
	case checkLimit:
		if live := w.live().Clusters[g.Cluster]; g.Object.Replicas > g.Old.Replicas && g.own.ledger.With(g.Reservation).Bound(w.cached().Clusters[g.Cluster]) > worldLimit {
			g.own.ledger = g.own.ledger.Settle(live, w.now, w.isGone)
			return g.own.ledger.With(g.Reservation).Bound(live) <= worldLimit
		}
	case writeOwn:
		if g.own.version != own.version {
			g.step = readOwn
		} else if !w.noReservations {
			*own = lease[limits.Ledger]{g.own.ledger.With(g.Reservation), own.version + 1}
		}
	case readQuota:
		if g.quota = w.quota; g.quota == 0 {
			g.step = storeObject
		}
		for _, other := range w.requests {
			other.ceiling = max(other.ceiling, g.quota)
		}
	case readShared:
		g.shared = w.shared
	case checkQuota:
		w.checkQuota(g)
	case writeShared:
		if g.promised = w.started; g.shared.version != w.shared.version {
			g.step = readShared
		} else if !w.noReservations {
			w.shared = lease[limits.SharedLedger]{g.shared.ledger.With(g.Claim), w.shared.version + 1}
		}
	case storeObject:
		w.finish(g)
		return false
	case giveBack:
		if ledger, found := own.ledger.Without(g.Reservation, g.own.ledger); found {
			*own, w.givenBack = lease[limits.Ledger]{ledger, own.version + 1}, w.givenBack+1
		}
		return false
	}
	return true
}

func (w *world) checkQuota(g *growth) {
	ledger, cached := &g.shared.ledger, w.cached()
	if w.noFloor {
		ledger.Floor = map[string]string{limits.KindMachineDeployment: "1"}
	}
	if ledger.Covers(cached) && w.IntN(2) == 0 {
		*ledger = ledger.Compact(cached)
	}
	if ledger.Fits(cached, quotaOf(g.quota), g.Claim) {
		w.fromCache++
		return
	}
	if *ledger = ledger.Settle(w.live(), w.now, w.isGone); ledger.Check(w.live(), quotaOf(g.quota), g.Claim) != nil {
		g.step = giveBack
	}
}

// finish stores the object, and judges the outcome. One request in five fails after admission.
func (w *world) finish(g *growth) {
	if object, _ := w.find(g.Cluster, g.Object.Ref); object.ResourceVersion != g.Reservation.Base || !w.now.Before(g.Reservation.Expires) || w.IntN(5) == 0 {
		return
	}
	w.store(g.Cluster, g.Object.Ref, g.Object)
	w.grown++
	if nodes := w.use(g.Cluster, v1.ResourceNodes); nodes > worldLimit {
		w.passedLimit++
	} else if nodes == worldLimit {
		w.atLimit++
	}
	// Nothing is promised once the quota has been deleted.
	if !g.promised || g.shared.version < w.deletedAt {
		return
	}
	w.promised++
	for _, b := range quotaOf(g.ceiling) {
		switch use := w.use("", b.Resource); {
		case amount(g.Object, b.Resource) <= amount(g.Old, b.Resource):
		case use > b.Max:
			w.passedQuota++
		case use == b.Max:
			w.atQuota++
		}
	}
}
