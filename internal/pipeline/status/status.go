// Package status works out conditions and counts. It is pure, and imports turns, plan, quorum and what they import.
package status

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/cluster-api/util/secret"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/autoscaler"
	"github.com/tenantry-io/tenantry/internal/encoding/excerpt"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
	"github.com/tenantry-io/tenantry/internal/pipeline/quorum"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// Input is one cluster's state after a reconcile's writes. It has either a Plan or a Stall.
type Input struct {
	turns.Inputs
	Observed *snapshot.Observed
	Choice   turns.Choice
	Step     *pace.Decision
	Desired  *render.Desired
	Live     *snapshot.Objects
	Plan     *plan.Plan
	Stall    *stall.Error
	// Quorum is what was decided of the control plane's Machines that have no Node.
	Quorum quorum.Decision
	// Failures are the writes that did not succeed.
	Failures []*stall.Error
	// Exempt is true in a namespace that the limit webhook keeps out of.
	Exempt bool
	// Inspection is nil unless there is one to report.
	Inspection *snapshot.Inspection
}

// Compute returns the TenantCluster's status. Equal input gives an equal status at any time.
func Compute(in Input, now time.Time) v1.TenantClusterStatus {
	if in.Cluster != nil && !snapshot.IsManaged(in.Cluster, in.Tenant.Name) {
		in.Observed = &snapshot.Observed{}
		in.Groups = snapshot.Groups{} // Nothing of another's cluster is reported.
	}
	w := newWriter(in.Tenant, now)
	limit := in.Limit()
	w.status.Nodes = nodes(in.Observed, limit)
	w.status.Version = in.runningVersion()
	w.status.Workers = workers(in.Tenant, in.Groups, in.Asleep())
	w.status.Hibernation = in.hibernation()
	w.status.ControlPlaneEndpoint = endpointOf(in.Observed)
	w.status.KubeconfigSecretRef = v1.SecretKeyRef{}
	if in.Observed.Initialized() {
		w.status.KubeconfigSecretRef = v1.SecretKeyRef{Name: secret.Name(in.Tenant.Name, secret.Kubeconfig), Key: secret.KubeconfigDataName}
	}
	w.status.Rollout = turns.Stuck(in.Inputs)
	w.status.NextChange = in.Choice.Next
	if built := in.builtFrom(); built.Revision != "" {
		w.status.Revision = built.Revision
		w.status.NamespaceParams = built.Params
	}
	if bp := in.Choice.Blueprint; bp != nil {
		if in.Stall == nil {
			w.status.Rollout = in.Choice.Rollout
		}
		w.status.Autoscaler.Args = autoscaler.Args(in.Tenant.Namespace, in.Tenant.Name, limit.Nodes, bp.Profile)
	}
	in.Failures = in.steadyFailures()

	addons := in.addonsApplied()
	obstacle := in.progress(addons)
	w.progress(obstacle)
	if obstacle == nil && in.Asleep() {
		w.set(v1.ReadyCondition, hibernated(in.Tenant.Spec.Hibernation, w.status.Hibernation))
	}
	w.status.Provisioning = obstacle != nil && Provisioning(in.Tenant)
	w.set(v1.PausedCondition, paused(snapshot.PauseReason(in.Tenant, in.Observed.Cluster)))
	w.set(v1.InSyncCondition, in.inSync())
	w.set(v1.WithinLimitsCondition, in.withinLimits(limit, w.status.Nodes.Desired))
	w.set(v1.PoolsBalanceableCondition, in.balanceable())
	w.setAutoscalerReady(in)
	w.setDrainable(in.Inspection)
	w.set(v1.AddonsAppliedCondition, addons)
	w.set(v1.ProfileUpToDateCondition, in.profileUpToDate())
	w.set(v1.VersionSupportedCondition, in.versionSupported(now))
	return w.status
}

// builtFrom is what the Cluster records, or what it is about to be created with. It is empty if there is neither.
func (in Input) builtFrom() snapshot.Record {
	if cluster := in.Observed.Cluster; cluster != nil {
		return snapshot.RecordOf(in.Tenant, cluster)
	}
	if in.Stall != nil {
		return snapshot.Record{}
	}
	return in.Choice.Record
}

