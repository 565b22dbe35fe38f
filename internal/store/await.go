package store

import (
	"context"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Await returns once reads show a write to a built object, given the API server's answer. Without it, the next
// reconcile would often plan the same write again.
func (s *Store) Await(ctx context.Context, written client.Object) error {
	kind, err := s.live.GroupVersionKindFor(written)
	if err != nil {
		return err
	}
	return poll(ctx, func(ctx context.Context) (bool, error) {
		w, err := s.watch(ctx, kind)
		return err == nil && reached(w.GetStore().LastStoreSyncResourceVersion(), written), err
	})
}

// AwaitChange reports whether reads come to show something other than this version of the object within two seconds.
// An object with no resourceVersion stands for its absence. It follows a delete, and a write that met a conflict.
func (s *Store) AwaitChange(ctx context.Context, stale client.Object) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return poll(ctx, func(ctx context.Context) (bool, error) {
		seen, err := s.version(ctx, stale)
		return seen != stale.GetResourceVersion(), err
	}) == nil
}

func (s *Store) version(ctx context.Context, of client.Object) (string, error) {
	kind, err := s.live.GroupVersionKindFor(of)
	if err != nil {
		return "", err
	}
	if isOwn(kind) {
		seen := reflect.New(reflect.TypeOf(of).Elem()).Interface().(client.Object)
		err := s.own.Get(ctx, client.ObjectKeyFromObject(of), seen, client.UnsafeDisableDeepCopy)
		return seen.GetResourceVersion(), client.IgnoreNotFound(err)
	}
	w, err := s.watch(ctx, kind)
	if err != nil {
		return "", err
	}
	if seen := w.get(client.ObjectKeyFromObject(of)); seen != nil {
		return seen.ResourceVersion, nil
	}
	return "", nil
}

func reached(seen string, written client.Object) bool {
	order, err := resourceversion.CompareResourceVersion(seen, written.GetResourceVersion())
	return err == nil && order >= 0
}

// poll reads memory only.
func poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, 30*time.Second, true, done)
}
