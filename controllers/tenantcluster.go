package controllers

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/keymutex"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/limits/reservations"
	"github.com/tenantry-io/tenantry/internal/manager/metrics"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/apply"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
)

// retryRefused is how often a cluster is tried again when what stalls it, such as a quota or another's webhook,
// cannot be watched.
const retryRefused = 2 * time.Minute

// TenantCluster builds clusters and keeps them as declared.
type TenantCluster struct {
	Clients
	Sources *observe.Sources
	Book    *reservations.Book
	Scope   Scope

	events events.EventRecorder
	// firstBuilds keeps two new clusters of one name from each finding the name free.
	firstBuilds keymutex.KeyMutex
}

// Reconcile implements reconcile.Reconciler.
func (r *TenantCluster) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	tenant := &v1.TenantCluster{}
	if err := r.Cache.Get(ctx, req.NamespacedName, tenant); err != nil || !r.Scope.Includes(tenant) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if tenant.DeletionTimestamp != nil {
		return finish(ctrl.Result{}, r.finalize(ctx, tenant))
	}
	if tenant.Status.Revision == "" {
		r.firstBuilds.LockKey(tenant.Name)
		defer r.firstBuilds.UnlockKey(tenant.Name) //nolint:errcheck // A hashed mutex returns no error.
	}
	return finish(r.converge(ctx, tenant))
}

func (r *TenantCluster) converge(ctx context.Context, tenant *v1.TenantCluster) (ctrl.Result, error) {
	namespace, err := observe.Get[corev1.Namespace](ctx, r.Cache, "", tenant.Namespace)
	if err != nil || namespace != nil && namespace.DeletionTimestamp != nil {
		return ctrl.Result{}, err // What goes with its namespace is not drift, and the TenantCluster is about to follow.
	}
	f, err := r.forecast(ctx, tenant)
	if err != nil {
		return ctrl.Result{}, err
	}
	var result apply.Result
	if mayWrite(f) {
		if result, err = apply.Run(ctx, r.Client, r.Cache, f.Observed, f.Plan.Steps); err != nil {
			return ctrl.Result{}, err
		}
		r.announce(tenant, result.Done)
	}
	// In a burst of new clusters, the first status of each waits behind the objects of the others.
	if result.Stale || len(result.Done) > 0 && len(result.Failures) == 0 && f.Observed.Cluster == nil {
		return ctrl.Result{}, errStale
	}
	if len(result.Done) > 0 {
		if f, err = r.forecast(ctx, tenant); err != nil {
			return ctrl.Result{}, err
		}
	}
	if err := r.report(ctx, tenant, namespace, f, result.Failures); err != nil {
		return ctrl.Result{}, err
	}
	return retry(f.Stall, result.Failures)
}

// forecast also records on the TenantCluster what must be there before anything is built from the forecast.
func (r *TenantCluster) forecast(ctx context.Context, tenant *v1.TenantCluster) (*pipeline.Forecast, error) {
	f, err := pipeline.Observe(ctx, r.Cache, tenant)
	if err != nil {
		return nil, err
	}
	// clusterctl takes finalizers and annotations off an object that it is about to delete.
	if !snapshot.Moving(tenant) {
		if err := r.editMetadata(ctx, tenant, func() { mark(tenant, f.Observed) }); err != nil {
			return nil, err
		}
	}
	return f, f.Decide(ctx, r.Cache, r.Sources.For)
}

// mark records what must outlast a move or a restore.
func mark(tenant *v1.TenantCluster, observed *snapshot.Observed) {
	controllerutil.AddFinalizer(tenant, v1.Finalizer)
	cluster := observed.Cluster
	if cluster == nil && !snapshot.WasInitialized(tenant) && tenant.Status.Revision != "" {
		delete(tenant.Annotations, v1.BootstrappedAnnotation) // A rebuilt cluster starts with no pod network.
	}
	if cluster == nil || cluster.DeletionTimestamp != nil || !snapshot.Built(cluster, tenant.Name) {
		return
	}
	// After a refusal to rebuild, someone may have taken the mark off to ask for it.
	if observed.Initialized() && observed.ControlPlane != nil && !isReason(tenant, v1.ReasonRebuildRefused) {
		metav1.SetMetaDataAnnotation(&tenant.ObjectMeta, v1.InitializedAnnotation, "true")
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
	return f.Plan != nil && snapshot.Pause(f.Inputs.Tenant, cluster) == "" && (cluster == nil || cluster.DeletionTimestamp == nil)
}

func (r *TenantCluster) report(ctx context.Context, tenant *v1.TenantCluster, namespace *corev1.Namespace, f *pipeline.Forecast, failures []*stall.Error) error {
	now, isNew := time.Now(), status.Provisioning(tenant)
	if err := setStatus(ctx, r.Clients, tenant, &tenant.Status, status.Compute(status.Input{
		Inputs: f.Inputs, Observed: f.Observed, Choice: f.Choice, Desired: f.Desired, Plan: f.Plan, Stall: f.Stall,
		Failures: failures, Exempt: admit.IsExempt(namespace),
	}, now)); err != nil {
		return err
	}
	if isNew && !tenant.Status.Provisioning {
		metrics.FirstReady(tenant.Spec.Profile, now.Sub(tenant.CreationTimestamp.Time))
	}
	return nil
}

// retry backs off from a failure that may pass.
func retry(stalled *stall.Error, failures []*stall.Error) (ctrl.Result, error) {
	var passing error
	for _, failure := range failures {
		if failure.Waiting {
			passing = errors.Join(passing, failure)
		}
	}
	if len(failures) > 0 || stalled != nil && (stalled.Reason == v1.ReasonProviderNotInstalled || stalled.Reason == v1.ReasonNameConflict) {
		return ctrl.Result{RequeueAfter: retryRefused}, passing
	}
	return ctrl.Result{}, nil
}
