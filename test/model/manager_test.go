package model

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/apply"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// retryFailed is longer than the controller's own interval, since a day of retries would take too long to simulate.
const retryFailed = 30 * time.Minute

// noSources is never read: the model's profiles have no add-ons.
var noSources = &observe.Sources{}

// manager is all that a restart loses. Its reconciles call the stages in the order in which the controllers do.
type manager struct {
	cache    *cache
	webhooks handlers
	// queue and stalls are by the name of a profile or a cluster, and unresponsive by that of a profile.
	queue        map[string]lastReconcile
	stalls       map[string]*stall.Error
	unresponsive map[string]*turns.UnresponsiveClusters
	// retries counts the reconciles that found their view stale, and so run again.
	retries int
}

// lastReconcile says when an object is reconciled again: when what it saw has changed, or at a time.
type lastReconcile struct {
	saw     fingerprint
	requeue time.Time
}

type fingerprint uint64

func (f *fingerprint) add(n int) { *f = (*f ^ fingerprint(n)) * 1099511628211 }

func (w *world) startManager() {
	cache := &cache{world: w}
	cache.view = cache.entries
	cache.catchUp(w.laggingKind) // A manager waits for its caches before it reconciles.
	w.manager = &manager{
		cache: cache, webhooks: w.registerWebhooks(cache),
		queue: map[string]lastReconcile{}, stalls: map[string]*stall.Error{}, unresponsive: map[string]*turns.UnresponsiveClusters{},
	}
}

// cache shows one kind, if the world has a lagging one, as it was a round ago.
type cache struct {
	view
	world *world
	// shown is the lagging kind's list in this round, and next that in the next one.
	shown, next []*entry
}

func (c *cache) entries(kind string) []*entry {
	if kind == c.world.laggingKind {
		return c.shown
	}
	return c.world.byKind[kind]
}

func (c *cache) advance() {
	c.shown = c.next
	c.next = c.world.byKind[c.world.laggingKind]
}

func (c *cache) catchUp(kind string) {
	if kind == c.world.laggingKind {
		c.advance()
		c.advance()
	}
}

func (c *cache) isBehind() bool { return !slices.Equal(c.shown, c.world.byKind[c.world.laggingKind]) }

func (c *cache) Gone(uid types.UID) bool { return c.world.deleted[uid] }

func (c *cache) Await(_ context.Context, written client.Object) error {
	c.catchUp(kindOf(written))
	return nil
}

func (c *cache) AwaitChange(_ context.Context, stale client.Object) bool {
	c.catchUp(kindOf(stale))
	if stored := c.world.server().stored(stale); stored != nil {
		return stored.GetResourceVersion() != stale.GetResourceVersion()
	}
	return stale.GetResourceVersion() != ""
}

func (w *world) isQueued(name string, sees fingerprint) bool {
	last := w.manager.queue[name]
	return last.saw != sees || (!last.requeue.IsZero() && !w.now.Before(last.requeue))
}

func (w *world) runManager() {
	w.manager.cache.advance()
	for _, e := range w.byKind[profileKind] {
		profile := typed[v1.TenantProfile](e)
		if sees := w.watchedByProfile(e); w.isQueued(profile.Name, sees) {
			w.manager.queue[profile.Name] = lastReconcile{saw: sees, requeue: w.reconcileProfile(profile.DeepCopy())}
		}
	}
	for _, e := range w.byKind[tenantKind] {
		if w.isQueued(e.cluster, w.watchedByCluster(e.cluster)) {
			w.reconcileCluster(e.cluster)
		}
	}
}

func (w *world) watchedByProfile(profile *entry) (f fingerprint) {
	f.add(int(profile.GetGeneration()))
	for _, e := range w.byKind[tenantKind] {
		if tenant := typed[v1.TenantCluster](e); tenant.Spec.Profile == profile.key.Name || snapshot.ReportedProfile(tenant) == profile.key.Name {
			f.add(e.version)
		}
	}
	return f
}

func (w *world) watchedByCluster(name string) (f fingerprint) {
	cache := w.manager.cache
	tenant := w.tenant(name)
	hasQuota := w.find(quotaKind, tenant.Namespace, quotaName) != nil
	for _, kind := range []string{tenantKind, clusterKind, controlPlaneKind, deploymentKind, poolKind, providerPoolKind, machineSetKind, machineKind, healthCheckKind, namespacedKind, quotaKind} {
		isShared := kind == namespacedKind || kind == quotaKind || (hasQuota && (kind == controlPlaneKind || kind == deploymentKind || kind == poolKind))
		for _, e := range cache.entries(kind) {
			if e.cluster == name || (isShared && e.key.Namespace == tenant.Namespace) {
				f.add(e.version)
			}
		}
	}
	for _, e := range cache.entries(profileKind) {
		if profile := typed[v1.TenantProfile](e); profile.Name == tenant.Spec.Profile {
			f.add(int(profile.Generation))
			f.add(int(profile.Status.ObservedGeneration))
			for _, stage := range profile.Status.Stages {
				f.add(int(crc32.ChecksumIEEE(fmt.Append(nil, stage.Revision, stage.Reached))))
			}
			if turns.Given(profile, tenant) != "" {
				f.add(e.version)
			}
		}
	}
	return f
}

