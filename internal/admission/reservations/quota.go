package reservations

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

// reserveInQuota follows the write of the cluster's Lease. So growth that finds no quota is in that Lease before the
// quota exists, and StartQuota waits for it.
func (s *Store) reserveInQuota(ctx context.Context, wanted limits.Reservation, request Request, arrived time.Time) (*limits.Shortage, error) {
	namespace := request.Cluster.Namespace
	quota, err := observe.ReadQuota(ctx, s.cache, namespace)
	// An object has a capacity only under a quota, which the cache may be yet to show.
	if err == nil && (len(quota) > 0 || request.Object.Capacity != nil) {
		quota, err = observe.ReadQuota(ctx, s.live, namespace)
	}
	if err != nil || len(quota) == 0 {
		return nil, err
	}
	if request.Force {
		quota = nil
	}

	s.quotaLocks.LockKey(namespace)
	defer s.quotaLocks.UnlockKey(namespace) //nolint:errcheck // A hashed mutex returns no error.
	wanted.Request = ""
	claim := limits.Claim{Cluster: request.Cluster.Name, Object: request.Object, Old: request.Old, Reservation: wanted}
	var shortage *limits.Shortage
	err = update(ctx, s, quotaLease(namespace), func(ledger *limits.SharedLedger) (write bool, err error) {
		*ledger, shortage, err = s.checkQuota(ctx, *ledger, quotaCheck{namespace, quota, claim, arrived})
		*ledger = ledger.With(claim)
		return shortage == nil && !request.DryRun, err
	})
	return shortage, err
}

// quotaCheck is one request's question to a namespace's ledger.
type quotaCheck struct {
	namespace string
	quota     limits.Quota
	claim     limits.Claim
	arrived   time.Time
}

// liveView is a view that was read from the API server, and when that began.
type liveView struct {
	limits.View
	begun time.Time
}

// checkQuota is checkLimit for a namespace.
func (s *Store) checkQuota(ctx context.Context, ledger limits.SharedLedger, c quotaCheck) (limits.SharedLedger, *limits.Shortage, error) {
	now := s.clock.Now()
	cached, err := observe.ReadView(ctx, s.cache, c.namespace)
	if err != nil {
		return ledger, nil, err
	}
	cached = cached.WithLingering(now)
	if all, _ := ledger.Count(now); all > slack && ledger.Covers(cached) {
		ledger = ledger.Compact(cached)
	}
	// No cache shows the outcome of a request that failed, or whose object has been deleted.
	if _, expired := ledger.Count(now); expired <= slack && ledger.Fits(cached, c.quota, c.claim) {
		return ledger, nil, nil
	}
	// What was read while this request waited is recent enough to refuse it, so a burst at a full quota shares its reads.
	if last, found := s.lastViews.Get(c.namespace); found && last.(liveView).begun.After(c.arrived) {
		view := last.(liveView)
		if shortage := ledger.Settle(view.View, view.begun, s.cache.Gone).Check(view.View, c.quota, c.claim); shortage != nil {
			return ledger, shortage, nil
		}
	}
	live, err := observe.ReadView(ctx, s.live, c.namespace)
	if err != nil {
		return ledger, nil, err
	}
	live = live.WithLingering(now)
	s.lastViews.Set(c.namespace, liveView{live, now}, webhookTimeout)
	ledger = ledger.Settle(live, now, s.cache.Gone)
	return ledger, ledger.Check(live, c.quota, c.claim), nil
}

// StartQuota reports whether all growth that was admitted without a namespace's quota has ended. If so, it has every
// later request count that growth.
func (s *Store) StartQuota(ctx context.Context, namespace string) (started bool, err error) {
	tenants, err := observe.ListTenants(ctx, s.live, client.InNamespace(namespace))
	if err != nil {
		return false, err
	}
	ledgers := map[string]limits.Ledger{}
	for _, tenant := range tenants {
		if _, ledgers[tenant.Name], err = read[limits.Ledger](ctx, s, clusterLease(client.ObjectKeyFromObject(tenant))); err != nil {
			return false, err
		}
	}

	s.quotaLocks.LockKey(namespace)
	defer s.quotaLocks.UnlockKey(namespace) //nolint:errcheck // A hashed mutex returns no error.
	err = update(ctx, s, quotaLease(namespace), func(shared *limits.SharedLedger) (bool, error) {
		now := s.clock.Now()
		live, err := observe.ReadView(ctx, s.live, namespace)
		if err != nil {
			return false, err
		}
		*shared = shared.Settle(live, now, s.cache.Gone)
		started = true
		for cluster, ledger := range ledgers {
			underWay := ledger.Settle(live.Clusters[cluster], now, s.cache.Gone).UnderWay()
			started = started && !slices.ContainsFunc(underWay, func(r limits.Reservation) bool { return !shared.Has(cluster, r) })
		}
		return started, nil
	})
	return started && err == nil, err
}

// EndQuota deletes a namespace's ledger, unless it has a quota.
func (s *Store) EndQuota(ctx context.Context, namespace string) error {
	lease := s.lease(quotaLease(namespace))
	if err := s.live.Get(ctx, client.ObjectKeyFromObject(lease), lease); err != nil {
		return client.IgnoreNotFound(err)
	}
	if quota, err := observe.ReadQuota(ctx, s.live, namespace); err != nil || len(quota) > 0 {
		return err
	}
	return client.IgnoreNotFound(s.live.Delete(ctx, lease, client.Preconditions{ResourceVersion: &lease.ResourceVersion}))
}
