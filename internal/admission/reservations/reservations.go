// Package reservations keeps the ledgers of admitted growth in Leases: one a cluster, and one for each namespace that
// has a quota. A Lease's resourceVersion puts the decisions of all webhook replicas in one order.
// It imports digest, limits and observe.
//
// # A cluster's Lease
//
// The Lease is written even while there is no limit, since one may be set before the request ends. A dry run reserves nothing. A
// replica writes on the version that it last wrote, and reads the Lease only if that write fails or it would refuse.
//
// The ledger keeps each object's last admitted count, and the version that the request was based on. The webhook adds these
// reservations to the replicas in its cache. A stale cache can then only overcount, so the webhook admits from its cache, and
// lists the objects live only before it would refuse. A paused MachineDeployment counts its MachineSets, which no Lease records,
// so one live list first checks that the cache has their latest versions.
//
// # A namespace's Lease
//
// A quota uses the same ledger once for each resource, with each object's replicas multiplied by its capacity. The capacity is an
// annotation on the group, so a change of machine type is a write that the webhook sees and the group's resourceVersion guards.
//
// The namespace's Lease is written after the cluster's. If the quota refuses, the cluster's reservation is taken back. The quotas
// are read between the two writes, so a request that found no quota is in its cluster's Lease, where a new quota looks before it
// is Ready. No lock spans both Leases, and a limit never depends on whether there is a quota.
//
// To stay small, this ledger drops what a view has shown, and records that view's resourceVersion of each kind. A replica whose
// cache is behind those reads live. Before a refusal, the namespace is listed live, once for all requests that are waiting. A
// capped cluster is woken by the quota's status, which changes with the use.
package reservations

