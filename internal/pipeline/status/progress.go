package status

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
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
	if in.Stall != nil {
		return in.Stall
	}
	if lacks := in.unwritten(); lacks != nil {
		return lacks
	}
	if addons.reason == v1.ReasonAddonBlocked {
		return stall.New(addons.reason, "%s", addons.message)
	}
	comingUp := in.comingUp()
	// What the limit holds back is a stall only once nothing that is under way could make room.
	if len(in.Plan.Held) > 0 && (comingUp == nil || cluster == nil || in.Observed.ControlPlane == nil) {
		return stall.New(v1.ReasonLimitReached, "%s", in.held())
	}
	if comingUp != nil {
		return comingUp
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
		if step.ChangesSpec || step.Role != render.RoleCluster && len(step.Fields) > 0 {
			out = append(out, step.Key().String())
		}
	}
	return slices.Compact(out)
}

func (in Input) unwritten() *stall.Error {
	pending, pause := in.pending(), snapshot.Pause(in.Tenant, in.Observed.Cluster)
	switch {
	case len(in.Plan.Conflicts) > 0:
		return plan.Conflict(in.Plan.Conflicts[0])
	case len(pending) > 0 && pause != "":
		return stall.Wait(v1.ReasonPaused, "%s, so %s cannot be written", pause, stall.FirstFew(pending, ", "))
	case len(pending) > 0 && len(in.Failures) > 0:
		return in.Failures[0]
	case len(pending) > 0:
		return stall.Wait(v1.ReasonApplying, "writing %s", stall.FirstFew(pending, ", "))
	case len(in.Plan.Dropped) > 0:
		return stall.New(v1.ReasonApplyRefused, "the provider's schema has no place for what is in %s, so the API server dropped it: take it out of the profile",
			stall.FirstFew(in.Plan.Dropped, ", "))
	case len(in.Plan.Going) > 0:
		return stall.Wait(v1.ReasonApplying, "%s is being deleted, and is built again once it has gone", in.Plan.Going[0])
	}
	return nil
}

func (in Input) comingUp() *stall.Error {
	cluster, controlPlane := in.Observed.Cluster, in.Observed.ControlPlane
	if cluster == nil || controlPlane == nil {
		return stall.Wait(v1.ReasonWaitingForControlPlane, "waiting for the control plane to be created")
	}
	if controlPlane.Pending != "" {
		message := fmt.Sprintf("waiting for %s: %s", snapshot.KeyOf(controlPlane.Object), controlPlane.Pending)
		if infrastructure := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ClusterInfrastructureReadyCondition); infrastructure != nil &&
			infrastructure.Status != metav1.ConditionTrue && infrastructure.Message != "" {
			message += ", and the infrastructure is not ready" + detail(infrastructure)
		}
		return stall.Wait(v1.ReasonWaitingForControlPlane, "%s", message)
	}

	var rolling []string
	for _, object := range in.Desired.Objects {
		if md := in.Observed.MachineDeployment(object.GetName()); object.Role == render.RolePool && md != nil && !in.Observed.RolledOut(md) {
			rolling = append(rolling, object.GetLabels()[v1.PoolLabel])
		}
	}
	var parts []string
	for _, part := range []struct {
		format string
		names  []string
	}{
		{"waiting for the machines of pool %s", slices.Compact(rolling)},
		{"pool %s is upgraded next", in.Desired.Upgrading},
		{"MachineDeployment %s is being removed", in.Plan.Removing},
	} {
		if len(part.names) > 0 {
			parts = append(parts, fmt.Sprintf(part.format, stall.FirstFew(part.names, ", ")))
		}
	}
	if len(parts) > 0 {
		return stall.Wait(v1.ReasonWaitingForWorkers, "%s", strings.Join(parts, "; "))
	}
	return nil
}

// detail is another controller's message on one line, to follow a sentence.
func detail(condition *metav1.Condition) string {
	if condition == nil || condition.Message == "" {
		return ""
	}
	return ": " + strings.TrimPrefix(strings.Join(strings.Fields(condition.Message), " "), "* ")
}

// Going says what the deletion of a cluster waits for.
func Going(cluster *clusterv1.Cluster) string {
	return fmt.Sprintf("waiting for Cluster API to delete Cluster %s%s", cluster.Name, detail(meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.DeletingCondition)))
}
