package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/internal/pipeline/pace"
	"github.com/tenantry-io/tenantry/internal/pipeline/render"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// progress is the first thing that keeps the cluster from being Ready, or nil.
func (in Input) progress(addons verdict) *stall.Error {
	cluster := in.Observed.Cluster
	if cluster != nil && cluster.DeletionTimestamp != nil {
		return stall.Wait(v1.ReasonDeleting, "Cluster %s is being deleted, though not by Tenantry", cluster.Name)
	}
	if blocked := cmp.Or(in.Stall, in.unwritten()); blocked != nil {
		return blocked
	}
	if addons.reason == v1.ReasonAddonBlocked {
		return stall.New(addons.reason, "%s", addons.message)
	}
	if stuck := cmp.Or(in.Quorum.Obstacle, in.failedMachine()); stuck != nil {
		return stuck
	}
	starting := cmp.Or(in.waitingForControlPlane(), in.waitingForWorkers())
	// What a limit or a quota caps is a stall only once nothing that is under way could make room.
	if capped := in.capped(); capped != nil && (starting == nil || cluster == nil || in.Observed.ControlPlane == nil) {
		return capped
	}
	if waiting := cmp.Or(in.poolThatCannotRoll(), in.staysAwake(), starting, in.midUpgrade(), in.waitingForResources()); waiting != nil {
		return waiting
	}
	if available := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.AvailableCondition); available == nil || available.Status != metav1.ConditionTrue {
		return stall.Wait(v1.ReasonWaitingForCluster, "waiting for Cluster %s to be Available%s", cluster.Name, detail(available))
	}
	if addons.status != metav1.ConditionTrue {
		return stall.Wait(v1.ReasonWaitingForAddons, "%s", addons.message)
	}
	return nil
}

// pending are the objects that are not yet as declared. The Cluster's annotations do not count: a turn ends because
// the cluster is Ready, so its end cannot make it not Ready.
func (in Input) pending() []string {
	var out []string
	for _, step := range in.Plan.Steps {
		if step.ChangesSpec || (step.Role != render.RoleCluster && len(step.Fields) > 0) {
			out = append(out, step.Key().String())
		}
	}
	return slices.Compact(out)
}

func (in Input) unwritten() *stall.Error {
	if in.Plan == nil {
		return nil
	}
	pending := in.pending()
	pause := snapshot.PauseReason(in.Tenant, in.Observed.Cluster)
	switch {
	case len(in.Plan.Conflicts) > 0:
		return stall.NameConflict(in.Plan.Conflicts[0])
	case len(pending) > 0 && pause != "":
		return stall.Wait(v1.ReasonPaused, "%s, so %s cannot be written", pause, stall.FirstFew(pending, ", "))
	case len(pending) > 0 && len(in.Failures) > 0:
		return in.Failures[0]
	case len(pending) > 0:
		return stall.Wait(v1.ReasonApplying, "writing %s", stall.FirstFew(pending, ", "))
	case len(in.Plan.PrunedBySchema) > 0:
		return stall.New(v1.ReasonApplyRefused, "the provider's schema has no place for what is in %s, so the API server dropped it: take it out of the profile",
			stall.FirstFew(in.Plan.PrunedBySchema, ", "))
	case len(in.Plan.Terminating) > 0:
		return stall.Wait(v1.ReasonApplying, "%s is being deleted, and is built again afterwards", in.Plan.Terminating[0])
	}
	return nil
}

// poolThatCannotRoll is the stall of a pool that keeps its machines until someone edits the TenantCluster.
func (in Input) poolThatCannotRoll() *stall.Error {
	for _, t := range in.Step.Workers() {
		switch t.Deferred {
		case pace.DeferredCannotJoin:
			return stall.New(v1.ReasonInvalidSpec, "pool %s keeps its machines, because kubeadm cannot add any at %s to a control plane on a newer minor: "+
				"upgrade the pool, or take the edit back", t.ID.Pool, t.Pool.Version)
		case pace.DeferredOtherKind:
			return stall.New(v1.ReasonInvalidSpec, "pool %s keeps its machines, because its %s cannot become a %s: rename the pool to replace it, or take the edit back",
				t.ID.Pool, t.Spec.Machine.Kind, t.Pool.Type.Template.Kind)
		case pace.DeferredNoDowngrade:
			return stall.New(v1.ReasonInvalidSpec, "%s", blueprint.Describe(pace.CheckVersions(&in.Step.Blueprint.Tenant.Spec, nil, in.Groups)))
		}
	}
	return nil
}

