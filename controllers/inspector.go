package controllers

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/workload"
)

// inspectionPatience is how long a cluster waits for its inspection before it goes on without. It is less than the
// silence after which a rollout passes a cluster over.
const inspectionPatience = workload.Timeout + 5*time.Second

// Inspector looks inside workload clusters, with workers of its own, so that no reconcile waits for a tenant's API server.
// It remembers what it saw until the cluster is at rest.
//
// A plan that starts to replace machines waits for its inspection, for at most inspectionPatience, and the cluster's other edits
// wait with it. A plan that starts a sleep waits until the inspection ends.
type Inspector struct {
	Clients
	queue                     queue
	urgentSlots, waitingSlots slots

	mutex    sync.Mutex
	wake     func(client.ObjectKey)
	clusters map[client.ObjectKey]*inspected
}

type inspected struct {
	last *snapshot.Inspection
	// asked is zero unless an inspection is queued or running. It is urgent unless the cluster only waits for a turn.
	asked    time.Time
	isUrgent bool
}

// inspectionState is what a reconcile needs to know of its cluster's inspections.
type inspectionState struct {
	// report is nil unless the status is to have the condition Drainable.
	report *snapshot.Inspection
	// isAwaited is true while only repairs may be written, and no status. So a finding is there before a machine goes,
	// and in the first report by which the profile orders its turns.
	isAwaited bool
	// reportsFirst is true if the plan takes machines, and there are findings that the status must have before that.
	reportsFirst bool
	// recheck is zero if no time changes this.
	recheck time.Time
}

// Setup adds the controller to a manager.
func (i *Inspector) Setup(mgr ctrl.Manager) error {
	const name = "inspection"
	i.clusters = map[client.ObjectKey]*inspected{}
	i.wake = func(client.ObjectKey) {}
	i.queue = newFairQueue(name, workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]())
	_, err := controller.New(name, mgr, controller.Options{
		Reconciler: i, MaxConcurrentReconciles: workloadWorkers,
		NewQueue: func(string, workqueue.TypedRateLimiter[ctrl.Request]) queue { return i.queue },
	})
	return err
}

// subscribe has a function called with each cluster whose inspection has ended.
func (i *Inspector) subscribe(wake func(client.ObjectKey)) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.wake = wake
}

// last is the cluster's last inspection, or nil.
func (i *Inspector) last(tenant *v1.TenantCluster) *snapshot.Inspection {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	key := client.ObjectKeyFromObject(tenant)
	if reported := snapshot.ReportedInspection(tenant); reported != nil && i.clusters[key] == nil {
		i.clusters[key] = &inspected{last: reported}
	}
	return cmp.Or(i.clusters[key], &inspected{}).last
}

func (i *Inspector) forget(key client.ObjectKey) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	delete(i.clusters, key)
}

// follow asks for the inspection that a forecast needs, if that is due.
func (i *Inspector) follow(f *pipeline.Forecast) inspectionState {
	key := client.ObjectKeyFromObject(f.Inputs.Tenant)
	disruption := f.Disruption()
	if disruption == pipeline.AtRest {
		i.forget(key)
		return inspectionState{}
	}

	now := i.now()
	last := f.Inputs.Groups.Inspection
	state := inspectionState{report: last, reportsFirst: disruption >= pipeline.AboutToReplace && last.HasFindings()}
	if next := disruption.NextInspection(last, now); next.IsZero() || now.Before(next) {
		state.recheck = next
		return state
	}

	giveUp := i.ask(key, last, disruption > pipeline.WaitsToReplace).Add(inspectionPatience)
	switch {
	case disruption == pipeline.AboutToSleep:
		return inspectionState{isAwaited: true} // A cluster that cannot wake is worse than a late sleep.
	case disruption != pipeline.UnderWay && now.Before(giveUp):
		return inspectionState{isAwaited: true, recheck: giveUp}
	}
	return state
}

// ask queues an inspection, unless one has ended since the caller read the last. It returns since when one has been asked for.
func (i *Inspector) ask(key client.ObjectKey, last *snapshot.Inspection, isUrgent bool) time.Time {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	cluster := cmp.Or(i.clusters[key], &inspected{})
	i.clusters[key] = cluster
	if cluster.last != last {
		return i.now() // Its end has woken the cluster.
	}
	if cluster.asked.IsZero() || (isUrgent && !cluster.isUrgent) {
		cluster.asked = i.now()
		cluster.isUrgent = isUrgent
		priority := handler.LowPriority
		if isUrgent {
			priority = 0
		}
		add(i.queue, key.Namespace, key.Name, priority)
	}
	return cluster.asked
}

// Reconcile implements reconcile.Reconciler.
func (i *Inspector) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	i.mutex.Lock()
	before := *cmp.Or(i.clusters[req.NamespacedName], &inspected{})
	i.mutex.Unlock()
	if before.asked.IsZero() {
		return ctrl.Result{}, nil
	}
	// A team's urgent inspections do not queue behind those of its clusters that wait, which may be thousands.
	slots := &i.waitingSlots
	retry := 2 * time.Second
	if before.isUrgent {
		slots = &i.urgentSlots
		retry = retrySlot
	}
	return slots.run(req.NamespacedName, retry, func() (ctrl.Result, error) {
		seen := i.inspect(ctx, req.NamespacedName, before.last)
		i.mutex.Lock()
		defer i.mutex.Unlock()
		if cluster := i.clusters[req.NamespacedName]; cluster != nil && !errors.Is(ctx.Err(), context.Canceled) {
			*cluster = inspected{last: seen}
			i.wake(req.NamespacedName)
		}
		return ctrl.Result{}, nil
	})
}

// inspect keeps an earlier finding that it could not check again. last may be nil.
func (i *Inspector) inspect(ctx context.Context, key client.ObjectKey, last *snapshot.Inspection) *snapshot.Inspection {
	seen := *cmp.Or(last, &snapshot.Inspection{})
	seen.Failure = ""
	if err := i.look(ctx, key, &seen); err != nil {
		seen.Failure = err.Error()
	}
	seen.At = i.now()
	return &seen
}

func (i *Inspector) look(ctx context.Context, key client.ObjectKey, seen *snapshot.Inspection) error {
	cluster, err := i.connect(ctx, key)
	if err != nil {
		return err
	}
	defer cluster.Close()
	webhooks, errWebhooks := cluster.BlockingWebhooks(ctx)
	if errWebhooks == nil || len(webhooks) > 0 {
		seen.Webhooks = webhooks
	}
	budgets, errBudgets := cluster.BlockingBudgets(ctx)
	if errBudgets == nil || len(budgets) > 0 {
		seen.Budgets = budgets
	}
	return cmp.Or(errWebhooks, errBudgets)
}
