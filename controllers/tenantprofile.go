package controllers

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// gather is how long the reports of a profile's clusters are collected for one write of its status.
const gather = 500 * time.Millisecond

// TenantProfile stores a profile's revisions and hands out its turns. Every manager of a split fleet runs it, on the
// whole fleet: each write is guarded by a resourceVersion, and they all come to the same result.
type TenantProfile struct {
	Clients
	// Sources are read for a profile that pins its add-ons' sources.
	Sources *observe.Sources

	retries retries
	// unresponsive are by profile. The controller has one worker.
	unresponsive map[string]*turns.UnresponsiveClusters
	// copied is, by profile, the last revision whose sources have been copied.
	copied map[string]types.UID
	events events.EventRecorder
}

// Reconcile implements reconcile.Reconciler. It also runs for a deleted profile, to clear its revisions.
func (r *TenantProfile) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	recheck, err := r.reconcile(ctx, req.Name)
	return r.retries.finish(ctx, req, r.requeueAt(recheck), err)
}

// reconcile returns when time alone calls for the next reconcile, or the zero time.
func (r *TenantProfile) reconcile(ctx context.Context, name string) (time.Time, error) {
	tenants, err := observe.Tenants(ctx, r.Cache, name, "")
	if err != nil {
		return time.Time{}, err
	}
	var current string
	var recheck time.Time
	profile := &v1.TenantProfile{}
	if err = r.Cache.Get(ctx, client.ObjectKey{Name: name}, profile); err == nil {
		current, recheck, err = r.publish(ctx, profile, tenants)
	} else if apierrors.IsNotFound(err) {
		delete(r.unresponsive, name)
		delete(r.copied, name)
		err = nil
	}
	if err != nil {
		return time.Time{}, err
	}
	named := []string{current}
	for _, stage := range profile.Spec.Rollout.Stages {
		named = append(named, stage.ApprovedRevision)
	}
	expiry, err := r.clearRevisions(ctx, name, named, tenants)
	return turns.Earliest(recheck, expiry), err
}

// publish stores the profile's present revision, whose name it returns, and hands out the turns.
func (r *TenantProfile) publish(ctx context.Context, profile *v1.TenantProfile, tenants []*v1.TenantCluster) (string, time.Time, error) {
	// A new cluster waits for the revision, so the finalizer comes first.
	if err := r.protect(ctx, profile, tenants); err != nil {
		return "", time.Time{}, err
	}
	present, err := observe.PresentRevision(ctx, r.Sources.For, profile)
	if err != nil {
		return "", time.Time{}, err
	}
	revision := present.Revision
	if err := r.storeRevision(ctx, revision); err != nil {
		return "", time.Time{}, err
	}
	if err := r.keepSources(ctx, profile, revision.Name); err != nil {
		return "", time.Time{}, err
	}

	in, err := pipeline.ReadFleet(ctx, r.Cache, profile, tenants)
	if err != nil {
		return "", time.Time{}, err
	}
	if r.unresponsive[profile.Name] == nil {
		r.unresponsive[profile.Name] = &turns.UnresponsiveClusters{}
	}
	in.Revision = revision.Name
	in.Unresponsive = r.unresponsive[profile.Name]
	in.Now = r.now()
	fleet := turns.Grant(in)
	before := &v1.TenantProfile{Status: profile.Status}
	if err := setStatus(ctx, r.Clients, profile, &profile.Status, status.Profile(profile, revision.Name, fleet, r.now())); err != nil {
		return "", time.Time{}, err
	}
	logTurns(ctx, before, profile, tenants)
	r.recordEvents(profile, before.Status)
	return revision.Name, fleet.Recheck, r.recordDeferredRevision(ctx, profile, present.DeferredRevision)
}

func logTurns(ctx context.Context, before, after *v1.TenantProfile, tenants []*v1.TenantCluster) {
	if slices.Equal(before.Status.Turns, after.Status.Turns) {
		return
	}
	for _, tenant := range tenants {
		had := turns.Given(before, tenant)
		has := turns.Given(after, tenant)
		if had != has && had != "" {
			log.FromContext(ctx).Info("Ended a turn", "cluster", tenant.Namespace+"/"+tenant.Name, "target", had)
		}
		if had != has && has != "" {
			log.FromContext(ctx).Info("Gave a turn", "cluster", tenant.Namespace+"/"+tenant.Name, "target", has)
		}
	}
}

// protect keeps the finalizer on a profile until it is deleted and its last cluster has gone. An unused profile has it
// too: a cluster could be built before it was back.
func (r *TenantProfile) protect(ctx context.Context, profile *v1.TenantProfile, tenants []*v1.TenantCluster) error {
	if profile.DeletionTimestamp == nil {
		return r.editMetadata(ctx, profile, func() { controllerutil.AddFinalizer(profile, v1.Finalizer) })
	}
	if users, err := observe.WithoutExcluded(ctx, r.Cache, profile, tenants); err != nil || len(users) > 0 {
		return err
	}
	// A finalizer cannot be put back, so the cache may not decide this.
	live, err := observe.Tenants(ctx, r.Client, profile.Name, "")
	if observe.IgnoreNotInstalled(err) != nil {
		return err
	}
	if users, err := observe.WithoutExcluded(ctx, r.Client, profile, live); err != nil || len(users) > 0 {
		return err
	}
	return r.editMetadata(ctx, profile, func() { controllerutil.RemoveFinalizer(profile, v1.Finalizer) })
}
