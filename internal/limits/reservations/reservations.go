// Package reservations keeps each cluster's ledger of admitted growth in a Lease, whose resourceVersion puts the
// decisions of all webhook replicas in one order. It imports limits, observe and the store.
package reservations

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/limits"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/store"
)

const (
	ledgerAnnotation = "tenancy.cluster.x-k8s.io/reservations"
	// lifetime is longer than the 60 seconds that an API server gives a request by default.
	lifetime = 65 * time.Second
	// slack is how far a ledger may outgrow its cluster before the entries of deleted objects are cleared.
	slack = 16
)

// conflictBackoff ends within the webhook's timeout.
var conflictBackoff = wait.Backoff{Duration: time.Millisecond, Factor: 1.2, Jitter: 1, Steps: 36}

// Book holds the ledgers of all clusters.
type Book struct {
	live      client.Client
	cache     *store.Store
	namespace string
	clock     clock.PassiveClock
	// locks only saves the requests of one replica from conflicting with each other.
	locks keymutex.KeyMutex
}

// NewBook keeps its Leases in the namespace.
func NewBook(live client.Client, cache *store.Store, namespace string, clock clock.PassiveClock) *Book {
	return &Book{live: live, cache: cache, namespace: namespace, clock: clock, locks: keymutex.NewHashed(1024)}
}

// Request asks for room.
type Request struct {
	Cluster client.ObjectKey
	Limit   limits.Limit
	// Object is as it would be. Its resourceVersion is the one that the request is based on, and empty for a create.
	Object limits.Scalable
	// Cached is any earlier view of the cluster.
	Cached []limits.Scalable
	DryRun bool
	// Force records the growth whether or not it fits.
	Force bool
}

// Refusal is growth that does not fit.
type Refusal struct {
	// Has counts the growth that others were admitted to, and Needs adds this request's.
	Has, Needs int64
}

// Reserve records the growth, or returns why it does not fit.
func (b *Book) Reserve(ctx context.Context, request Request) (*Refusal, error) {
	name := leaseName(request.Cluster)
	b.locks.LockKey(name)
	defer b.locks.UnlockKey(name) //nolint:errcheck // A hashed mutex returns no error.
	var refusal *Refusal
	err := wait.ExponentialBackoffWithContext(ctx, conflictBackoff, func(ctx context.Context) (done bool, err error) {
		if refusal, err = b.try(ctx, name, request); apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return nil, fmt.Errorf("reserving room in the Lease %s/%s: %w", b.namespace, name, err)
	}
	return refusal, nil
}

func (b *Book) try(ctx context.Context, name string, request Request) (*Refusal, error) {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: b.namespace, Name: name}}
	if err := b.live.Get(ctx, client.ObjectKeyFromObject(lease), lease); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	var ledger limits.Ledger
	if text, found := lease.Annotations[ledgerAnnotation]; found {
		if err := json.Unmarshal([]byte(text), &ledger); err != nil {
			return nil, fmt.Errorf("the Lease %s/%s cannot be read, and may be deleted: %w", b.namespace, name, err)
		}
	}
	now, object := b.clock.Now(), request.Object
	wanted := limits.Reservation{Ref: object.Ref, UID: object.UID, Base: object.ResourceVersion, Replicas: object.Replicas, Expires: now.Add(lifetime).UTC().Truncate(time.Second)}

	// With the ledger, a stale view can only count too much, so the objects are listed only before a refusal. But a
	// paused MachineDeployment counts its MachineSets, which are in no ledger.
	paused := slices.ContainsFunc(request.Cached, func(s limits.Scalable) bool { return s.Paused })
	fits := request.Force || (!paused && request.Limit.Allows(ledger.With(wanted).Bound(request.Cached)))
	if !fits || len(ledger) > len(request.Cached)+slack {
		observed, err := observe.ReadMachines(ctx, b.live, request.Cluster.Namespace, request.Cluster.Name)
		if err != nil {
			return nil, err
		}
		live := observed.Scalables()
		ledger = ledger.Settle(live, now, b.cache.Gone)
		if needs := ledger.With(wanted).Bound(live); !request.Force && !request.Limit.Allows(needs) && limits.Adds(live, object) {
			return &Refusal{Has: ledger.Bound(live), Needs: needs}, nil
		}
	}
	if request.DryRun {
		return nil, nil
	}
	text, err := json.Marshal(ledger.With(wanted))
	if err != nil {
		return nil, err
	}
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, ledgerAnnotation, string(text))
	if lease.ResourceVersion == "" {
		return nil, b.live.Create(ctx, lease)
	}
	return nil, b.live.Update(ctx, lease)
}

// Forget deletes a cluster's ledger.
func (b *Book) Forget(ctx context.Context, cluster client.ObjectKey) error {
	return client.IgnoreNotFound(b.live.Delete(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: b.namespace, Name: leaseName(cluster)}}))
}

// leaseName is unique because a namespace's name has no dot.
func leaseName(cluster client.ObjectKey) string { return cluster.Namespace + "." + cluster.Name }
