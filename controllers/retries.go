package controllers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// errStale ends a reconcile whose reads were overtaken, by its own writes or another's. It is no failure.
var errStale = errors.New("an object has changed since it was read")

// quickRetries is how many reconciles in a row may be overtaken before that counts as a failure.
const quickRetries = 20

// retries counts the reconciles in a row that ended in errStale. The zero value is ready for use.
type retries struct {
	mutex  sync.Mutex
	counts map[ctrl.Request]int
}

// finish turns errStale into another reconcile at once. If it lasts, it is logged and backed off from like any error.
func (r *retries) finish(ctx context.Context, req ctrl.Request, result ctrl.Result, err error) (ctrl.Result, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !errors.Is(err, errStale) {
		delete(r.counts, req)
		if err != nil {
			result = ctrl.Result{}
		}
		return result, err
	}
	if r.counts == nil {
		r.counts = map[ctrl.Request]int{}
	}
	r.counts[req]++
	if r.counts[req] > quickRetries {
		return ctrl.Result{}, fmt.Errorf("another writer has overtaken %d reconciles in a row: %w", r.counts[req], err)
	}
	log.FromContext(ctx).V(2).Info("Reading again")
	return ctrl.Result{RequeueAfter: time.Millisecond}, nil
}
