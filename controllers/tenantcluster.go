package controllers

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/keymutex"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/reservations"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/apply"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
)

// TenantCluster builds clusters and keeps them as declared.
type TenantCluster struct {
	Clients
	Sources *observe.Sources
	// Kubeconfigs watches those of the clusters for which Tenantry runs an autoscaler.
	Kubeconfigs  *observe.Sources
	Reservations *reservations.Store
	Inspector    *Inspector
	Scope        Scope

	events events.EventRecorder
	// firstBuilds keeps two new clusters of one name from each finding the name free.
	firstBuilds keymutex.KeyMutex
	// claims does the same for the value of a unique param, by profile.
	claims   keymutex.KeyMutex
	wide     *wideClusters
	retries  retries
	repairs  apply.Backoff
	progress progressReports
}

// Reconcile implements reconcile.Reconciler.
func (r *TenantCluster) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	tenant := &v1.TenantCluster{}
	if err := r.Cache.Get(ctx, req.NamespacedName, tenant); err != nil || !r.Scope.Includes(tenant) {
		r.repairs.Forget(req.NamespacedName)
		r.Inspector.forget(req.NamespacedName)
		r.Kubeconfigs.Forget(observe.KubeconfigKey(req.NamespacedName))
		r.Sources.Release(req.NamespacedName)
		return r.retries.finish(ctx, req, ctrl.Result{}, client.IgnoreNotFound(err))
	}
	if tenant.DeletionTimestamp != nil {
		return r.retries.finish(ctx, req, ctrl.Result{}, r.reconcileDelete(ctx, tenant))
	}
	release, mayRun := r.wide.enter(tenant)
	if !mayRun {
		return ctrl.Result{}, nil
	}
	defer release()
	if tenant.Status.Revision == "" {
		r.firstBuilds.LockKey(tenant.Name)
		defer r.firstBuilds.UnlockKey(tenant.Name) //nolint:errcheck // A hashed mutex returns no error.
	}
	result, err := r.reconcileNormal(ctx, tenant)
	return r.retries.finish(ctx, req, result, err)
}

func (r *TenantCluster) reconcileNormal(ctx context.Context, tenant *v1.TenantCluster) (result ctrl.Result, err error) {
	var o outcome
	// Every outcome reaches the status.
	defer func() { result, err = r.report(ctx, tenant, o, err) }()

	if o.namespace, err = observe.Get[corev1.Namespace](ctx, r.Cache, "", tenant.Namespace); err != nil || o.namespaceIsTerminating() {
		return result, err
	}
	if err := r.requireNamespacedProfiles(ctx); err != nil {
		return result, err
	}

	// Read the profiles, the Cluster and its groups of machines.
	if o.forecast, err = r.observe(ctx, tenant); err != nil {
		return result, err
	}

	// Some writes must happen even to a cluster that is stalled or paused.
	if o.quorum, err = r.writeOutsidePlan(ctx, o.namespace, o.forecast); err != nil {
		return result, err
	}

	// Choose the revision, pace the change, render the objects and plan the writes.
	if err := o.forecast.Decide(ctx, r.Cache, r.Sources.ReadBy(tenant)); err != nil {
		return result, err
	}

	// Have the workload cluster inspected before any of its machines goes.
	if o.inspection, err = r.inspect(ctx, o.forecast); err != nil || !mayWrite(o.forecast) {
		return result, err
	}
	steps := o.forecast.Writes()
	if o.inspection.isAwaited {
		steps = o.forecast.RepairsInPlace()
	}

	if o.applied, err = r.apply(ctx, o.forecast, steps); err != nil {
		return result, err
	}
	if o.leavesStatusForLater() {
		return result, errStale
	}

	// The status is of what the writes have left.
	if len(o.applied.Done) > 0 && !o.applied.Yielded {
		o.forecast, err = r.decideAgain(ctx, tenant)
	}
	return result, err
}

func (r *TenantCluster) observe(ctx context.Context, tenant *v1.TenantCluster) (*pipeline.Forecast, error) {
	f, err := pipeline.Observe(ctx, r.Cache, tenant, r.now())
	f.Server = r.Client
	f.Kubeconfigs = r.Kubeconfigs
	f.Inputs.Groups.Inspection = r.Inspector.last(tenant)
	return f, err
}

func (r *TenantCluster) decideAgain(ctx context.Context, tenant *v1.TenantCluster) (*pipeline.Forecast, error) {
	f, err := r.observe(ctx, tenant)
	if err != nil {
		return nil, err
	}
	if err := r.markLifecycle(ctx, f); err != nil {
		return nil, err
	}
	return f, f.Decide(ctx, r.Cache, r.Sources.ReadBy(tenant))
}

// inspect asks for the inspection that is due, and has the status name new findings before the plan is applied.
func (r *TenantCluster) inspect(ctx context.Context, f *pipeline.Forecast) (inspectionState, error) {
	tenant := f.Inputs.Tenant
	state := r.Inspector.follow(f)
	if !state.reportsFirst || equality.Semantic.DeepEqual(tenant.Status.Findings, state.report.Findings) {
		return state, nil
	}
	if err := setStatus(ctx, r.Clients, tenant, &tenant.Status, status.WithInspection(tenant, state.report, r.now())); err != nil {
		return state, writeError{err}
	}
	return state, errStale
}

// apply takes steps of the plan, except for the repairs that another writer keeps undoing and that are not due yet.
func (r *TenantCluster) apply(ctx context.Context, f *pipeline.Forecast, steps []plan.Step) (apply.Result, error) {
	tenant := f.Inputs.Tenant
	release, err := r.claimUniqueValues(ctx, f)
	defer release()
	if err != nil || f.Stall != nil {
		return apply.Result{}, err
	}
	if f.Choice.DropsRequest && tenant.Annotations[v1.TurnAnnotation] == v1.TurnNow {
		if err := r.editMetadata(ctx, tenant, func() { delete(tenant.Annotations, v1.TurnAnnotation) }); err != nil {
			return apply.Result{}, writeError{err}
		}
	}
	if err := snapshot.RecordOf(tenant, f.Observed.Cluster).Unreadable; err != nil {
		log.FromContext(ctx).Error(err, "Cannot read a part of the Cluster's record, and so write it anew")
	}

	key := client.ObjectKeyFromObject(tenant)
	result, err := apply.Run(ctx, r.Client, r.Cache, tenant, f.Observed.Cluster, r.repairs.Due(key, steps, r.now()))
	r.repairs.Record(key, result.Done, r.now())
	result.Conflict, result.RecheckAfter = r.repairs.Conflict(key, r.now())
	r.recordEvents(tenant, result.Done)
	return result, err
}

// isReason reports whether the reason is why the cluster was last found not Ready.
func isReason(tenant *v1.TenantCluster, reason string) bool {
	ready := meta.FindStatusCondition(tenant.Status.Conditions, v1.ReadyCondition)
	return ready != nil && ready.Reason == reason
}

func mayWrite(f *pipeline.Forecast) bool {
	cluster := f.Observed.Cluster
	return f.Plan != nil && snapshot.PauseReason(f.Inputs.Tenant, cluster) == "" && (cluster == nil || cluster.DeletionTimestamp == nil)
}
