package controllers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenantry-io/tenantry/internal/store"
)

// Clients are how a reconciler reaches the API server.
type Clients struct {
	// Client is not cached.
	Client client.Client
	Cache  *store.Store
	Clock  clock.PassiveClock
}

func (c Clients) now() time.Time { return c.Clock.Now() }

// requeueAt waits for a time with one requeue. The zero time asks for none.
func (c Clients) requeueAt(at time.Time) ctrl.Result {
	if at.IsZero() {
		return ctrl.Result{}
	}
	return ctrl.Result{RequeueAfter: max(time.Millisecond, at.Sub(c.now()))}
}

// editMetadata patches the object, which must not be the cache's own, if the edit changes its annotations or finalizers.
func (c Clients) editMetadata(ctx context.Context, object client.Object, edit func()) error {
	annotations := maps.Clone(object.GetAnnotations())
	finalizers := slices.Clone(object.GetFinalizers())
	edit()
	if maps.Equal(annotations, object.GetAnnotations()) && slices.Equal(finalizers, object.GetFinalizers()) {
		return nil
	}
	before := object.DeepCopyObject().(client.Object)
	before.SetAnnotations(annotations)
	before.SetFinalizers(finalizers)
	err := c.Client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	if err == nil && len(object.GetFinalizers()) < len(finalizers) {
		log.FromContext(ctx).Info("Removed a finalizer", "object", describe(object), "before", finalizers)
	}
	return c.settle(ctx, "patching the metadata of", before, err)
}

// setStatus writes the status, through the pointer into the object, if it differs.
func setStatus[T any](ctx context.Context, c Clients, object client.Object, status *T, to T) error {
	if equality.Semantic.DeepEqual(*status, to) {
		return nil
	}
	before := object.DeepCopyObject().(client.Object)
	*status = to
	return c.settle(ctx, "updating the status of", before, c.Client.Status().Update(ctx, object))
}

// delete carries the version, so that a pause or a move that the cache has not seen yet stops it.
func (c Clients) delete(ctx context.Context, object client.Object, reason string) error {
	err := c.Client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())})
	if err == nil {
		log.FromContext(ctx).Info("Deleted an object", "object", describe(object), "reason", reason)
	}
	return c.settle(ctx, "deleting", object, err)
}

// settle waits for the cache to get past the version that a write was based on. The write was guarded by that
// version, so the next one is the write itself, or whatever came between.
// A conflict that no change of the object explains, such as a webhook's, is an error like any other.
func (c Clients) settle(ctx context.Context, doing string, based client.Object, err error) error {
	if err == nil {
		c.Cache.AwaitChange(ctx, based)
		return nil
	}
	if (apierrors.IsConflict(err) || apierrors.IsNotFound(err)) && c.Cache.AwaitChange(ctx, based) {
		return errStale
	}
	return fmt.Errorf("%s %s: %w", doing, describe(based), err)
}

func describe(object client.Object) string {
	return cmp.Or(object.GetObjectKind().GroupVersionKind().Kind, reflect.TypeOf(object).Elem().Name()) + " " + object.GetName()
}