// reconcileProfile stores the revision and hands out the turns. It returns when it must run again.
func (w *world) reconcileProfile(profile *v1.TenantProfile) time.Time {
	cache := w.manager.cache
	revision := must(observe.PresentRevision(quiet, noSources.For, profile)).Revision
	if w.find(revisionKind, "", revision.Name) == nil {
		w.put(revision.DeepCopy())
	}
	if w.manager.unresponsive[profile.Name] == nil {
		w.manager.unresponsive[profile.Name] = &turns.UnresponsiveClusters{}
	}
	in := must(pipeline.ReadFleet(quiet, cache, profile, must(observe.Tenants(quiet, cache, profile.Name, ""))))
	in.Revision = revision.Name
	in.Unresponsive = w.manager.unresponsive[profile.Name]
	in.Now = w.now
	fleet := turns.Grant(in)
	if next := status.Profile(profile, revision.Name, fleet, w.now); !equality.Semantic.DeepEqual(profile.Status, next) {
		profile.Status = next
		w.put(profile)
		cache.catchUp(profileKind)
	}
	return fleet.Recheck
}

func (w *world) reconcileCluster(name string) {
	delete(w.manager.queue, name)
	f := w.forecast(name)
	var applied apply.Result
	if f.Plan != nil && snapshot.PauseReason(f.Inputs.Tenant, f.Observed.Cluster) == "" {
		if f.Choice.DropsRequest && f.Inputs.Tenant.Annotations[v1.TurnAnnotation] == v1.TurnNow {
			tenant := w.tenant(name).DeepCopy()
			delete(tenant.Annotations, v1.TurnAnnotation)
			w.put(tenant)
		}
		applied = must(apply.Run(quiet, w.server(), w.manager.cache, f.Inputs.Tenant, f.Observed.Cluster, f.Writes()))
	}
	hasWritten := len(applied.Done) > 0
	if applied.Stale {
		w.manager.retries++
		return
	}
	if hasWritten && len(applied.Failures) == 0 && f.Observed.Cluster == nil {
		// The new Cluster's event comes long before any machine boots.
		w.reconcileCluster(name)
		return
	}
	if hasWritten {
		f = w.forecast(name)
	}
	inspection := f.Inputs.Groups.Inspection
	if f.Disruption() == pipeline.AtRest {
		inspection = nil
	}
	next := status.Compute(status.Input{
		Inputs: f.Inputs, Observed: f.Observed, Choice: f.Choice, Step: f.Step, Desired: f.Desired, Live: f.Live, Plan: f.Plan, Stall: f.Stall,
		Failures: applied.Failures, Inspection: inspection,
	}, w.now)
	// The watches report the controller's own writes too. To save a third of the time, the model runs it again only where
	// it has more to write, or where a turn or a soak may go by the new status.
	runsAgain := hasWritten && f.Plan != nil && len(f.Plan.Steps) > 0
	if tenant := w.tenant(name).DeepCopy(); !equality.Semantic.DeepEqual(tenant.Status, next) {
		runsAgain = runsAgain || next.Rollout != v1.ClusterRolloutStatus{Target: next.Rollout.Target, State: v1.RolloutUpToDate}
		tenant.Status = next
		w.put(tenant)
		w.traceStatus(tenant)
	}
	requeue := f.Choice.Recheck
	if len(applied.Failures) > 0 {
		requeue = turns.Earliest(requeue, w.now.Add(retryFailed))
	}
	if !runsAgain {
		w.manager.queue[name] = lastReconcile{saw: w.watchedByCluster(name), requeue: requeue}
	}
	w.manager.stalls[name] = f.Stall
}

// inspect takes no time, and is always right. It is nil if nothing is found.
func (w *world) inspect(name string) *snapshot.Inspection {
	seen := &snapshot.Inspection{At: w.now}
	if w.clusters[name].blocksDrains {
		seen.Budgets = []string{"a budget"}
	}
	if w.clusters[name].blocksWaking {
		seen.Webhooks = []string{"a webhook"}
	}
	if !seen.HasFindings() {
		return nil
	}
	return seen
}

func (w *world) forecast(name string) *pipeline.Forecast {
	w.forecasts++
	tenant := w.tenant(name).DeepCopy()
	f := must(pipeline.Observe(quiet, w.manager.cache, tenant, w.now))
	if f.Observed.Initialized() && snapshot.IsManaged(f.Observed.Cluster, name) && !snapshot.WasInitialized(tenant) {
		metav1.SetMetaDataAnnotation(&tenant.ObjectMeta, v1.InitializedAnnotation, "true")
		w.put(tenant.DeepCopy())
	}
	f.Server = w.server()
	f.Inputs.Groups.Inspection = w.inspect(name)
	utilruntime.Must(f.Decide(quiet, w.manager.cache, noSources))
	return f
}
