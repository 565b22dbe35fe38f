package reservations

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const ledgerAnnotation = "tenancy.cluster.x-k8s.io/reservations"

// conflictBackoff ends within the webhook's timeout.
var conflictBackoff = wait.Backoff{Duration: time.Millisecond, Factor: 1.2, Jitter: 1, Steps: 36}

// clusterLease is unique because a namespace's name has no dot.
func clusterLease(cluster client.ObjectKey) string { return cluster.Namespace + "." + cluster.Name }

// quotaLease is no cluster's, because the name of a cluster that is built has no dot either.
func quotaLease(namespace string) string { return namespace + ".tenant.quota" }

func (b *Book) lease(name string) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: b.namespace, Name: name}}
}

// read returns a Lease, which may not exist yet, and its ledger.
func read[Ledger any](ctx context.Context, b *Book, name string) (lease *coordinationv1.Lease, ledger Ledger, err error) {
	lease = b.lease(name)
	if err := b.live.Get(ctx, client.ObjectKeyFromObject(lease), lease); client.IgnoreNotFound(err) != nil {
		return nil, ledger, err
	}
	if text, found := lease.Annotations[ledgerAnnotation]; found {
		if err := json.Unmarshal([]byte(text), &ledger); err != nil {
			return nil, ledger, fmt.Errorf("the Lease %s/%s cannot be read, and may be deleted: %w", b.namespace, name, err)
		}
	}
	return lease, ledger, nil
}

// update lets edit change a Lease's ledger, and writes it if edit says so. It starts again if another writer came between.
func update[Ledger any](ctx context.Context, b *Book, name string, edit func(*Ledger) (write bool, err error)) error {
	err := wait.ExponentialBackoffWithContext(ctx, conflictBackoff, func(ctx context.Context) (bool, error) {
		lease, ledger, err := read[Ledger](ctx, b, name)
		if err != nil {
			return true, err
		}
		if write, err := edit(&ledger); err != nil || !write {
			return true, err
		}
		text, err := json.Marshal(ledger)
		if err != nil {
			return true, err
		}
		metav1.SetMetaDataAnnotation(&lease.ObjectMeta, ledgerAnnotation, string(text))
		if lease.ResourceVersion == "" {
			err = b.live.Create(ctx, lease)
		} else {
			err = b.live.Update(ctx, lease)
		}
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return fmt.Errorf("reserving room in the Lease %s/%s: %w", b.namespace, name, err)
	}
	return nil
}
