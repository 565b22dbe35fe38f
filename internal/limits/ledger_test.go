package limits_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tenantry-io/tenantry/internal/limits"
)

const (
	worldLimit   = 12
	worldPools   = 4
	requestLimit = 60 * time.Second
)

// world is an API server with one cluster's MachineDeployments and its ledger. Requests advance a step at a time, in
// any order, and read through a cache that may show any earlier state.
type world struct {
	*rand.Rand
	reserves bool

	now           time.Time
	version       int
	history       [][]limits.Scalable
	gone          map[types.UID]bool
	ledger        limits.Ledger
	ledgerVersion int
	requests      []*growth
	grown         int
}

type growth struct {
	limits.Reservation
	step          int
	ledger        limits.Ledger
	ledgerVersion int
}

func newWorld(seed uint64, reserves bool) *world {
	return &world{Rand: rand.New(rand.NewPCG(seed, 0)), reserves: reserves, now: time.Unix(1, 0), history: [][]limits.Scalable{nil}, gone: map[types.UID]bool{}}
}

func (w *world) live() []limits.Scalable { return w.history[len(w.history)-1] }

func (w *world) cached() []limits.Scalable {
	return w.history[max(0, len(w.history)-1-w.IntN(30))]
}

func (w *world) nodes() (sum int64) {
	for _, object := range w.live() {
		sum += object.Replicas
	}
	return sum
}

func (w *world) find(ref limits.Ref) (limits.Scalable, bool) {
	if i := slices.IndexFunc(w.live(), func(s limits.Scalable) bool { return s.Ref == ref }); i >= 0 {
		return w.live()[i], true
	}
	return limits.Scalable{}, false
}

// store replaces the object of that name by those given, which are one or none.
func (w *world) store(ref limits.Ref, objects ...limits.Scalable) {
	w.version++
	state := slices.DeleteFunc(slices.Clone(w.live()), func(s limits.Scalable) bool { return s.Ref == ref })
	for _, object := range objects {
		object.ResourceVersion = fmt.Sprint(w.version)
		state = append(state, object)
	}
	w.history = append(w.history, state)
}

func (w *world) step() {
	ref := limits.Ref{Kind: limits.KindMachineDeployment, Name: fmt.Sprint("pool-", w.IntN(worldPools))}
	object, exists := w.find(ref)
	switch roll := w.IntN(100); {
	case roll < 15 && len(w.requests) < 6:
		if !exists {
			object.UID = types.UID(fmt.Sprint(w.Uint64()))
		}
		w.requests = append(w.requests, &growth{Reservation: limits.Reservation{
			Ref: ref, UID: object.UID, Base: object.ResourceVersion, Replicas: object.Replicas + 1 + w.Int64N(4), Expires: w.now.Add(requestLimit),
		}})
	case roll >= 20 && roll < 25 && exists:
		// Keeping the count stands for a write of the status.
		object.Replicas = w.Int64N(object.Replicas + 1)
		w.store(ref, object)
	case roll == 25 && exists:
		w.gone[object.UID] = true
		w.store(ref)
	case roll == 26 || roll == 27:
		w.now = w.now.Add(time.Duration(w.IntN(30)) * time.Second)
	case len(w.requests) > 0:
		if i := w.IntN(len(w.requests)); !w.advance(w.requests[i]) {
			w.requests = slices.Delete(w.requests, i, i+1)
		}
	}
}

// advance takes a request one step on, and reports whether it is still under way.
func (w *world) advance(g *growth) bool {
	switch g.step++; g.step {
	case 1:
		g.ledger, g.ledgerVersion = w.ledger, w.ledgerVersion
	case 2:
		if g.ledger.With(g.Reservation).Bound(w.cached()) > worldLimit {
			g.ledger = w.settle(g.ledger)
			return g.ledger.With(g.Reservation).Bound(w.live()) <= worldLimit
		}
	case 3:
		if g.ledgerVersion != w.ledgerVersion {
			g.step = 0
		} else if w.reserves {
			w.ledger, w.ledgerVersion = g.ledger.With(g.Reservation), w.ledgerVersion+1
		}
	default:
		// One in five fails after admission.
		if object, _ := w.find(g.Ref); object.ResourceVersion == g.Base && w.now.Before(g.Expires) && w.IntN(5) > 0 {
			w.store(g.Ref, limits.Scalable{Ref: g.Ref, UID: g.UID, Replicas: g.Replicas})
			w.grown++
		}
		return false
	}
	return true
}

func (w *world) settle(ledger limits.Ledger) limits.Ledger {
	return ledger.Settle(w.live(), w.now, func(uid types.UID) bool { return w.gone[uid] })
}

var _ = Describe("A ledger, under racing requests and stale views", func() {
	const seeds, steps = 400, 600

	It("keeps the sum within the limit, bounds it from any view, and gives back all room that is free", func() {
		var grown, atLimit int
		for seed := range uint64(seeds) {
			w := newWorld(seed, true)
			for step := range steps {
				w.step()
				if nodes, bound := w.nodes(), w.ledger.Bound(w.cached()); nodes > worldLimit || bound < nodes {
					Fail(fmt.Sprintf("seed %d, step %d: %d nodes, bounded by %d, with a limit of %d", seed, step, nodes, bound, worldLimit))
				} else if nodes == worldLimit {
					atLimit++
				}
			}
			w.now = w.now.Add(requestLimit)
			settled := w.settle(w.ledger)
			Expect(settled.Bound(w.live())).To(Equal(w.nodes()), "seed %d", seed)
			Expect(len(settled)).To(BeNumerically("<=", worldPools), "seed %d", seed)
			grown += w.grown
		}
		Expect(grown).To(BeNumerically(">", 10*seeds), "too little happened to prove anything")
		Expect(atLimit).To(BeNumerically(">", seeds), "the limit was hardly ever reached")
	})

	It("is needed: the same requests pass the limit if nothing is reserved", func() {
		var most int64
		for seed := range uint64(10) {
			w := newWorld(seed, false)
			for range steps {
				w.step()
				most = max(most, w.nodes())
			}
		}
		Expect(most).To(BeNumerically(">", worldLimit))
	})
})
