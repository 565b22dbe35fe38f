package reservations

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/encoding/digest"
)

const ledgerAnnotation = "tenancy.cluster.x-k8s.io/reservations"

// conflictBackoff ends within the webhook's timeout.
var conflictBackoff = wait.Backoff{Duration: time.Millisecond, Factor: 1.2, Jitter: 1, Steps: 36}

// clusterLease is unique because a namespace's name has no dot. A TenantCluster whose own name has one is never built,
// but may be stored and deleted, and must not get the name of another Lease.
func clusterLease(cluster client.ObjectKey) string {
	if strings.Contains(cluster.Name, ".") {
		return cluster.Namespace + ".invalid." + digest.Of(cluster.Name)
	}
	return cluster.Namespace + "." + cluster.Name
}

// quotaLease is no cluster's.
func quotaLease(namespace string) string { return namespace + ".tenant.quota" }

func (s *Store) lease(name string) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name}}
}

// read returns a Lease, which may not exist yet, and its ledger.
func read[Ledger any](ctx context.Context, s *Store, name string) (lease *coordinationv1.Lease, ledger Ledger, err error) {
	lease = s.lease(name)
	if err := s.live.Get(ctx, client.ObjectKeyFromObject(lease), lease); client.IgnoreNotFound(err) != nil {
		return nil, ledger, err
	}
	ledger, err = ledgerOf[Ledger](lease)
	return lease, ledger, err
}

func ledgerOf[Ledger any](lease *coordinationv1.Lease) (ledger Ledger, err error) {
	if text, found := lease.Annotations[ledgerAnnotation]; found {
		if err := json.Unmarshal([]byte(text), &ledger); err != nil {
			return ledger, fmt.Errorf("the Lease %s/%s cannot be read, and may be deleted: %w", lease.Namespace, lease.Name, err)
		}
	}
	return ledger, nil
}

// write stores a ledger in the Lease, and reports false if that is no longer the latest version.
func write[Ledger any](ctx context.Context, s *Store, lease *coordinationv1.Lease, ledger Ledger) (written bool, err error) {
	text, err := json.Marshal(ledger)
	if err != nil {
		return false, err
	}
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, ledgerAnnotation, string(text))
	if lease.ResourceVersion == "" {
		err = s.live.Create(ctx, lease)
	} else {
		err = s.live.Update(ctx, lease)
	}
	switch {
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
		return false, nil
	case err != nil:
		return false, err
	}
	lease.ManagedFields = nil // An update without them keeps them.
	s.lastWritten.Add(lease.Name, lease)
	return true, nil
}

// guess returns a Lease as this replica last wrote it, or else as one that does not exist. That saves a read, and is
// safe to base a write on, which fails if the guess was wrong. Nothing else may be decided from it.
func (s *Store) guess(name string) *coordinationv1.Lease {
	if lease, found := s.lastWritten.Get(name); found {
		return lease.(*coordinationv1.Lease).DeepCopy()
	}
	return s.lease(name)
}

// update lets edit change a Lease's ledger, and writes it if edit says so. It starts again if another writer came between.
func update[Ledger any](ctx context.Context, s *Store, name string, edit func(*Ledger) (write bool, err error)) error {
	err := wait.ExponentialBackoffWithContext(ctx, conflictBackoff, func(ctx context.Context) (bool, error) {
		lease, ledger, err := read[Ledger](ctx, s, name)
		if err != nil {
			return true, err
		}
		if changed, err := edit(&ledger); err != nil || !changed {
			return true, err
		}
		return write(ctx, s, lease, ledger)
	})
	if err != nil {
		return fmt.Errorf("reserving room in the Lease %s/%s: %w", s.namespace, name, err)
	}
	return nil
}