import (
	"context"
	"errors"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/clock"
	"k8s.io/utils/keymutex"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

const (
	// lifetime is longer than the 60 seconds that an API server gives a request by default.
	lifetime = 65 * time.Second
	// slack is how many entries that are no longer needed a ledger may have before they are cleared.
	slack = 16
	// webhookTimeout is how long the API server waits for an answer.
	webhookTimeout = 10 * time.Second
	// rememberedLeases is how many Leases a replica can write without reading them first.
	rememberedLeases = 4096
)

// Cache is a view of the objects that may be stale. The manager's is the store.
type Cache interface {
	observe.Reader
	// Gone reports whether the object was lately seen to be deleted.
	Gone(uid types.UID) bool
}

// Store holds the ledgers of all clusters and quotas.
type Store struct {
	live      client.Client
	cache     Cache
	namespace string
	clock     clock.PassiveClock
	// The locks only save the requests of one replica from conflicting with each other. A cluster's is taken first.
	clusterLocks, quotaLocks keymutex.KeyMutex
	// lastViews has each namespace's latest liveView, for as long as a request that is older may be waiting.
	lastViews *utilcache.Expiring
	// lastWritten has Leases by name.
	lastWritten *lru.Cache
}

// NewStore keeps its Leases in the namespace.
func NewStore(live client.Client, cache Cache, namespace string, clock clock.PassiveClock) *Store {
	return &Store{
		live: live, cache: cache, namespace: namespace, clock: clock,
		clusterLocks: keymutex.NewHashed(1024), quotaLocks: keymutex.NewHashed(256), lastViews: utilcache.NewExpiring(),
		lastWritten: lru.New(rememberedLeases),
	}
}

// Request asks for room.
type Request struct {
	// UID is that of the admission request.
	UID     types.UID
	Cluster client.ObjectKey
	Limit   limits.Limit
	// Object is as it would be. Its resourceVersion is the one that the request is based on, and empty for a create.
	Object limits.Scalable
	// Old is what the object counts as before the request.
	Old limits.Scalable
	// Cached is any earlier view of the cluster.
	Cached []limits.Scalable
	DryRun bool
	// Force records the growth whether or not it fits.
	Force bool
}

// Refusal is growth that does not fit.
type Refusal struct {
	// Has counts the growth that others were admitted to, and Needs adds this request's. Both are the cluster's nodes.
	Has, Needs int64
	// Quota is set in place of those if it is a quota that has no room.
	Quota *limits.Shortage
}

// Reserve records the growth, or returns why it does not fit. Two Leases cannot be written at once, so the cluster's
// comes first, and is given back if a quota refuses.
func (s *Store) Reserve(ctx context.Context, request Request) (*Refusal, error) {
	name := clusterLease(request.Cluster)
	arrived := s.clock.Now()
	request.Cached = limits.WithLingering(request.Cached, arrived)
	s.clusterLocks.LockKey(name)
	defer s.clusterLocks.UnlockKey(name) //nolint:errcheck // A hashed mutex returns no error.

	wanted := limits.Reserve(request.Object, s.clock.Now().Add(lifetime).UTC().Truncate(time.Second)).AtLeast(request.Old)
	wanted.Request = request.UID
	before, refusal, err := s.reserveInCluster(ctx, name, wanted, request)
	if refusal != nil || err != nil {
		return refusal, err
	}

	shortage, err := s.reserveInQuota(ctx, wanted, request, arrived)
	if (shortage != nil || err != nil) && !request.DryRun {
		// The room is also given back if the request has timed out.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), webhookTimeout)
		defer cancel()
		err = errors.Join(err, update(ctx, s, name, func(ledger *limits.Ledger) (found bool, _ error) {
			*ledger, found = ledger.Without(wanted, before)
			return found, nil
		}))
	}
	if shortage == nil {
		return nil, err
	}
	return &Refusal{Quota: shortage}, err
}

// reserveInCluster writes the cluster's Lease, and returns its ledger as it was before.
func (s *Store) reserveInCluster(ctx context.Context, name string, wanted limits.Reservation, request Request) (before limits.Ledger, refusal *Refusal, err error) {
	lease := s.guess(name)
	before, err = ledgerOf[limits.Ledger](lease)
	if err == nil && !request.DryRun && request.fitsCached(before, wanted) && (!request.countsSets() || s.hasCurrentSets(ctx, request)) {
		// Whatever keeps this write from succeeding, the careful way below meets it again or gets past it.
		if written, _ := write(ctx, s, lease, before.With(wanted)); written {
			return before, nil, nil
		}
	}
	err = update(ctx, s, name, func(ledger *limits.Ledger) (write bool, err error) {
		before, refusal, err = s.checkLimit(ctx, *ledger, wanted, request)
		*ledger = before.With(wanted)
		return refusal == nil && !request.DryRun, err
	})
	return before, refusal, err
}

// isExempt is true of a request that the cluster's limit does not bound.
func (r Request) isExempt() bool {
	return r.Force || r.Limit.Nodes == nil || r.Object.Replicas <= r.Old.Replicas
}

// fitsCached is true if the cached view has room. With the ledger, a stale view can only count too much, so the objects
// are listed only before a refusal, or to clear the ledger.
func (r Request) fitsCached(ledger limits.Ledger, wanted limits.Reservation) bool {
	return (r.isExempt() || r.Limit.Allows(ledger.With(wanted).Bound(r.Cached))) && len(ledger) <= len(r.Cached)+slack
}

// countsSets is true if the answer depends on MachineSets, of which a stale view may count too little.
func (r Request) countsSets() bool { return !r.isExempt() && limits.AnyPaused(r.Cached) }

// hasCurrentSets reports whether the cached view is known to have the latest version of each MachineSet.
func (s *Store) hasCurrentSets(ctx context.Context, request Request) bool {
	live, err := observe.MachineSetVersions(ctx, s.live, request.Cluster)
	cached := map[types.UID]string{}
	for _, object := range request.Cached {
		if object.Kind == limits.KindMachineSet {
			cached[object.UID] = object.ResourceVersion
		}
	}
	return err == nil && maps.Equal(live, cached)
}

// checkLimit returns the ledger, settled if that was needed, and why the growth does not fit the cluster's limit.
func (s *Store) checkLimit(ctx context.Context, ledger limits.Ledger, wanted limits.Reservation, request Request) (limits.Ledger, *Refusal, error) {
	if request.fitsCached(ledger, wanted) && !request.countsSets() {
		return ledger, nil, nil
	}
	now := s.clock.Now() // Before the read: a request may be stored after that, and expire before it returns.
	observed, err := observe.ReadMachines(ctx, s.live, request.Cluster.Namespace, request.Cluster.Name)
	if err != nil {
		return nil, nil, err
	}
	live := limits.WithLingering(observed.Scalables(), now)
	ledger = ledger.Settle(live, now, s.cache.Gone)
	if needs := ledger.With(wanted).Bound(live); !request.isExempt() && !request.Limit.Allows(needs) && limits.Adds(live, request.Object) {
		return ledger, &Refusal{Has: ledger.Bound(live), Needs: needs}, nil
	}
	return ledger, nil, nil
}

// Forget deletes a cluster's ledger.
func (s *Store) Forget(ctx context.Context, cluster client.ObjectKey) error {
	s.lastWritten.Remove(clusterLease(cluster))
	return client.IgnoreNotFound(s.live.Delete(ctx, s.lease(clusterLease(cluster))))
}
