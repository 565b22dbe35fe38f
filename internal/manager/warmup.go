package manager

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/controllers"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/store"
)

// warmUp fills, on every replica, the caches that the webhooks read, so that no request waits for a list.
type warmUp struct {
	cache   cache.Cache
	objects *store.Store
	sources *observe.Sources
	// namespaces are labelled once the caches are full.
	namespaces *controllers.Namespace
	done       atomic.Bool
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (w *warmUp) NeedLeaderElection() bool { return false }

// Start implements manager.Runnable. It outwaits a Cluster API that is still being installed.
func (w *warmUp) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := w.fill(ctx); err != nil {
			log.FromContext(ctx).Error(err, "Cannot fill the caches yet")
			return
		}
		if err := w.namespaces.LabelAll(ctx); err != nil {
			log.FromContext(ctx).Error(err, "Cannot label the namespaces yet")
			return
		}
		w.done.Store(true)
		wait.UntilWithContext(ctx, w.dropUnusedSources, time.Minute)
	}, time.Second)
	return nil
}

func (w *warmUp) fill(ctx context.Context) error {
	if err := w.objects.Watch(ctx, observe.CountedKinds()...); err != nil {
		return err
	}
	for _, kind := range []client.Object{&v1.TenantCluster{}, &v1.TenantProfile{}, &v1.NamespacedTenantProfile{}, &v1.TenantQuota{}, &v1.TenantProfileRevision{}, &corev1.Namespace{}} {
		if _, err := w.cache.GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

// dropUnusedSources ends the watches that only a deleted revision, cluster or namespace needed.
func (w *warmUp) dropUnusedSources(ctx context.Context) {
	users, err := observe.ReadSourceUsers(ctx, w.cache)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot tell which sources are in use")
		return
	}
	w.sources.Keep(users)
}

func (w *warmUp) check(*http.Request) error {
	if !w.done.Load() {
		return errors.New("the caches are being filled")
	}
	return nil
}
