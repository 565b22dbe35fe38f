package controllers

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/cluster-api/util"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admit"
	"github.com/tenantry-io/tenantry/internal/metrics"
	"github.com/tenantry-io/tenantry/internal/pipeline"
	"github.com/tenantry-io/tenantry/internal/pipeline/apply"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/quorum"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/status"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// retryRefused is how often a cluster is tried again when what stalls it, such as a quota or another's webhook,
// cannot be watched.
const retryRefused = 2 * time.Minute

var unwatchedStalls = []string{v1.ReasonProviderNotInstalled, v1.ReasonNameConflict, v1.ReasonValueTaken, v1.ReasonAdoptionRefused, v1.ReasonAdoptionWouldReplace}

// outcome is how far a reconcile got.
type outcome struct {
	namespace  *corev1.Namespace
	forecast   *pipeline.Forecast
	quorum     quorum.Decision
	inspection inspectionState
	applied    apply.Result
}

// namespaceIsTerminating is true while Kubernetes deletes the cluster's objects, which must not be created again.
func (o outcome) namespaceIsTerminating() bool {
	return o.namespace != nil && o.namespace.DeletionTimestamp != nil
}

// leavesStatusForLater is also true of a cluster's first writes: in a burst, the other clusters' objects come first.
func (o outcome) leavesStatusForLater() bool {
	return o.applied.Stale || (len(o.applied.Done) > 0 && len(o.applied.Failures) == 0 && o.forecast.Observed.Cluster == nil)
}

// failures are the writes that did not succeed, and then those that do not last.
func (o outcome) failures() []*stall.Error {
	if o.applied.Conflict == "" {
		return o.applied.Failures
	}
	return append(slices.Clip(o.applied.Failures), stall.Wait(v1.ReasonFieldConflict, "%s", o.applied.Conflict))
}

// writeError is a failed write that is not part of a plan. Any other error of a reconcile is that of a read.
type writeError struct{ error }

func (e writeError) Unwrap() error { return e.error }

// report writes the status, whatever came of the reconcile, and says when to try again.
func (r *TenantCluster) report(ctx context.Context, tenant *v1.TenantCluster, o outcome, failure error) (ctrl.Result, error) {
	switch {
	case errors.Is(failure, errStale), ctx.Err() != nil, o.namespaceIsTerminating():
		return ctrl.Result{}, failure
	case failure != nil:
		return ctrl.Result{}, errors.Join(failure, r.reportFailure(ctx, tenant, failure))
	case o.inspection.isAwaited:
		return r.requeueAt(o.inspection.recheck), nil // The inspection's end wakes the cluster.
	}

	f := o.forecast
	before := tenant.Status
	isNew := status.Provisioning(tenant)
	after := status.Compute(status.Input{
		Inputs: f.Inputs, Observed: f.Observed, Choice: f.Choice, Step: f.Step, Desired: f.Desired, Live: f.Live, Plan: f.Plan, Stall: f.Stall,
		Failures: o.failures(), Exempt: admit.IsExempt(o.namespace), Quorum: o.quorum, Inspection: o.inspection.report,
	}, r.now())
	if wait := r.progress.delay(tenant, &after); wait > 0 {
		return r.requeue(o, wait)
	}
	if err := setStatus(ctx, r.Clients, tenant, &tenant.Status, after); err != nil {
		return ctrl.Result{}, err
	}
	logTransitions(ctx, &before, &tenant.Status)
	if isNew && !tenant.Status.Provisioning {
		metrics.FirstReady(tenant.Spec.Profile, r.now().Sub(tenant.CreationTimestamp.Time))
	}
	return r.requeue(o, 0)
}

// reportFailure also keeps the fleet from waiting for a cluster that cannot be reconciled.
func (r *TenantCluster) reportFailure(ctx context.Context, tenant *v1.TenantCluster, failure error) error {
	stored := &v1.TenantCluster{} // A failed patch has left its edit in the other copy.
	if err := r.Cache.Get(ctx, client.ObjectKeyFromObject(tenant), stored); err != nil {
		return client.IgnoreNotFound(err)
	}
	in := turns.Inputs{Tenant: stored}
	if cluster, err := observe.Cluster(ctx, r.Cache, tenant.Namespace, tenant.Name); err == nil {
		if read, err := observe.ReadInputs(ctx, r.Cache, stored, cluster); err == nil {
			in = turns.Inputs(read)
		}
	}
	cause := stall.Wait(v1.ReasonReadFailed, "%s", failure)
	if _, isWrite := errors.AsType[writeError](failure); isWrite {
		cause.Reason = v1.ReasonApplyFailed
	}
	if err := setStatus(ctx, r.Clients, stored, &stored.Status, status.Failed(in, cause, r.now())); !errors.Is(err, errStale) {
		return err
	}
	return nil
}

// requeue backs off from a failure that may pass, and otherwise waits for a watch or for a known time. statusDue is
// zero unless the status is yet to be written.
func (r *TenantCluster) requeue(o outcome, statusDue time.Duration) (ctrl.Result, error) {
	var transient error
	for _, failure := range o.applied.Failures {
		if failure.Waiting {
			transient = errors.Join(transient, failure)
		}
	}
	f := o.forecast
	switch {
	case o.applied.Yielded:
		return ctrl.Result{RequeueAfter: time.Millisecond}, nil
	case len(o.applied.Failures) > 0, f.Stall != nil && slices.Contains(unwatchedStalls, f.Stall.Reason):
		return soonest(retryRefused, statusDue), transient
	}
	recheck := turns.Earliest(f.Choice.Recheck, turns.Earliest(o.quorum.Recheck, o.inspection.recheck))
	waits := []time.Duration{r.requeueAt(recheck).RequeueAfter, o.applied.RecheckAfter, statusDue}
	// Another's objects are not watched, so nothing tells when they are deleted. Nor are a neighbour's Machines.
	waitsForNeighbour := f.Step != nil && f.Step.IsCapped() && len(f.Inputs.Groups.Quota.Lingering) > 0
	if waitsForNeighbour || (f.Plan != nil && len(f.Plan.ForeignAutoscaler) > 0) {
		waits = append(waits, retryRefused)
	}
	return soonest(waits...), nil
}

// soonest requeues after the shortest of the waits that are not zero.
func soonest(waits ...time.Duration) (result ctrl.Result) {
	for _, wait := range waits {
		result = util.LowestNonZeroResult(result, ctrl.Result{RequeueAfter: wait})
	}
	return result
}

// logTransitions logs a stall and each step of a turn once, when the status first shows it.
func logTransitions(ctx context.Context, before, after *v1.TenantClusterStatus) {
	was := meta.FindStatusCondition(before.Conditions, v1.StalledCondition)
	now := meta.FindStatusCondition(after.Conditions, v1.StalledCondition)
	if now.Status == metav1.ConditionTrue && (was == nil || was.Message != now.Message) {
		log.FromContext(ctx).Info("The cluster is stalled", "reason", now.Reason, "message", now.Message)
	}
	from := before.Rollout.State
	to := after.Rollout.State
	startsUpToDate := from == "" && to == v1.RolloutUpToDate
	if from != to && !startsUpToDate {
		log.FromContext(ctx).Info("The cluster's place in the rollout changed", "from", from, "to", to, "target", after.Rollout.Target,
			"message", meta.FindStatusCondition(after.Conditions, v1.ProfileUpToDateCondition).Message)
	}
}