func (in Input) waitingForControlPlane() *stall.Error {
	cluster := in.Observed.Cluster
	controlPlane := in.Observed.ControlPlane
	if cluster == nil || controlPlane == nil {
		return stall.Wait(v1.ReasonWaitingForControlPlane, "waiting for the control plane to be created")
	}
	if controlPlane.Pending == "" {
		return nil
	}
	if controlPlane.Refused {
		return stall.New(v1.ReasonApplyRefused, "the provider of %s has refused its spec: take the edit back. %s", snapshot.KeyOf(controlPlane.Object), controlPlane.Cause)
	}
	message := fmt.Sprintf("waiting for %s: %s", snapshot.KeyOf(controlPlane.Object), controlPlane.Pending)
	infrastructure := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ClusterInfrastructureReadyCondition)
	// The infrastructure of a hosted control plane waits for that one's endpoint, so its own error comes first.
	switch g := in.Groups.ControlPlane; {
	case g != nil && g.Cause != "" && (g.Hosted || len(g.Machines) > 0):
		message += ": " + g.Cause
	case infrastructure != nil && infrastructure.Status != metav1.ConditionTrue && infrastructure.Message != "":
		message += ", and the infrastructure is not ready" + detail(infrastructure)
	case g != nil && g.Cause != "":
		message += ": " + g.Cause
	}
	return stall.Wait(v1.ReasonWaitingForControlPlane, "%s", message)
}

func (in Input) waitingForWorkers() *stall.Error {
	var rolling, upgrading, removing []string
	var cause string
	for _, t := range in.Step.Workers() {
		if t.Live != nil && !t.Live.RolledOut {
			rolling = append(rolling, t.ID.Pool)
			cause = cmp.Or(cause, causeOf(t))
		}
		if t.Deferred == pace.DeferredForUpgrade {
			upgrading = append(upgrading, t.ID.Pool)
		}
	}
	for _, r := range in.Step.Removals {
		if !r.KeptByLimit {
			removing = append(removing, r.Group.Key.String())
			cause = cmp.Or(cause, r.Group.Cause)
		}
	}
	var parts []string
	note := func(format string, names []string) {
		if len(names) > 0 {
			parts = append(parts, fmt.Sprintf(format, stall.FirstFew(slices.Compact(names), ", ")))
		}
	}
	note("waiting for the machines of pool %s", rolling)
	note("pool %s comes next", upgrading)
	note("%s is being removed", removing)
	if len(parts) == 0 {
		return nil
	}
	if cause != "" {
		parts = append(parts, cause)
	}
	if in.Asleep() {
		return stall.Wait(v1.ReasonHibernating, "%s", strings.Join(parts, "; "))
	}
	return stall.Wait(v1.ReasonWaitingForWorkers, "%s", strings.Join(parts, "; "))
}

func causeOf(t pace.Target) string {
	if t.CannotJoin && t.Live.Current < t.Live.Replicas {
		return fmt.Sprintf("kubeadm cannot add machines at %s to a control plane on a newer minor: upgrade pool %s", t.Spec.Version, t.ID.Pool)
	}
	return t.Live.Cause
}

// detail is another controller's message on one line, to follow a sentence.
func detail(condition *metav1.Condition) string {
	if condition == nil || condition.Message == "" {
		return ""
	}
	return ": " + snapshot.OneLine(condition.Message)
}

// WaitingForDeletion says what the deletion of a cluster waits for.
func WaitingForDeletion(cluster *clusterv1.Cluster) string {
	return fmt.Sprintf("waiting for Cluster API to delete Cluster %s%s", cluster.Name, detail(meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.DeletingCondition)))
}