// Provisioning reports whether a cluster has never been Ready. One that comes from a move or a restore has no status
// either, but is marked as initialised.
func Provisioning(tenant *v1.TenantCluster) bool {
	return tenant.Status.Provisioning || (len(tenant.Status.Conditions) == 0 && !snapshot.WasInitialized(tenant))
}

// Deleting returns the status of a TenantCluster whose deletion waits for something.
func Deleting(tenant *v1.TenantCluster, waitsFor string, now time.Time) v1.TenantClusterStatus {
	w := newWriter(tenant, now)
	w.progress(stall.Wait(v1.ReasonDeleting, "%s", waitsFor))
	return w.status
}

// Failed returns the status of a TenantCluster whose reconcile failed before anything could be decided.
func Failed(in turns.Inputs, failure *stall.Error, now time.Time) v1.TenantClusterStatus {
	in.Now = now
	w := newWriter(in.Tenant, now)
	w.status.Rollout = turns.Stuck(in)
	w.status.Provisioning = Provisioning(in.Tenant)
	w.progress(failure)
	for _, conditionType := range []string{v1.InSyncCondition, v1.AddonsAppliedCondition, v1.ProfileUpToDateCondition} {
		w.set(conditionType, verdict{status: metav1.ConditionUnknown, reason: failure.Reason})
	}
	return w.status
}

// steadyFailures keeps the message of a schema mismatch for as long as the same declaration meets one. The API server
// names one such field at random, so a new message would say nothing new.
func (in Input) steadyFailures() []*stall.Error {
	last := meta.FindStatusCondition(in.Tenant.Status.Conditions, v1.InSyncCondition)
	if len(in.Failures) == 0 || last == nil || last.ObservedGeneration != in.Tenant.Generation ||
		in.Choice.Blueprint == nil || in.Tenant.Status.Revision != in.Choice.Blueprint.Revision {
		return in.Failures
	}
	first := *in.Failures[0]
	if subject, _, isMismatch := strings.Cut(first.Message, stall.SchemaMismatch); isMismatch && strings.HasPrefix(last.Message, subject+stall.SchemaMismatch) {
		first.Message = last.Message
	}
	return append([]*stall.Error{&first}, in.Failures[1:]...)
}

// verdict is a condition without its type and times.
type verdict struct {
	status          metav1.ConditionStatus
	reason, message string
}

func isTrue(reason string) verdict { return verdict{metav1.ConditionTrue, reason, ""} }

func isFalse(reason, message string) verdict { return verdict{metav1.ConditionFalse, reason, message} }

type writer struct {
	status v1.TenantClusterStatus
	now    metav1.Time
}

func newWriter(tenant *v1.TenantCluster, now time.Time) *writer {
	w := &writer{status: *tenant.Status.DeepCopy(), now: metav1.NewTime(now)}
	w.status.ObservedGeneration = tenant.Generation
	return w
}

func (w *writer) set(conditionType string, v verdict) {
	setCondition(&w.status.Conditions, conditionType, v, w.status.ObservedGeneration, w.now)
}

func setCondition(conditions *[]metav1.Condition, conditionType string, v verdict, generation int64, now metav1.Time) {
	const maxMessage = 4096
	v.message = excerpt.Of(v.message, maxMessage)
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type: conditionType, Status: v.status, Reason: v.reason, Message: v.message, ObservedGeneration: generation, LastTransitionTime: now,
	})
}

// progress sets the three conditions of kstatus from what keeps the cluster from being Ready, if anything.
func (w *writer) progress(obstacle *stall.Error) {
	ready := isTrue(v1.ReasonAsDeclared)
	reconciling := isFalse(v1.ReasonAsDeclared, "")
	stalled := isFalse(v1.ReasonNotStalled, "")
	if obstacle != nil {
		ready = isFalse(obstacle.Reason, obstacle.Message)
		if because := (verdict{metav1.ConditionTrue, obstacle.Reason, obstacle.Message}); obstacle.Waiting {
			reconciling = because
		} else {
			reconciling = isFalse(obstacle.Reason, "")
			stalled = because
		}
	}
	w.set(v1.ReadyCondition, ready)
	w.set(v1.ReconcilingCondition, reconciling)
	w.set(v1.StalledCondition, stalled)
}
