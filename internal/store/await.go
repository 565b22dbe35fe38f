package store

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Await returns once reads show a write, of which the object is the API server's answer. Without it, the next
// reconcile would often plan the same write again.
func (s *Store) Await(ctx context.Context, written client.Object) error {
	kind, err := s.live.GroupVersionKindFor(written)
	if err != nil {
		return err
	}
	seen := written.DeepCopyObject().(client.Object)
	return poll(ctx, func(ctx context.Context) (bool, error) {
		if isOwn(kind) {
			err := s.own.Get(ctx, client.ObjectKeyFromObject(written), seen, client.UnsafeDisableDeepCopy)
			return apierrors.IsNotFound(err) || reached(seen.GetResourceVersion(), written), client.IgnoreNotFound(err)
		}
		w, err := s.watch(ctx, kind)
		return err == nil && reached(w.GetStore().LastStoreSyncResourceVersion(), written), err
	})
}

// AwaitDeletion returns once reads show that the object has gone or is going.
func (s *Store) AwaitDeletion(ctx context.Context, deleted client.Object) error {
	kind, err := s.live.GroupVersionKindFor(deleted)
	if err != nil {
		return err
	}
	return poll(ctx, func(ctx context.Context) (bool, error) {
		w, err := s.watch(ctx, kind)
		if err != nil {
			return false, err
		}
		seen := w.get(client.ObjectKeyFromObject(deleted))
		return seen == nil || seen.UID != deleted.GetUID() || seen.DeletionTimestamp != nil, nil
	})
}

func reached(seen string, written client.Object) bool {
	order, err := resourceversion.CompareResourceVersion(seen, written.GetResourceVersion())
	return err == nil && order >= 0
}

// poll reads memory only.
func poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, 30*time.Second, true, done)
}
