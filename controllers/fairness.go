package controllers

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// firstOfNamespace is the priority of a request whose namespace has no other in the queue.
const firstOfNamespace = 1

// fairQueue keeps a namespace with a backlog from delaying the others: each one's first request goes ahead of it.
type fairQueue struct {
	priorityqueue.PriorityQueue[ctrl.Request]

	mutex sync.Mutex
	// queued are, by namespace, the clusters that are due now at normal priority or above.
	queued map[string]sets.Set[string]
}

func newFairQueue(name string, limiter workqueue.TypedRateLimiter[ctrl.Request]) queue {
	return &fairQueue{
		PriorityQueue: priorityqueue.New(name, func(o *priorityqueue.Opts[ctrl.Request]) { o.RateLimiter = limiter }),
		queued:        map[string]sets.Set[string]{},
	}
}

// Add implements workqueue.TypedInterface.
func (q *fairQueue) Add(request ctrl.Request) { q.AddWithOpts(priorityqueue.AddOpts{}, request) }

// AddWithOpts implements priorityqueue.PriorityQueue.
func (q *fairQueue) AddWithOpts(options priorityqueue.AddOpts, requests ...ctrl.Request) {
	priority := min(0, ptr.Deref(options.Priority, 0)) // A requeue comes with the priority that it had.
	for _, request := range requests {
		options.Priority = &priority
		if priority == 0 && options.After == 0 && !options.RateLimited && q.isFirst(request) {
			options.Priority = new(firstOfNamespace)
		}
		q.PriorityQueue.AddWithOpts(options, request)
	}
}

func (q *fairQueue) isFirst(request ctrl.Request) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	others := q.queued[request.Namespace]
	if others == nil {
		q.queued[request.Namespace] = sets.New(request.Name)
		return true
	}
	others.Insert(request.Name)
	return false
}

// GetWithPriority implements priorityqueue.PriorityQueue.
func (q *fairQueue) GetWithPriority() (ctrl.Request, int, bool) {
	request, priority, shutdown := q.PriorityQueue.GetWithPriority()
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.queued[request.Namespace].Delete(request.Name)) == 0 {
		delete(q.queued, request.Namespace)
	}
	return request, priority, shutdown
}

// wideGroups is how many groups of machines make a cluster's reconcile long enough to be rationed.
const wideGroups = 30

// wideClusters lets each namespace reconcile one wide cluster at a time, and all of them together use half the workers.
type wideClusters struct {
	max int

	mutex sync.Mutex
	// requeue is set once the controller has its queue.
	requeue func(types.NamespacedName)
	running sets.Set[string]
	waiting []types.NamespacedName
}

// enter reports whether the cluster may be reconciled now. If not, it is queued again when another has finished.
func (w *wideClusters) enter(tenant *v1.TenantCluster) (release func(), mayRun bool) {
	if snapshot.MaxWorkerGroups(tenant) < wideGroups {
		return func() {}, true
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if key := client.ObjectKeyFromObject(tenant); w.running.Has(key.Namespace) || len(w.running) >= w.max {
		if !slices.Contains(w.waiting, key) {
			w.waiting = append(w.waiting, key)
		}
		return nil, false
	}
	w.running.Insert(tenant.Namespace)
	return func() { w.leave(tenant.Namespace) }, true
}

func (w *wideClusters) leave(namespace string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.running.Delete(namespace)
	for _, key := range w.waiting {
		w.requeue(key)
	}
	w.waiting = nil
}
