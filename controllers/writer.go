package controllers

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/store"
)

// Clients are how a reconciler reaches the API server.
type Clients struct {
	// Client is not cached.
	Client client.Client
	Cache  *store.Store
}

// errStale ends a reconcile whose reads were overtaken, by its own writes or another's. It is no failure.
var errStale = errors.New("an object has changed since it was read")

// finish turns errStale into another reconcile.
func finish(result ctrl.Result, err error) (ctrl.Result, error) {
	if errors.Is(err, errStale) {
		return ctrl.Result{RequeueAfter: time.Millisecond}, nil
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

// editMetadata patches the object, which must not be the cache's own, if the edit changes its annotations or finalizers.
func (c Clients) editMetadata(ctx context.Context, object client.Object, edit func()) error {
	annotations, finalizers := maps.Clone(object.GetAnnotations()), slices.Clone(object.GetFinalizers())
	edit()
	if maps.Equal(annotations, object.GetAnnotations()) && slices.Equal(finalizers, object.GetFinalizers()) {
		return nil
	}
	before := object.DeepCopyObject().(client.Object)
	before.SetAnnotations(annotations)
	before.SetFinalizers(finalizers)
	err := c.Client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	return c.settle(ctx, before, err)
}

// setStatus writes the status, through the pointer into the object, if it differs.
func setStatus[T any](ctx context.Context, c Clients, object client.Object, status *T, to T) error {
	if equality.Semantic.DeepEqual(*status, to) {
		return nil
	}
	before := object.DeepCopyObject().(client.Object)
	*status = to
	return c.settle(ctx, before, c.Client.Status().Update(ctx, object))
}

// delete carries the version, so that a pause or a move that the cache has not seen yet stops it.
func (c Clients) delete(ctx context.Context, object client.Object) error {
	err := c.Client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())})
	return c.settle(ctx, object, err)
}

// settle waits for the cache to get past the version that a write was based on. The write was guarded by that
// version, so the next one is the write itself, or whatever came between.
func (c Clients) settle(ctx context.Context, based client.Object, err error) error {
	stale := apierrors.IsConflict(err) || apierrors.IsNotFound(err)
	if err == nil || stale {
		c.Cache.AwaitChange(ctx, based)
	}
	if stale {
		return errStale
	}
	return err
}
