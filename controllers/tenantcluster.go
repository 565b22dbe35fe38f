package controllers

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/keymutex"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/limits/reservations"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/apply"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// TenantCluster builds clusters and keeps them as declared.
type TenantCluster struct {
	Clients
	Sources *observe.Sources
	// Kubeconfigs watches those of the clusters for which Tenantry runs an autoscaler.
	Kubeconfigs *observe.Sources
	Book        *reservations.Book
	Scope       Scope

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
		r.forgetKubeconfig(req.NamespacedName)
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
	defer func() { result, err = r.report(ctx, tenant, o, err) }()

	if o.namespace, err = observe.Get[corev1.Namespace](ctx, r.Cache, "", tenant.Namespace); err != nil || o.namespaceIsTerminating() {
		return result, err
	}
	if err = r.requireNamespacedProfiles(ctx); err != nil {
		return result, err
	}
	// Nothing is built or adopted before the webhooks fail closed. A cluster that runs does not wait for that.
	if !snapshot.WasInitialized(tenant) {
		if err := r.labelNamespace(ctx, o.namespace); err != nil {
			return result, writeError{err}
		}
	}
	var forecastErr error
	if o.forecast, forecastErr = r.forecast(ctx, tenant); o.forecast == nil {
		return result, forecastErr
	}
	// A health check goes on deleting Machines while a read that only the plan needs is failing.
	o.quorum, err = r.guardQuorum(ctx, tenant, o.forecast.Observed)
	if err = cmp.Or(forecastErr, err); err != nil {
		return result, err
	}
	if err = r.updateCopies(ctx, tenant, o.forecast.Observed.Cluster); err != nil {
		return result, err
	}
	if err = r.replaceMachine(ctx, o.forecast.Inputs); err != nil || !mayWrite(o.forecast) {
		return result, err
	}
	release, err := r.claimUniqueValues(ctx, o.forecast)
	defer release()
	if err != nil || o.forecast.Stall != nil {
		return result, err
	}
	if o.forecast.Choice.DropsRequest && tenant.Annotations[v1.TurnAnnotation] == v1.TurnNow {
		if err := r.editMetadata(ctx, tenant, func() { delete(tenant.Annotations, v1.TurnAnnotation) }); err != nil {
			return result, writeError{err}
		}
	}
	if o.applied, err = r.write(ctx, o.forecast); err != nil {
		return result, err
	}
	r.recordEvents(tenant, o.applied.Done)
	if o.leavesStatusForLater() {
		return result, errStale
	}
	if len(o.applied.Done) > 0 && !o.applied.Yielded {
		o.forecast, err = r.forecast(ctx, tenant)
	}
	return result, err
}

// forecast takes the cluster from its reads to a plan. In between it records on the TenantCluster what must be there
// before anything is built.
func (r *TenantCluster) forecast(ctx context.Context, tenant *v1.TenantCluster) (*pipeline.Forecast, error) {
	state, err := observe.ReadState(ctx, r.Cache, tenant, r.now())
	if err != nil {
		return nil, err
	}
	if err := r.haltAutoscaler(ctx, tenant, state.Observed.Cluster, state.Observed.Autoscaler); err != nil {
		return nil, writeError{err}
	}
	// clusterctl removes finalizers and annotations from an object that it is about to delete.
	if !snapshot.IsMoving(tenant) {
		if err := r.editMetadata(ctx, tenant, func() { setLifecycleMetadata(tenant, state.Inputs.Profile, state.Observed) }); err != nil {
			return nil, writeError{err}
		}
	}
	f := &pipeline.Forecast{State: state, Server: r.Client, Kubeconfigs: r.Kubeconfigs}
	return f, f.Decide(ctx, r.Cache, r.Sources, pace.Next)
}

// write takes the plan's steps, except for the repairs that another writer keeps undoing and that are not due yet.
func (r *TenantCluster) write(ctx context.Context, f *pipeline.Forecast) (apply.Result, error) {
	key := client.ObjectKeyFromObject(f.Inputs.Tenant)
	result, err := apply.Run(ctx, r.Client, r.Cache, f.Inputs.Tenant, f.Observed.Cluster, r.repairs.Due(key, f.Writes(), r.now()))
	r.repairs.Record(key, result.Done, r.now())
	result.Conflict, result.RecheckAfter = r.repairs.Conflict(key, r.now())
	return result, err
}

// setLifecycleMetadata records what must outlast a move or a restore.
func setLifecycleMetadata(tenant *v1.TenantCluster, profile *v1.TenantProfile, observed *snapshot.Observed) {
	controllerutil.AddFinalizer(tenant, v1.Finalizer)
	blockMoveWhile(snapshot.AutoscalerRuns(observed.Autoscaler), tenant)
	cluster := observed.Cluster
	if cluster == nil && !snapshot.WasInitialized(tenant) && tenant.Status.Revision != "" {
		delete(tenant.Annotations, v1.BootstrappedAnnotation) // A rebuilt cluster starts with no pod network.
	}
	if cluster == nil || cluster.DeletionTimestamp != nil || !snapshot.IsManaged(cluster, tenant.Name) {
		return
	}
	// After a refusal to rebuild, someone may have removed the annotation to ask for it.
	if observed.Initialized() && observed.ControlPlane != nil && !isReason(tenant, v1.ReasonRebuildRefused) {
		metav1.SetMetaDataAnnotation(&tenant.ObjectMeta, v1.InitializedAnnotation, "true")
	}
	if profile != nil && blueprint.InBootstrapMode(tenant) && addons.HaveMovablePorts(profile.Spec.Addons) {
		metav1.SetMetaDataAnnotation(&tenant.ObjectMeta, v1.NamedPortsAnnotation, "true")
	}
	if observed.HasReadyNode() {
		metav1.SetMetaDataAnnotation(&tenant.ObjectMeta, v1.BootstrappedAnnotation, "true")
	}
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
